// The coordinator's messages in the page's words. `messages/en.json` replaces the templates that
// would advise what the page cannot do, and `messages/ru.json` translates.
import type { Message } from '../api/generated';
import type { Coded } from '../api/messages';
import { language } from '../settings';
import en from './messages/en.json';
import ru from './messages/ru.json';
import { FIELDS } from './settings';
import { t, translated } from './translate';

const GAP = /\{(@?[\w-]+)\}/g;

/** Arguments that hold a value of the API, such as `white` or `running`, for which there is a word. */
const NAMED_VALUES = ['color', 'side', 'state'];

export function labelOf(setting: string): string {
  const field = FIELDS.get(setting);
  const name = field ? t(field) : translated(`setting_${setting}`, setting.replaceAll('-', ' '));
  return t('quoted', { name });
}

const hasWords = (template: string) => /\p{L}/u.test(template.replace(GAP, ''));

/** A table's wording of a message. One that an earlier release stored may lack its arguments. */
function wordingIn(table: Record<string, string>, { code, args }: Coded): string | undefined {
  const wording = Object.hasOwn(table, code) ? table[code] : undefined;
  const gaps = [...(wording ?? '').matchAll(GAP)].map(([, name = '']) => name);
  return gaps.every((name) => name.startsWith('@') || name in args) ? wording : undefined;
}

const englishOf = (message: Coded) => wordingIn(en, message) ?? message.template;

/** A template such as `{place}: {cause}` is the same in every language. */
const russianOf = (message: Coded) =>
  wordingIn(ru, message) ?? (hasWords(englishOf(message)) ? undefined : englishOf(message));

/** Fills a template's gaps. An argument is only ever text, and is never read as a template. */
const fill = (template: string, { args }: Coded, word: (part: Coded, place: number) => string) =>
  template.replace(GAP, (gap, name: string, place: number) => {
    if (name.startsWith('@')) return labelOf(name.slice(1));
    const value = args[name] ?? gap;
    if (typeof value !== 'string') return word(value, place);
    return language.value !== 'en' && NAMED_VALUES.includes(name)
      ? translated(value, value)
      : value;
  });

export const inEnglish = (message: Message): string =>
  typeof message === 'string' ? message : fill(englishOf(message), message, inEnglish);

function inRussian(message: Coded, opensSentence: boolean): string {
  const template = russianOf(message) ?? '';
  const opening = opensSentence ? template.charAt(0).toUpperCase() : template.charAt(0);
  return fill(opening + template.slice(1), message, (part, place) =>
    inRussian(part, opensSentence && place === 0),
  );
}

/** A message and those inside it. Plain text is not among them. */
const partsOf = (message: Message): Coded[] =>
  typeof message === 'string' ? [] : [message, ...Object.values(message.args).flatMap(partsOf)];

/** A message in the page's language, unless it is plain text or a part lacks a translation. */
export function worded(message: Message): string | undefined {
  if (language.value === 'en') return inEnglish(message);
  const templates = partsOf(message).map(russianOf);
  const isTranslated =
    !templates.includes(undefined) && templates.some((one) => hasWords(one ?? ''));
  return typeof message !== 'string' && isTranslated ? inRussian(message, true) : undefined;
}
