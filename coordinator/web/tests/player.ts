// What a player does with a repertoire.
import { expect, type Page } from '@playwright/test';

import { button, choose, link } from './user';

export const drill = (page: Page) => page.getByRole('region', { name: 'Practise' });

export const pgnFile = (name: string, text: string) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(text),
});

export const expectCounts = (page: Page, known: number, due: number, unseen: number) =>
  expect(drill(page)).toContainText(
    new RegExp(`Known${known}\\s*To repeat${due}\\s*Not seen yet${unseen}\\b`),
  );

export const expectAsked = async (page: Page, line: string) => {
  await expect(drill(page).locator('.played')).toHaveText(line);
  await expect(drill(page)).toContainText(/find it\?|Find your move|Play it to go on/);
};

export async function answer(page: Page, line: string, move: string): Promise<void> {
  await expectAsked(page, line);
  await page.getByLabel('Your move').fill(move);
  await page.keyboard.press('Enter');
}

/** Keeps a PGN file as a repertoire. Drill must be showing the ways to get one. */
export async function keepPgn(page: Page, name: string, pgn: string): Promise<void> {
  await choose(page, 'From a PGN file', `${name}.pgn`, pgn);
  await button(page, 'Keep and drill').click();
  await expect(drill(page)).toBeVisible();
}

export async function startWith(page: Page, url: string, name: string, pgn: string) {
  await page.goto(url);
  await link(page, 'Drill').click();
  await keepPgn(page, name, pgn);
}
