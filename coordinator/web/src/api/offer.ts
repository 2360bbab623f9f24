// What the coordinator has for this user. Asking again and again also tells when it is lost.
import { computed, effect, signal } from '@preact/signals';

import { token } from '../settings';
import { kindOf, request, tokenWanted } from './client';
import type { Offer } from './generated';

const POLL_MS = 2000;
/** A coordinator that takes longer than this over so little is frozen. */
const PATIENCE_MS = 10_000;

export const offer = signal<Offer | undefined>(undefined);
/** Whether the coordinator wants a token, and has had none that it knows. */
export const lockedOut = signal(false);
export const storedGames = computed(() => offer.value?.games);
export const formats = computed(() => offer.value?.formats ?? []);

export async function askOffer(bearer?: string): Promise<Offer> {
  const response = await request('offer', { signal: AbortSignal.timeout(PATIENCE_MS) }, bearer);
  return response.json() as Promise<Offer>;
}

function take(answer: Offer | undefined): void {
  if (!answer && !lockedOut.peek() && !tokenWanted.peek()) tokenWanted.value = { admin: false };
  lockedOut.value = !answer;
  if (JSON.stringify(answer) !== JSON.stringify(offer.peek())) offer.value = answer;
}

export function followOffer(): void {
  effect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let following = true;
    const bearer = token.value;
    const poll = async () => {
      await askOffer(bearer).then(
        (answer) => following && take(answer),
        (error: unknown) =>
          following &&
          ['unauthenticated', 'denied'].includes(kindOf(error) ?? '') &&
          take(undefined),
      );
      if (following) timer = setTimeout(poll, POLL_MS);
    };
    void poll();
    return () => {
      following = false;
      clearTimeout(timer);
    };
  });
}
