// Starting a build, and leading the user to its run.
import { goTo, view } from '../address';
import { bookApi, uploadBook, type Upload } from '../api/books';
import { kindOf } from '../api/client';
import type { Run, Side } from '../api/generated';
import { listRuns, startRun } from '../api/runs';
import { discardUnbuilt } from '../edit/book';
import { t } from '../text/translate';
import { tell } from '../ui/notices';
import { requestOf, type Answers } from './answers';

/** Shows a run that has just started, unless the user has gone elsewhere while it was sent. */
export function follow({ id }: Run, book?: string): void {
  if (view.peek() === 'build') goTo('watch', { run: id, book });
  else tell(t('runStarted', { id }));
}

export async function rebuild(book: string, answers: Answers, before?: Answers): Promise<void> {
  follow(await startRun('books-build', { book, ...requestOf(answers, before) }), book);
}

/** The last new book's run. If that failed, the next try takes the place of its empty book. */
let last: { run: number; book: string } | undefined;

async function discardFailed(): Promise<void> {
  const runs = last && (await listRuns(AbortSignal.timeout(10_000)).catch(() => undefined));
  if (last && runs?.some(({ id, state }) => id === last?.run && state === 'failed'))
    await discardUnbuilt(last.book);
}

/** A new book is an empty one that is rebuilt. */
export async function buildNew(answers: Answers, keys: Upload): Promise<void> {
  await discardFailed();
  const { id: book } = await uploadBook(
    `${answers.name.trim().replace(/\.json$/i, '')}.json`,
    keys,
  );
  await bookApi(book).configure({ side: answers.side as Side });
  try {
    const run = await startRun('books-build', { book, ...requestOf(answers) });
    last = { run: run.id, book };
    follow(run, book);
  } catch (error) {
    if (kindOf(error) !== 'broke_off') await discardUnbuilt(book);
    throw error;
  }
}
