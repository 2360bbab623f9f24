// Numbers and times, as the user's language writes them.
import type { Color } from 'chessops/types';

import type { Eval } from '../api/generated';
import { language } from '../settings';

const format = (value: number, options: Intl.NumberFormatOptions) =>
  value.toLocaleString(language.value, options);

const digits = (n: number) => ({ minimumFractionDigits: n, maximumFractionDigits: n });

export const count = (value: number, places = 0) => format(value, digits(places));

export const percent = (share: number, places = 0) => `${count(100 * Math.abs(share), places)}%`;

/** A gain in score, in points of a hundred. */
export const points = (gain: number, places = 1) =>
  format(100 * gain, { ...digits(places), signDisplay: 'exceptZero' }).replace('-', '−');

/** An engine's score for `turn`, shown for White, as chess players expect. */
export function evaluation(score: Eval, turn: Color): string {
  const sign = turn === 'white' ? 1 : -1;
  return 'mate' in score
    ? `#${sign * score.mate}`.replace('-', '−')
    : points((sign * score.cp) / 10_000, 2);
}

/** As 1:05 or 2:01:05. */
export function duration(seconds: number): string {
  const whole = Math.max(0, Math.ceil(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (part: number) => String(part).padStart(2, '0');
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** An estimate of a time, no finer than it deserves. */
export function roughly(seconds: number): string {
  const [unit, value] =
    seconds < 55
      ? ['second', 5 * Math.ceil(seconds / 5 || 1)]
      : seconds < 5400
        ? ['minute', Math.round(seconds / 60)]
        : ['hour', Math.round(seconds / 1800) / 2];
  return format(value, { style: 'unit', unit, unitDisplay: 'short' });
}

/** A time in the browser's zone or, with its name, in another. */
export function moment(time: string, timeZone?: string): string {
  const style = { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' } as const;
  const text = new Date(time).toLocaleString(language.value, { ...style, timeZone });
  return timeZone ? `${text} ${timeZone}` : text;
}

/** A whole number with its sign. */
export const signed = (value: number) => points(value / 100, 0);
