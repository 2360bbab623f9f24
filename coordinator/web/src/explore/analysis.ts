// Asking the workers about the position on the board.
import { effect, signal } from '@preact/signals';

import { view } from '../address';
import { analysePosition } from '../api/explorer';
import { cursor, line } from '../chess/game';
import { keep, load } from '../storage';
import { attempt } from '../ui/notices';

const FIRST_NODES = 500_000;
const MAX_NODES = 128_000_000;
const REMEMBERED = 500;

/** The search that is going on. */
export const analysing = signal<{ nodes: number; since: number; stop: () => void } | undefined>(
  undefined,
);
/** Goes up when the store has a new analysis. */
export const analysed = signal(0);
/** The nodes that each position has had, so that asking again goes deeper. */
export const spent = new Map(load<[string, number][]>('localStorage', 'analysed'));

/** It stops when the user leaves the position or the view, since others may need the workers. */
export async function analyse(): Promise<void> {
  if (analysing.value || view.value !== 'explore') return;
  const [node, controller] = [cursor.value, new AbortController()];
  const nodes = Math.min(4 * (spent.get(node.fen) ?? FIRST_NODES / 4), MAX_NODES);
  const stop = () => controller.abort();
  const unwatch = effect(
    () => void ((cursor.value !== node || view.value !== 'explore') && stop()),
  );
  analysing.value = { nodes, since: Date.now(), stop };
  await attempt(async () => {
    await analysePosition(line.value, nodes, controller.signal);
    spent.set(node.fen, nodes);
    keep('localStorage', 'analysed', [...spent].slice(-REMEMBERED));
    analysed.value += 1;
  });
  unwatch();
  analysing.value = undefined;
}
