// What the coordinator says, which is English, in the page's language.
import { ApiError } from '../api/client';
import { language } from '../settings';
import { PHRASES_RU } from './phrases';
import { t, translated } from './translate';

/** A text for the user. Where it is only a general one, `detail` has the coordinator's own. */
export interface Said {
  text: string;
  detail?: string;
}

/** A stage, a note, a reason or a message, if it can be put into the page's language. */
export function phrase(text: string): string | undefined {
  if (language.value === 'en') return text;
  const known = PHRASES_RU.find(([pattern]) => pattern.test(text));
  // In a translation, %1 stands for a part that needs translating itself.
  const filled = (part: string[]) =>
    known?.[1].replace(/([$%])(\d)/g, (_, how: string, place: string) => {
      const one = part[Number(place)] ?? '';
      return how === '%' ? (phrase(one) ?? one) : one;
    });
  return known && filled(known[0].exec(text) ?? []);
}

export function said(text: string, general: string): Said {
  const known = phrase(text);
  return known ? { text: known } : { text: general, detail: text };
}

export function explain(error: unknown): Said {
  if (!(error instanceof ApiError)) {
    return { text: error instanceof Error ? error.message : String(error) };
  }
  const { kind, message } = error;
  const general = translated(`error_${kind}`, t('error_other'));
  if (!message || ['unauthenticated', 'too_large'].includes(kind)) return { text: general };
  if (message.includes('needs the admin token')) return { text: t('tokenDenied') };
  if (kind === 'other' || message.startsWith('bad JSON')) return { text: general, detail: message };
  return said(message, general);
}
