// The moves that a player is to know, whether they come from an almanac, a book or a PGN file.
import type { Color } from 'chessops/types';

import type { AlmanacReport, Game, Line } from '../api/generated';
import { epdOf, treeOf } from '../chess/tree';

export interface Repertoire {
  /** Where its games begin. */
  starts: Line[];
  /** Its moves in UCI, by position. */
  moves: Map<string, string[]>;
}

export function repertoireOf(
  starts: Line[],
  rows: { fen: string; uci: string }[],
  side: Color,
): Repertoire {
  const moves = new Map<string, string[]>();
  for (const { fen, uci } of rows.filter((row) => row.fen.split(' ')[1] === side[0])) {
    moves.set(epdOf(fen), [...new Set([...(moves.get(epdOf(fen)) ?? []), uci])]);
  }
  return { starts, moves };
}

export const ofAlmanac = ({ instructions }: AlmanacReport, start: Line, side: Color) =>
  repertoireOf([start], instructions, side);

export function ofGames(games: Game[], side: Color): Repertoire {
  const nodes = games.map(treeOf);
  for (const node of nodes) nodes.push(...node.children);
  const rows = nodes.flatMap(({ parent, uci }) => (parent ? [{ fen: parent.fen, uci }] : []));
  const starts = [...new Set(games.map(({ fen }) => fen))].map((fen) => ({ fen, moves: '' }));
  return repertoireOf(starts, rows, side);
}

export const movesAt = ({ moves }: Repertoire, fen: string) => moves.get(epdOf(fen)) ?? [];
