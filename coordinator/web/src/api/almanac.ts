import type { Color } from 'chessops/types';

import type { Line } from '../chess/tree';
import { act, post } from './client';
import type { Eval, Filter, Opening } from './explorer';

export const MAX_BUDGET = 1000;

export interface AlmanacRequest {
  line: Line;
  filter: Filter;
  side?: Color;
  budget?: number;
  no_held_out?: boolean;
  settings?: { smoothing?: number; toward?: string[]; max_positions?: number };
  vet?: object;
}

/** A gain on unseen games, with its 95% interval. */
export interface Estimate {
  budget: number;
  gain: number;
  low: number;
  high: number;
}

export interface Instruction {
  fen: string;
  line: string;
  play: string[];
  uci: string;
  san: string;
  opening: Opening | null;
  reach: number;
  gain: number;
  games: number;
  vet: {
    trap: boolean;
    eval: Eval;
    loss_cp: number;
    best: string;
    refutation: string;
    found: number | null;
  } | null;
}

export interface Almanac {
  games: number;
  budget: number;
  unprepared: number;
  smoothing: { k: number; toward: string };
  curve: number[];
  held_out: (Estimate & { curve: Estimate[] }) | null;
  instructions: Instruction[];
  moves: { san: string; score: number }[];
  pgn: string;
}

export const almanac = (asked: AlmanacRequest, signal: AbortSignal) =>
  post<Almanac>('almanac', asked, signal);

export const downloadAlmanac = (asked: AlmanacRequest) => act<Almanac>('almanac', asked);
