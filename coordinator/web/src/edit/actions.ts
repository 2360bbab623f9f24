// What the editor's buttons and keys do. They take turns, so that quick clicks keep their order.
import { signal } from '@preact/signals';

import { bookId } from '../address';
import {
  bookApi,
  uploadBook,
  type EditRequest,
  type Outcome,
  type Summary,
  type Upload,
} from '../api/books';
import { ApiError, download } from '../api/client';
import { line } from '../chess/game';
import type { Line } from '../chess/tree';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { attempt, tell } from '../ui/notices';
import { adopt, book, refresh, sideOf } from './book';

/** An edit that waits for the user to accept its warnings. */
export const warning = signal<{ asked: EditRequest; outcome: Outcome } | undefined>(undefined);
/** How many actions are under way. */
export const pending = signal(0);

let last: Promise<void> = Promise.resolve();

function inTurn(
  work: (api: ReturnType<typeof bookApi>, open: Summary) => Promise<unknown>,
): Promise<void> {
  const id = book.value?.id;
  pending.value += 1;
  last = last.then(async () => {
    const open = book.value;
    if (open && open.id === id) await attempt(() => work(bookApi(id), open).catch(catchUp));
    pending.value -= 1;
  });
  return last;
}

async function catchUp(error: unknown): Promise<never> {
  if (error instanceof ApiError && error.kind === 'conflict') await refresh();
  throw error;
}

export const edit = (asked: EditRequest) =>
  inTurn(async (api, before) => {
    const outcome = await api.edit(asked);
    adopt(outcome.book);
    if (outcome.applied) tell(newsOf(outcome, asked, before));
    else warning.value = { asked: { ...asked, revision: outcome.book.revision }, outcome };
  });

function newsOf(outcome: Outcome, asked: EditRequest, before: Summary): string {
  const { added, removed, stranded, unchecked, engine_error, book } = outcome;
  const gone = removed.total + (asked.prune ? stranded.total : 0);
  const what = added.total === 1 ? (added.listed[0]?.text ?? '') : count(added.total);
  const news = [
    added.total > 0 && t('entriesAdded', { what }),
    gone > 0 && t('entriesRemoved', { n: count(gone) }),
    unchecked > 0 && `${t('unchecked', { n: count(unchecked) })} ${engine_error ?? ''}`,
  ];
  return (
    news.filter(Boolean).join(' ') || t(book.revision === before.revision ? 'noChange' : 'editKept')
  );
}

export function addLines(lines: Line[], alternative: boolean): void {
  if (book.value) void edit({ change: { add: { lines, side: sideOf(book.value), alternative } } });
}

export const addLine = (alternative: boolean) => addLines([line.value], alternative);

export const travel = (way: 'undo' | 'redo') =>
  inTurn(async (api, open) => open[way] > 0 && adopt(await api.travel(way, open.revision)));

export const downloadFile = (name: string) => inTurn((api) => fetchFile(api, name));

async function fetchFile(api: ReturnType<typeof bookApi>, name: string): Promise<void> {
  const response = await api.file(name);
  download(name, await response.blob());
  const lost = Number(response.headers.get('tabiya-lost'));
  if (lost > 0) tell(t('lost', { name, n: count(lost) }), true);
}

/** Writes the book's own file or an export beside it. An upload has no folder, and is downloaded. */
export const save = (name?: string) =>
  inTurn(async (api, open) => {
    if (!open.has_file) return fetchFile(api, name ?? open.name);
    const { path, loss } = await api.save(name);
    adopt(await api.summary());
    return tell(`${t('wrote', { path })} ${loss ?? ''}`, loss !== null);
  });

export const reread = () => inTurn(async (api) => adopt(await api.reread()));

export const closeBook = () => inTurn((api) => api.close().then(refresh));

export async function openBook(name: string, files: Upload): Promise<void> {
  bookId.value = (await uploadBook(name, files)).id;
}
