import { act, post } from './client';
import type {
  Analyse,
  Answer,
  Explored,
  Filter,
  Game,
  Line,
  Message,
  Query,
  Speed,
} from './generated';

export const RATINGS = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500];
export const SPEEDS = [
  'ultraBullet',
  'bullet',
  'blitz',
  'rapid',
  'classical',
  'correspondence',
] satisfies Speed[];

/** A filter as the page keeps it, with both of its lists. */
export type ChosenFilter = Filter & Required<Pick<Filter, 'ratings' | 'speeds'>>;

/** A month as people write it, such as `2025-05`, `5/2025` or a whole year, as the API spells it. */
export function monthOf(text: string, end: 'since' | 'until'): string | undefined {
  const parts = text.trim().split(/[-./\s]+/);
  const [year = '', month = end === 'since' ? '1' : '12'] =
    parts[0]?.length === 4 ? parts : parts.reverse();
  const isMonth = /^(19|20)\d\d$/.test(year) && /^(0?[1-9]|1[0-2])$/.test(month);
  return isMonth ? `${year}-${month.padStart(2, '0')}` : undefined;
}

export type Results = Pick<Answer, 'white' | 'draws' | 'black'>;

export const gamesOf = ({ white, draws, black }: Results) => white + draws + black;

export const explore = (line: Line, filter: Filter, signal: AbortSignal) =>
  post<Explored>('position', { line, filter } satisfies Query, signal);

/** The most positions that one request may ask about. */
const BATCH = 1000;

/** How many of the store's games reach the end of each line. */
export async function countGames(all: Line[]): Promise<number[]> {
  const counts: number[] = [];
  while (counts.length < all.length) {
    const lines = all.slice(counts.length, counts.length + BATCH);
    const answers = await act<Answer[]>('operations/query-batch', { lines, limit: 0 });
    counts.push(...answers.map(gamesOf));
  }
  return counts;
}

export const analysePosition = (line: Line, nodes: number, signal: AbortSignal) =>
  act('analyse', { line, nodes } satisfies Analyse, { signal });

export const readPgn = (pgn: Blob) => act<Game[]>('pgn', pgn);

/** Reads PGN as a book, and gives the line to each of its moves. */
export const readRepertoire = (pgn: Blob) =>
  act<{ lines: Line[]; skipped: Message[] }>('repertoire', pgn);
