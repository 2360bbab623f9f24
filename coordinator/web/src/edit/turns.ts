// The editor's actions take turns, so that quick clicks keep their order. Each goes to the book
// that was open when it was asked for, whichever is open when its turn comes.
import { signal } from '@preact/signals';

import { bookId } from '../address';
import { bookApi } from '../api/books';
import { kindOf, offline } from '../api/client';
import type { Summary } from '../api/generated';
import { explain } from '../text/coordinator';
import { attempt, tell, type Tone } from '../ui/notices';
import { book, latest, refresh, titleById } from './book';

export interface Turn {
  api: ReturnType<typeof bookApi>;
  /** The book as it was last heard of. */
  open: Summary;
  /** Tells the user, and names the book if it is no longer the one on the screen. */
  say: (text: string, tone?: Tone, detail?: string) => void;
}

/** What has been asked for and is not done, in order. */
export const waiting = signal<readonly string[]>([]);

let last: Promise<void> = Promise.resolve();

/**
 * `what` names the action. To ask again for the last one while it waits does nothing, unless it
 * `repeats` by its nature and Tabiya is there to show each step.
 */
export function inTurn(
  what: unknown[],
  work: (turn: Turn) => Promise<unknown>,
  { meant = book.peek(), repeats = false }: { meant?: Summary; repeats?: boolean } = {},
): Promise<void> {
  if (!meant) return last;
  const key = JSON.stringify([meant.id, what]);
  if (waiting.peek().at(-1) === key && (!repeats || offline.peek())) return last;
  const say: Turn['say'] = (text, tone, detail) =>
    tell(meant.id === bookId.peek() ? text : `${titleById(meant)}: ${text}`, tone, detail);
  const take = async () => {
    try {
      await work({ api: bookApi(meant.id), open: latest(meant), say });
    } catch (error) {
      if (kindOf(error) === 'conflict') await refresh();
      const { text, detail } = explain(error);
      say(text, 'bad', detail);
    }
  };
  waiting.value = [...waiting.peek(), key];
  last = last.then(() => attempt(take)).then(() => void (waiting.value = waiting.peek().slice(1)));
  return last;
}
