// The book that is open. The coordinator has the truth, and every tab follows it.
import { effect, signal } from '@preact/signals';

import { bookId, view } from '../address';
import { bookApi, listBooks, type Shelved } from '../api/books';
import { kindOf } from '../api/client';
import type { Probe, Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import type { Arrow } from '../board/Board';
import { line } from '../chess/game';
import { token } from '../settings';
import { t } from '../text/translate';
import { tell } from '../ui/notices';

const POLL_MS = 2000;
/** Reading a large book anew takes seconds. */
const PATIENCE_MS = 120_000;

/** Undefined until the coordinator has answered. */
export const books = signal<Shelved[] | undefined>(undefined);
export const book = signal<Summary | undefined>(undefined);
/** Whether the book that this tab was on has been closed elsewhere. */
export const isClosed = signal(false);
/** Why the book cannot be shown. */
export const trouble = signal<unknown>(undefined);

export const titleOf = ({ name, folder, copy }: Shelved) =>
  `${folder ? `${folder}/` : ''}${name}${copy > 1 ? ` (${copy})` : ''}`;

/** What the list of books calls an open one. */
export const titleById = ({ id, name, copy }: Summary) =>
  titleOf(books.peek()?.find((one) => one.id === id) ?? { id, name, copy, folder: null });

/** The last that was heard of each book, for actions that outlast the choice of another. */
const summaries = new Map<string, Summary>();

export const latest = (summary: Summary) => summaries.get(summary.id) ?? summary;

/** Takes a summary, unless a later one has overtaken it. */
export function adopt(summary: Summary): void {
  const old = book.peek()?.id === summary.id ? book.peek() : undefined;
  if (old && old.revision > summary.revision) return;
  summaries.set(summary.id, summary);
  if (summary.id !== bookId.peek()) return;
  if (old && old.generation < summary.generation && view.peek() === 'edit') {
    tell(t('fileChanged', { name: summary.name }), 'warn');
  }
  if (JSON.stringify(old) !== JSON.stringify(summary)) book.value = summary;
}

/** Gives false if there is no use in asking again with this token. */
export async function refresh(): Promise<boolean> {
  try {
    const [asked, patience] = [bookId.peek(), AbortSignal.timeout(PATIENCE_MS)];
    const all = await listBooks(patience);
    if (JSON.stringify(all) !== JSON.stringify(books.peek())) books.value = all;
    if (asked !== bookId.peek()) return true;
    const isOpen = all.some(({ id }) => id === asked);
    if (!isOpen && book.peek() && view.peek() !== 'edit') tell(t('bookClosed'), 'warn');
    isClosed.value = !isOpen && asked !== '';
    if (isOpen) adopt(await bookApi(asked).summary(patience));
    else if (asked) book.value = undefined;
    else bookId.value = all[0]?.id ?? '';
    trouble.value = undefined;
  } catch (error) {
    if (kindOf(error) !== 'offline') trouble.value = error;
    return !['unauthenticated', 'denied'].includes(kindOf(error) ?? '');
  }
  return true;
}

/** Closes a book at this tab's own wish, so that it goes on to another. */
export async function close(id: string): Promise<void> {
  await bookApi(id).close();
  if (bookId.peek() === id) bookId.value = '';
  await refresh();
}

/** What an empty book is called if the user starts it in the editor. */
export const EMPTY_BOOK = 'book_session.json';

/** Whether a book is only the empty one that a new build was to fill. */
export const isUnbuilt = ({ name, has_file, generation, entries, roots, undo, redo }: Summary) =>
  name !== EMPTY_BOOK && !has_file && generation + entries + roots + undo + redo === 0;

export async function discardUnbuilt(id: string): Promise<void> {
  const asked = bookApi(id).summary(AbortSignal.timeout(PATIENCE_MS));
  if (await asked.then(isUnbuilt, () => false)) await close(id);
}

export function followBook(): void {
  effect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let following = true;
    const poll = async () => {
      const goesOn = document.hidden || (await refresh());
      if (goesOn && following) timer = setTimeout(poll, POLL_MS);
    };
    if (book.peek()?.id !== bookId.value) [book.value, isClosed.value] = [undefined, false];
    void token.value;
    void poll();
    return () => {
      following = false;
      clearTimeout(timer);
    };
  });
  addEventListener('focus', () => books.peek() && void refresh());
}

/** What the book says of the position on the board. */
export function useProbe(): Probe | undefined {
  const open = book.value;
  const { data, stale } = useAnswer(
    [open?.id, open?.revision, line.value],
    open && ((signal) => bookApi(open.id).probe(line.value, signal)),
  );
  return stale ? undefined : data;
}

export const bookArrows = (probe?: Probe): Arrow[] =>
  probe?.moves.filter((move) => move.id !== null).map(({ uci }) => ({ uci, brush: 'green' })) ?? [];
