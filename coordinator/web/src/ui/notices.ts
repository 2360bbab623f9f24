// One line of news at the foot of the page.
import { signal } from '@preact/signals';

import { explain, type Said } from '../text/coordinator';

const SHOWN_MS = 6000;

export type Tone = 'good' | 'warn' | 'bad';

export const notice = signal<(Said & { tone: Tone }) | undefined>(undefined);
let timer: ReturnType<typeof setTimeout> | undefined;

export function dismiss(): void {
  notice.value = undefined;
}

/** Only good news goes by itself. The rest stays until the user does something else. */
export function tell(text: string, tone: Tone = 'good', detail?: string): void {
  clearTimeout(timer);
  notice.value = { text, tone, detail };
  if (tone === 'good') timer = setTimeout(dismiss, SHOWN_MS);
}

/** Does what the user asked for, and tells them if it fails. */
export async function attempt(work: () => unknown): Promise<void> {
  if (notice.peek()?.tone !== 'good') dismiss();
  try {
    await work();
  } catch (error) {
    if (error instanceof DOMException && error.name === 'AbortError') return;
    const { text, detail } = explain(error);
    tell(text, 'bad', detail);
  }
}
