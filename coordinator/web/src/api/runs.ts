// Work that goes on in the coordinator, and what it leaves.
import type { Side } from './books';
import { act, fetchFile, get } from './client';

export type Layout = 'array' | 'packed';
export type Limit = { entries: number } | { bytes: [Layout, number] };

export interface Run {
  id: number;
  operation: string;
  state: 'queued' | 'running' | 'done' | 'failed' | 'cancelled';
  submitted: string;
  finished: string | null;
  stage: {
    number: number;
    name: string;
    unit: string;
    done: number;
    total: number | null;
    eta_seconds: number | null;
  } | null;
  notes: string[];
  error: { kind: string; message: string } | null;
}

export interface ListedRun extends Run {
  about: {
    book: string | null;
    recipe: string | null;
    side: Side | null;
    limit: Limit | null;
    device: string | null;
    names: string[];
  };
  note_count: number;
  last_note: string | null;
}

export interface BuildReport {
  entries: number;
  bytes: number;
  total_bytes?: number;
  format: Layout;
  side: Side;
  games: number;
  book_moves_per_game: number;
  warnings: string[];
  outlook?: { elo: number } | null;
  edits?: { book: string; pins: number; bans: number; weights: number }[];
  gaps: { line: string; fen: string; reach: number }[];
}

export interface BookResult {
  book: string;
  elo: number;
  elo_interval: [number, number];
  book_moves_per_game: number;
  games: number;
  score: number;
}

export interface MatchReport {
  device: string;
  books: BookResult[];
}

export const listRuns = (signal: AbortSignal) => get<ListedRun[]>('runs', signal);
export const showRun = (id: number, signal: AbortSignal) => get<Run>(`runs/${id}`, signal);
export const steerRun = (id: number, verb: 'cancel' | 'retry') => act(`runs/${id}/${verb}`);
export const runOutput = <T>(id: number, signal: AbortSignal) =>
  get<T>(`runs/${id}/output`, signal);
export const runFile = (id: number, name: string) => fetchFile(`runs/${id}/files/${name}`);
export const runZip = (id: number) => fetchFile(`runs/${id}/zip`);

export const buildReport = (id: number, signal: AbortSignal) =>
  get<BuildReport>(`runs/${id}/files/report.json`, signal);

export const startRun = (operation: string, input: object, query = '') =>
  act<Run>(`operations/${operation}${query}`, input, { once: true });

/** Starts an operation whose `field` lists sources, with one of the user's files as its only one. */
export async function startRunOn(operation: string, input: object, field: string, file: File) {
  const { id } = await act<{ id: string }>('uploads', file);
  const sources = [{ name: file.name, location: 'stdin' }];
  return startRun(operation, { ...input, [field]: sources }, `?upload=${id}`);
}
