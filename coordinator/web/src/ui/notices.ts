// One line of news at the foot of the page.
import { signal } from '@preact/signals';

const SHOWN_MS = 6000;

export const notice = signal<{ text: string; bad: boolean } | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

export function dismiss(): void {
  notice.value = undefined;
}

/** Bad news stays until the user does something else. */
export function tell(text: string, bad = false): void {
  clearTimeout(timer);
  notice.value = { text, bad };
  if (!bad) timer = setTimeout(dismiss, SHOWN_MS);
}

/** Does what the user asked for, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  if (notice.peek()?.bad) dismiss();
  try {
    await work();
  } catch (error) {
    tell(error instanceof Error ? error.message : String(error), true);
  }
}
