// Whose games some files hold.
import { COLORS, type Color } from 'chessops/types';

import { readPgn } from '../api/explorer';
import type { Game } from '../api/generated';

/** Enough of a plain file to tell. */
const SAMPLE_BYTES = 200_000;
const NEWLINE = 10;

/** A file's first games. One that cannot be read has none, and the review will say why. */
async function sampleOf(file: File): Promise<Game[]> {
  const isWhole = file.size <= SAMPLE_BYTES || /\.(zip|gz|bz2|zst)$/i.test(file.name);
  const start = new Uint8Array(await file.slice(0, SAMPLE_BYTES).arrayBuffer());
  return readPgn(isWhole ? file : file.slice(0, start.lastIndexOf(NEWLINE))).catch(() => []);
}

const folded = (name: string) => name.toLowerCase().replace(/\s+/g, '');

/**
 * The names that may be the player's, which is one if the files tell. That is the name in most
 * games; of several, the one that the player `gave` before, or that had only the colours that they
 * have a repertoire for.
 */
export async function playersOf(files: File[], gave: string, sides: Color[]): Promise<string[]> {
  const players = new Map<string, { name: string; colours: Color[] }>();
  const games: Game[] = [];
  for (const file of files) games.push(...(await sampleOf(file)));
  for (const { tags } of games) {
    for (const colour of COLORS) {
      const name = tags.find(([tag]) => tag.toLowerCase() === colour)?.[1].trim() ?? '';
      if (/^\?*$/.test(name)) continue;
      const player = players.get(folded(name)) ?? { name, colours: [] };
      player.colours.push(colour);
      players.set(folded(name), player);
    }
  }
  const all = [...players.values()];
  const most = all.reduce((most, { colours }) => Math.max(most, colours.length), 0);
  const commonest = all.filter(({ colours }) => colours.length === most);
  const known = players.get(folded(gave));
  // In a club's games nobody is in all, and the commonest name is only the keenest member's.
  if (known && (commonest.includes(known) || most < games.length)) return [known.name];
  const fitting = commonest.filter(({ colours }) => colours.every((one) => sides.includes(one)));
  return (fitting[0] ? fitting : commonest).map(({ name }) => name);
}
