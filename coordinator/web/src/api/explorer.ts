import type { Line } from '../chess/tree';
import { post } from './client';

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
}

export const gamesOf = ({ white, draws, black }: Results) => white + draws + black;

export const explore = (line: Line, filter: Filter, signal: AbortSignal) =>
  post<Explored>('position', { line, filter }, signal);

export const analysePosition = (line: Line, nodes: number) => post('analyse', { line, nodes });

export const readPgn = (pgn: Blob) => post<PgnGame[]>('pgn', pgn);
