// What `operations/build/page.rs` wrote into the file.
import type { BuildReport, Eval, Line } from '../api/generated';
import { epdOf } from '../chess/tree';

/** A move of the book. Its score and its loss are for the side that plays it. */
export interface Entry {
  fen: string;
  uci: string;
  /** The share of games in which it is played, by any move order. */
  reach: number;
  score: Eval | null;
  loss: number | null;
  opening: string | null;
}

type Row = [string, string, number, Eval | null, number | null, string | null];
type Data = [report: BuildReport, rows: Row[], starts: Line[], left: [fen: string, uci: string][]];

const data = JSON.parse(document.getElementById('data')?.textContent ?? '') as Data;

/** `starts` are the book's roots. */
export const [report, , starts] = data;

/** The moves that the book leaves to the device. */
export const deviceMoves = data[3].map(([fen, uci]) => ({ fen, uci }));

/** The likeliest first. */
export const entries = data[1].map(([fen, uci, reach, score, loss, opening]): Entry => ({
  fen,
  uci,
  reach,
  score,
  loss,
  opening,
}));

export const traps = report.outlook?.traps ?? [];

/** Gives those of `items` that are about a position, however it was reached. */
export function byPosition<T extends { fen: string }>(items: T[]): (fen: string) => T[] {
  const index = new Map<string, T[]>();
  for (const item of items) {
    const key = epdOf(item.fen);
    if (!index.get(key)?.push(item)) index.set(key, [item]);
  }
  return (fen) => index.get(epdOf(fen)) ?? [];
}
