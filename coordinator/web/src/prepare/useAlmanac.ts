import { budget, filter, origin, side } from '../address';
import { almanac } from '../api/almanac';
import type { Almanac } from '../api/generated';
import { storedGames } from '../api/offer';
import { useAnswer } from '../api/useAnswer';

/** What `tabiya almanac` would be asked for the address's settings, so the figures are its own. */
export const almanacRequest = (): Almanac => ({
  side: side.value,
  line: origin.value,
  filter: filter.value,
  budget: budget.value,
});

export function useAlmanac(isWanted = true) {
  const asked = almanacRequest();
  const ask = (signal: AbortSignal) => almanac(asked, signal);
  return useAnswer([asked, storedGames.value], isWanted && storedGames.value ? ask : undefined, {
    delay: 200,
  });
}
