// What this browser remembers.
import { effect, signal, type Signal } from '@preact/signals';

/** A value that outlives the page, unless the browser forbids storage. */
function remembered<T extends string>(name: string, initial: T, scope: () => Storage): Signal<T> {
  const value = signal(initial);
  try {
    const storage = scope();
    value.value = (storage.getItem(`tabiya.${name}`) as T | null) ?? initial;
    effect(() => storage.setItem(`tabiya.${name}`, value.value));
  } catch {
    // The setting then lasts as long as the page.
  }
  return value;
}

const local = () => localStorage;

export const theme = remembered<'dark' | 'light'>(
  'theme',
  matchMedia('(prefers-color-scheme: light)').matches ? 'light' : 'dark',
  local,
);
export const language = remembered<'en' | 'ru'>(
  'language',
  navigator.language.startsWith('ru') ? 'ru' : 'en',
  local,
);
export const layout = remembered<'array' | 'packed'>('layout', 'array', local);
/** The bytes of flash that the device has for its book. */
export const flash = remembered<string>('flash', '12000', local);
/** Kept for this tab alone, and never left in the address. */
export const token = remembered<string>('token', '', () => sessionStorage);
/** The token that has left the address and is being tried. A reload meanwhile tries it again. */
export const tokenOnTrial = remembered<string>('tokenOnTrial', '', () => sessionStorage);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.lang = language.value;
});
