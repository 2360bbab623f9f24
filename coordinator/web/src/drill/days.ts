// Days, in the player's time zone and language.
import { language } from '../settings';

const DAY_MS = 86_400_000;

const startOfToday = () => new Date().setHours(0, 0, 0, 0);

export const endOfToday = () => new Date().setHours(24, 0, 0, 0);

export const isToday = (time: number) => time >= startOfToday() && time < endOfToday();

/** As "tomorrow" or "in 3 days". */
export function dayOf(time: number): string {
  const days = Math.round((new Date(time).setHours(0, 0, 0, 0) - startOfToday()) / DAY_MS);
  return new Intl.RelativeTimeFormat(language.value, { numeric: 'auto' }).format(days, 'day');
}
