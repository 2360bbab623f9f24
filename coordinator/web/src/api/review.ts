import type { Color } from 'chessops/types';

import type { Line } from '../chess/tree';
import type { Opening } from './explorer';
import { startRunOn } from './runs';

export interface ReviewedGame {
  number: number;
  white: string | null;
  black: string | null;
  date: string | null;
  result: string | null;
  color: Color;
  moves: Line;
  /** From 1. None if the game ended inside the repertoire. */
  left_at_ply: number | null;
  left_by: 'player' | 'opponent' | null;
  played: string | null;
  due: string | null;
  loss_cp: number | null;
}

/** A position in which games left the repertoire. */
export interface Departure {
  fen: string;
  line: string;
  opening: Opening | null;
  games: number;
  numbers: number[];
  due: string | null;
  played: { san: string; games: number }[];
  cost_cp: number;
}

export interface Review {
  player: string;
  games: ReviewedGame[];
  lapses: Departure[];
  gaps: Departure[];
  skipped: Record<string, number>;
  pgn: string;
}

export const startReview = (repertoire: string, player: string, color: Color, games: File) =>
  startRunOn('review', { repertoire, player, color }, 'games', games);
