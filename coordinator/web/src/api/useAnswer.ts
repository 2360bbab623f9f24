import { useEffect, useState } from 'preact/hooks';

import { token } from '../settings';
import { kindOf } from './client';

const RETRY_MS = 2000;

export interface Answer<T> {
  /** The last answer, which stays on the screen until the next comes. */
  data?: T;
  error?: Error;
  /** Whether it is the answer to an earlier question. */
  stale: boolean;
}

/**
 * Asks whenever `question` changes, after `delay` and then `every` so many milliseconds. A question
 * that is no longer wanted is withdrawn, which stops the coordinator's work on it.
 */
export function useAnswer<T>(
  question: unknown[],
  ask: ((signal: AbortSignal) => Promise<T>) | undefined,
  { delay = 0, every = 0 } = {},
): Answer<T> {
  const key = JSON.stringify([question, !ask, token.value]);
  const [last, setLast] = useState<{ key?: string; data?: T; error?: Error }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer: ReturnType<typeof setTimeout>;
    const run = async (ask: (signal: AbortSignal) => Promise<T>) => {
      const outcome = await ask(signal).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ data: undefined, error }),
      );
      if (signal.aborted) return;
      const kind = kindOf(outcome.error);
      if (kind !== 'offline') setLast({ key, ...outcome });
      const wait = kind === 'offline' ? RETRY_MS : kind === 'unauthenticated' ? 0 : every;
      if (wait) timer = setTimeout(() => void run(ask), wait);
    };
    if (ask) timer = setTimeout(() => void run(ask), delay);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [key]);
  const stale = last.key !== key;
  return ask ? { data: last.data, error: stale ? undefined : last.error, stale } : { stale: false };
}
