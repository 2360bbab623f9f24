import type { Line } from '../chess/tree';
import { act, fetchFile, get, insist } from './client';
import type { Filter } from './explorer';
import type { BuildReport, Layout, Limit, MatchReport } from './runs';

export type Side = 'white' | 'black' | 'both';
export type Mark = 'pin' | 'ban' | 'weight';
export type ListName = 'entries' | 'lines' | 'marks';

export interface Summary {
  id: string;
  name: string;
  copy: number;
  has_file: boolean;
  source: string;
  side: Side;
  revision: number;
  generation: number;
  file_error: string | null;
  skipped: string[];
  roots: number;
  entries: number;
  lines: number;
  pins: number;
  bans: number;
  weights: number;
  unchecked: number;
  undo: number;
  redo: number;
  unsaved: boolean;
  shared: boolean;
  own_table: boolean;
  guessed_keys: boolean;
  foreign_keys: boolean;
}

export interface Shown {
  line?: Line | null;
  text?: string;
}

export interface Row extends Shown {
  id: number | null;
  key: string | null;
  weight?: number;
  mark: Mark | null;
  checked?: boolean;
}

export interface ProbedMove {
  uci: string;
  san: string;
  id: number | null;
  weight: number | null;
  mark: Mark | null;
  checked?: boolean;
  answered: boolean;
  left_to_device: boolean;
}

export interface Probe {
  revision: number;
  key: string;
  moves: ProbedMove[];
}

export type Change =
  | { add: { lines: Line[]; side: Side; alternative: boolean } }
  | { fill: Line }
  | { remove_entry: number }
  | { remove_line: number }
  | { release: Line }
  | { weigh: { line: Line; weight: number } };

export interface EditRequest {
  change: Change;
  revision?: number;
  accept?: boolean;
  prune?: boolean;
  careful?: boolean;
}

export interface Sample {
  total: number;
  listed: Shown[];
}

/** What the engine made of some new moves. */
export interface Checked {
  losses: (Shown & { loss_cp: number; best: string; mate: number | null })[];
  unchecked: number;
  engine_error: string | null;
  book: Summary;
}

export interface Outcome extends Checked {
  applied: boolean;
  added: Sample;
  removed: Sample;
  stranded: Sample;
  unreachable: Sample;
}

export interface BuildSettings {
  side?: Side;
  format?: Layout;
  limit?: Limit;
  effort?: { nodes?: number };
  threshold?: number;
  variety?: number;
  level?: number;
  device?: { name: string; effort: { depth?: number } };
  filter?: Filter;
}

export interface Worth {
  built: Pick<BuildReport, 'format' | 'entries' | 'book_moves_per_game' | 'outlook'> | null;
  is_edited: boolean;
  settings: BuildSettings | null;
  match: MatchReport | null;
  match_is_stale: boolean;
}

export interface Verified {
  ok: boolean;
  entries: number;
  reachable: number;
  findings: {
    kind: string;
    fault: boolean;
    total: number;
    listed: (Shown & { key: string | null; message: string })[];
  }[];
}

export interface Shelved {
  id: string;
  name: string;
  folder: string | null;
  copy: number;
}

/** A book and the files that tell its keys. With no content, the book is a new one. */
export interface Upload {
  content?: Blob;
  zobrist?: Blob;
  keys_like?: Blob;
  book_keys?: Blob;
  report?: Blob;
}

export const listBooks = (signal: AbortSignal) => get<Shelved[]>('books', signal);

export async function uploadBook(name: string, files: Upload): Promise<Summary> {
  const encode = async ([field, file]: [string, Blob | undefined]) => [
    field,
    file && (await base64(file)),
  ];
  const fields = await Promise.all(Object.entries(files).map(encode));
  return act('books', { name, ...Object.fromEntries(fields) });
}

function base64(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** The routes of one book. */
export function bookApi(id: string) {
  const base = `books/${encodeURIComponent(id)}`;
  const read = <T>(path: string, query: Record<string, string>, signal: AbortSignal) =>
    get<T>(`${base}/${path}?${new URLSearchParams(query)}`, signal);
  return {
    summary: (signal: AbortSignal) => get<Summary>(base, signal),
    list: (name: ListName, window: Record<string, string>, signal: AbortSignal) =>
      read<{ revision: number; total: number; rows: Row[] }>(name, window, signal),
    probe: ({ fen, moves }: Line, signal: AbortSignal) =>
      read<Probe>('probe', fen ? { fen, moves } : { moves }, signal),
    verify: (signal: AbortSignal) => read<Verified>('verify', {}, signal),
    size: (signal: AbortSignal) =>
      read<{ array: number; packed: number | null }>('size', {}, signal),
    gaps: (side: Side, signal: AbortSignal) =>
      read<{ line: Line; text: string; reach: number }[]>('gaps', { side }, signal),
    worth: (signal: AbortSignal) => read<Worth>('worth', {}, signal),
    repertoire: (signal: AbortSignal) =>
      read<{ starts: Line[]; moves: { fen: string; uci: string }[] }>('repertoire', {}, signal),
    file: (name: string) => insist(`${base}/files/${encodeURIComponent(name)}`),
    zip: (layout: Layout) => fetchFile(`${base}/zip?layout=${layout}`),
    edit: (asked: EditRequest) => act<Outcome>(`${base}/edits`, asked),
    check: () => act<Checked>(`${base}/check`),
    configure: (settings: object) => act<Summary>(`${base}/configure`, settings),
    travel: (way: 'undo' | 'redo', revision: number) =>
      act<Summary>(`${base}/${way}`, { revision }),
    save: (name: string | undefined, overwrite: boolean) =>
      act<{ paths: string[]; loss: string | null }>(`${base}/save`, { name, overwrite }),
    close: () => insist(base, { method: 'DELETE' }),
  };
}
