// What the page shows for the coordinator's messages and errors.
import { ApiError, argumentsOf, needsAdmin } from '../api/client';
import type { Message } from '../api/generated';
import { t, translated } from './translate';
import { inEnglish, worded } from './wording';

/** A text for the user. Where it is only a general one, `detail` has the coordinator's own. */
export interface Said {
  text: string;
  detail?: string;
}

export function said(message: Message, general: string): Said {
  const text = worded(message);
  return text ? { text } : { text: general, detail: inEnglish(message) };
}

export function explain(error: unknown): Said {
  if (!(error instanceof ApiError)) {
    return { text: error instanceof Error ? error.message : String(error) };
  }
  const { kind, reason } = error;
  const general = translated(`error_${kind}`, t('error_other'));
  if (!reason || kind === 'unauthenticated' || kind === 'too_large') return { text: general };
  if (needsAdmin(error)) return { text: t('tokenDenied') };
  if (kind === 'other' || argumentsOf(error, 'bad-json'))
    return { text: general, detail: inEnglish(reason) };
  return said(reason, general);
}
