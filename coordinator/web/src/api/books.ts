import { act, fetchFile, get, insist } from './client';
import type {
  Build,
  Checked,
  ConfigureBook,
  EditBook,
  Gap,
  Layout,
  Line,
  MatchReport,
  Outcome,
  Page,
  Probe,
  SaveBook,
  Seen,
  Side,
  Summary,
  UploadBook,
  Verified,
  Window,
  Worth,
  Wrote,
} from './generated';

export type ListName = 'entries' | 'lines' | 'marks';

/** The coordinator keeps these two as plain JSON. */
export type BookWorth = Omit<Worth, 'settings' | 'match'> & {
  settings: Partial<Build> | null;
  match: MatchReport | null;
};

// These answers have no type in Rust.
export type Shelved = Pick<Summary, 'id' | 'name' | 'copy'> & { folder: string | null };
type Size = Record<Layout, number | null>;

/** A book and the files that tell its keys. With no content, the book is a new one. */
export type Upload = { [Field in keyof UploadBook]?: UploadBook[Field] | Blob };

export const listBooks = (signal: AbortSignal) => get<Shelved[]>('books', signal);

export async function uploadBook(name: string, upload: Upload): Promise<Summary> {
  const fields = Object.entries(upload).map(async ([field, value]) => [
    field,
    value instanceof Blob ? await base64(value) : value,
  ]);
  return act('books', { name, ...Object.fromEntries(await Promise.all(fields)) });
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
    list: (name: ListName, window: Record<keyof Window, string>, signal: AbortSignal) =>
      read<Page>(name, window, signal),
    probe: ({ fen, moves }: Line, signal: AbortSignal) =>
      read<Probe>('probe', fen ? { fen, moves } : { moves }, signal),
    verify: (signal: AbortSignal) => read<Verified>('verify', {}, signal),
    size: (signal: AbortSignal) => read<Size>('size', {}, signal),
    gaps: (side: Side, signal: AbortSignal) => read<Gap[]>('gaps', { side }, signal),
    worth: (signal: AbortSignal) => read<BookWorth>('worth', {}, signal),
    file: (name: string) => insist(`${base}/files/${encodeURIComponent(name)}`),
    zip: (layout: Layout) => fetchFile(`${base}/zip?layout=${layout}`),
    edit: (asked: EditBook) => act<Outcome>(`${base}/edits`, asked),
    check: () => act<Checked>(`${base}/check`),
    configure: (settings: ConfigureBook) => act<Summary>(`${base}/configure`, settings),
    travel: (way: 'undo' | 'redo', revision: number) =>
      act<Summary>(`${base}/${way}`, { revision } satisfies Seen),
    save: (name: string | undefined, overwrite: boolean) =>
      act<Wrote>(`${base}/save`, { name, overwrite } satisfies SaveBook),
    close: () => insist(base, { method: 'DELETE' }),
  };
}
