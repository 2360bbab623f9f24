// What a user does with the page, and sees on it.
import { readFileSync } from 'node:fs';

import { expect, type Locator, type Page } from '@playwright/test';

export const button = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true });

export const link = (page: Page, name: string) => page.getByRole('link', { name, exact: true });

export const rowsOf = (page: Page, table: string) =>
  page.getByRole('table', { name: table }).locator('tbody tr');

export const notation = (page: Page) => page.getByRole('group', { name: 'Moves', exact: true });

export const openTab = (page: Page, name: string) =>
  button(page.getByRole('group', { name: 'Book', exact: true }), new RegExp(`^${name}`)).click();

export const expectEntries = (page: Page, count: number) =>
  expect(button(page, `Entries ${count.toLocaleString('en')}`)).toBeVisible();

/** The middles of a move's squares, with White at the bottom. */
async function pointsOf(page: Page, uci: string): Promise<[number, number][]> {
  const board = await page.locator('cg-board').boundingBox();
  if (!board) throw new Error('there is no board');
  return [uci.slice(0, 2), uci.slice(2)].map((square) => [
    board.x + (board.width * (square.charCodeAt(0) - 96.5)) / 8,
    board.y + (board.height * (8.5 - Number(square[1]))) / 8,
  ]);
}

export async function dragPiece(page: Page, uci: string): Promise<void> {
  for (const [place, point] of (await pointsOf(page, uci)).entries()) {
    await page.mouse.move(...point, { steps: 2 });
    await (place === 0 ? page.mouse.down() : page.mouse.up());
  }
}

export async function tapPiece(page: Page, uci: string): Promise<void> {
  await expect(page.locator('cg-board')).toBeVisible();
  for (const point of await pointsOf(page, uci)) await page.touchscreen.tap(...point);
  await expect(page).toHaveURL(new RegExp(`${uci}($|&)`));
}

export const choose = (page: Page, label: string | RegExp, name: string, text: string) =>
  page.getByLabel(label).setInputFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

export async function signIn(page: Page, token: string): Promise<void> {
  await page.getByRole('dialog').getByLabel('Token').fill(token);
  await button(page.getByRole('dialog'), 'Sign in').click();
}

/** Plays moves by mouse, and sees each arrive. */
export async function drag(page: Page, ...moves: string[]): Promise<void> {
  for (const uci of moves) {
    await dragPiece(page, uci);
    await expect(page).toHaveURL(new RegExp(`${uci}($|&)`));
  }
}

export async function enter(page: Page, text: string): Promise<void> {
  const field = page.getByLabel('Move, FEN or PGN');
  await field.fill(text);
  await field.press('Enter');
  await expect(field).toHaveValue('');
}

/** Adds a line that the engine has nothing against. */
export async function addLine(page: Page, moves: string): Promise<void> {
  await enter(page, moves);
  await button(page, 'Add line').click();
  await expect(page.getByRole('status')).toContainText(`Added: ${moves}.`);
}

export async function downloadBy(page: Page, link: Locator): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), link.click()]);
  return readFileSync(await file.path(), 'utf8');
}
