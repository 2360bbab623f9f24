import type { Line } from '../chess/tree';
import { act, post } from './client';

export const RATINGS = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500] as const;
export const SPEEDS = [
  'ultraBullet',
  'bullet',
  'blitz',
  'rapid',
  'classical',
  'correspondence',
] as const;

export interface Filter {
  ratings: (typeof RATINGS)[number][];
  speeds: (typeof SPEEDS)[number][];
  since?: string;
  until?: string;
}

/** A month as people write it, such as `2025-05`, `5/2025` or a whole year, as the API spells it. */
export function monthOf(text: string, end: 'since' | 'until'): string | undefined {
  const parts = text.trim().split(/[-./\s]+/);
  const [year = '', month = end === 'since' ? '1' : '12'] =
    parts[0]?.length === 4 ? parts : parts.reverse();
  const isMonth = /^(19|20)\d\d$/.test(year) && /^(0?[1-9]|1[0-2])$/.test(month);
  return isMonth ? `${year}-${month.padStart(2, '0')}` : undefined;
}

export interface Opening {
  eco: string;
  name: string;
}

export interface Results {
  white: number;
  draws: number;
  black: number;
}

/** For the side to move. */
export type Eval = { cp: number } | { mate: number };

export interface PlayedMove extends Results {
  uci: string;
  san: string;
  averageRating: number | null;
  opening: Opening | null;
}

export interface Explored extends Results {
  fen: string;
  status: 'known' | 'unknown' | 'past_ply_limit';
  stored_games: number;
  moves: PlayedMove[];
  opening: Opening | null;
  analysis: {
    engine: string;
    depth: number;
    lines: (Eval & { uci: string[]; line: string })[];
  } | null;
  scores: Record<string, Eval & { depth: number }>;
}

export interface PgnGame {
  tags: [string, string][];
  fen: string;
  moves: { parent: number | null; uci: string; comment?: string }[];
  skipped?: string[];
}

export const gamesOf = ({ white, draws, black }: Results) => white + draws + black;

export const explore = (line: Line, filter: Filter, signal: AbortSignal) =>
  post<Explored>('position', { line, filter }, signal);

export const analysePosition = (line: Line, nodes: number, signal: AbortSignal) =>
  act('analyse', { line, nodes }, { signal });

export const readPgn = (pgn: Blob) => act<PgnGame[]>('pgn', pgn);
