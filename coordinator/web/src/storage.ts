// JSON that the browser keeps. Where it forbids that or is full, things last as long as the page.
import { computed, signal } from '@preact/signals';

export type Scope = 'localStorage' | 'sessionStorage';

/** The version of all that is kept in this way. */
const VERSION = 1;

const keyOf = (name: string) => `tabiya.${name}.${VERSION}`;

export function load<T>(scope: Scope, name: string): T | undefined {
  try {
    return (JSON.parse(window[scope].getItem(keyOf(name)) ?? 'null') as T) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Says whether the browser took it. */
export function keep(scope: Scope, name: string, value: unknown): boolean {
  try {
    window[scope].setItem(keyOf(name), JSON.stringify(value ?? null));
    return true;
  } catch {
    return false;
  }
}

const refused = signal<string[]>([]);

/** Whether the browser has refused the present value of anything that is `kept`. */
export const isForgetful = computed(() => refused.value.length > 0);

/** A value that is written at each change, and that follows the changes made in other tabs. */
export function kept<T>(scope: Scope, name: string, initial: T) {
  const held = signal(load<T>(scope, name) ?? initial);
  addEventListener('storage', ({ key }) => {
    if (key === keyOf(name) || key === null) held.value = load<T>(scope, name) ?? initial;
  });
  return {
    get value() {
      return held.value;
    },
    set value(value: T) {
      const others = refused.peek().filter((other) => other !== name);
      refused.value = keep(scope, name, value) ? others : [...others, name];
      held.value = value;
    },
  };
}
