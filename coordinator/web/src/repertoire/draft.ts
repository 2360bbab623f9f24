// Moves that are on offer as a repertoire, and that the player has yet to name.
import { COLORS, type Color } from 'chessops/types';

import { readRepertoire } from '../api/explorer';
import type { Line } from '../api/generated';
import { tellSkipped } from '../chess/input';
import { t } from '../text/translate';
import { outlineOf, tidied, type Repertoire } from './repertoire';

/** One for each side that has moves, the likelier first. */
export type Draft = [Repertoire, ...Repertoire[]];

/** A repertoire branches at the opponent's moves, and its lines end with the player's. */
function fitOf(repertoire: Repertoire): number {
  const { ends, questions } = outlineOf(repertoire);
  const forks = ends.length - questions.size;
  return ends.filter((end) => !end.children[0]).length - 2 * forks;
}

export function draftOf(name: string, lines: Line[], sides: readonly Color[] = COLORS): Draft {
  const [first, ...others] = sides
    .map((side) => ({ name, side, lines }))
    .sort((a, b) => fitOf(b) - fitOf(a))
    .map(tidied)
    .filter((one) => one.lines[0]);
  if (!first) throw new Error(t('noMovesIn', { name }));
  return [first, ...others];
}

export async function draftOfPgn(fileName: string, pgn: Blob): Promise<Draft> {
  const { lines, skipped } = await readRepertoire(pgn);
  tellSkipped(skipped);
  return draftOf(fileName.replace(/(?<=.)(\.[a-z]\w{1,3})+$/i, ''), lines);
}
