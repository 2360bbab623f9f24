import { language } from '../settings';
import { en, type Words } from './en';
import { ru } from './ru';

export type Word = keyof Words;

/** A text in the user's language, with `values` put in for its `{names}`. */
export function t(word: Word, values: Record<string, string | number> = {}): string {
  const text = (language.value === 'ru' ? ru : en)[word];
  return text.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

/** For a name that comes from the coordinator, and that a later one may add to. */
export const translated = (name: string, otherwise: string) =>
  Object.hasOwn(en, name) ? t(name as Word) : otherwise;
