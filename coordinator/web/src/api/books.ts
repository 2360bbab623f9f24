import type { Line } from '../chess/tree';
import { get, post, request } from './client';

export type Side = 'white' | 'black' | 'both';
export type Mark = 'pin' | 'ban';
export type ListName = 'entries' | 'lines' | 'marks';

export interface Summary {
  id: string;
  name: string;
  has_file: boolean;
  side: Side;
  revision: number;
  entries: number;
  lines: number;
  pins: number;
  bans: number;
  undo: number;
  redo: number;
  unsaved: boolean;
  own_table: boolean;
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
}

export interface ProbedMove {
  uci: string;
  san: string;
  id: number | null;
  weight: number | null;
  mark: Mark | null;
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
  | { release: Line };

export interface EditRequest {
  change: Change;
  revision?: number;
  accept?: boolean;
  prune?: boolean;
}

export interface Sample {
  total: number;
  listed: Shown[];
}

export interface Outcome {
  applied: boolean;
  added: Sample;
  removed: Sample;
  stranded: Sample;
  losses: (Shown & { loss_cp: number; best: string })[];
  unchecked: number;
  engine_error: string | null;
  book: Summary;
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
}

/** A book and the files that tell its keys. With no content, the book is a new one. */
export interface Upload {
  content?: Blob;
  zobrist?: Blob;
  keys_like?: Blob;
  book_keys?: Blob;
}

export const listBooks = () => get<Shelved[]>('books');

export async function uploadBook(name: string, files: Upload): Promise<Summary> {
  const encode = async ([field, file]: [string, Blob | undefined]) => [
    field,
    file && (await base64(file)),
  ];
  const fields = await Promise.all(Object.entries(files).map(encode));
  return post('books', { name, ...Object.fromEntries(fields) });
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
    summary: () => get<Summary>(base),
    list: (name: ListName, window: Record<string, string>, signal: AbortSignal) =>
      read<{ revision: number; total: number; rows: Row[] }>(name, window, signal),
    probe: ({ fen, moves }: Line, signal: AbortSignal) =>
      read<Probe>('probe', fen ? { fen, moves } : { moves }, signal),
    verify: (signal: AbortSignal) => read<Verified>('verify', {}, signal),
    size: (signal: AbortSignal) =>
      read<{ array: number; packed: number | null }>('size', {}, signal),
    gaps: (side: Side, signal: AbortSignal) =>
      read<{ line: Line; text: string; reach: number }[]>('gaps', { side }, signal),
    file: (name: string) => request(`${base}/files/${encodeURIComponent(name)}`),
    edit: (asked: EditRequest) => post<Outcome>(`${base}/edits`, asked),
    travel: (way: 'undo' | 'redo', revision: number) =>
      post<Summary>(`${base}/${way}`, { revision }),
    save: (name?: string) => post<{ path: string; loss: string | null }>(`${base}/save`, { name }),
    reread: () => post<Summary>(`${base}/reread`),
    close: () => request(base, { method: 'DELETE' }),
  };
}
