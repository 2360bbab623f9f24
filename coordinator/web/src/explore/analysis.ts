// Asking the workers about the position on the board.
import { signal } from '@preact/signals';

import { analysePosition } from '../api/explorer';
import { cursor, line } from '../chess/game';
import { attempt } from '../ui/notices';

const FIRST_NODES = 500_000;
const MAX_NODES = 128_000_000;

export const analysing = signal(false);
/** Goes up when the store has a new analysis. */
export const analysed = signal(0);
/** The nodes that each position has had, so that asking again goes deeper. */
export const spent = new Map<string, number>();

export async function analyse(): Promise<void> {
  if (analysing.value) return;
  const { fen } = cursor.value;
  const nodes = Math.min(4 * (spent.get(fen) ?? FIRST_NODES / 4), MAX_NODES);
  analysing.value = true;
  await attempt(async () => {
    await analysePosition(line.value, nodes);
    spent.set(fen, nodes);
    analysed.value += 1;
  });
  analysing.value = false;
}
