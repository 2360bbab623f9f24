// What the user has asked for and is still waiting for. It outlives the button that asked.
import { signal } from '@preact/signals';

const underWay = signal<readonly string[]>([]);

export const isUnderWay = (id: string) => underWay.value.includes(id);

/** Does `work`, unless the work called `id` has been asked for and has not ended. */
export async function once(id: string, work: () => unknown): Promise<void> {
  if (underWay.peek().includes(id)) return;
  underWay.value = [...underWay.peek(), id];
  try {
    await work();
  } finally {
    underWay.value = underWay.peek().filter((other) => other !== id);
  }
}
