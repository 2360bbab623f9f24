import { budget, filter, origin, side } from '../address';
import { almanac } from '../api/almanac';
import type { Almanac, AlmanacReport } from '../api/generated';
import { storedGames } from '../api/offer';
import { useAnswer } from '../api/useAnswer';
import type { Repertoire } from '../repertoire/repertoire';
import { t } from '../text/translate';

/** With the FEN that its lines are played from, if that is not the usual one. */
type Advice = AlmanacReport & { start?: string };

/** What `tabiya almanac` would be asked for the address's settings, so the figures are its own. */
export const almanacRequest = (): Almanac => ({
  side: side.value,
  line: origin.value,
  filter: filter.value,
  budget: budget.value,
});

export function useAlmanac() {
  const asked = almanacRequest();
  const ask = async (signal: AbortSignal): Promise<Advice> => ({
    ...(await almanac(asked, signal)),
    start: asked.line?.fen,
  });
  return useAnswer([asked, storedGames.value], storedGames.value ? ask : undefined, {
    delay: 200,
  });
}

/** An almanac as a repertoire, which is named for its commonest opening. */
export function repertoireOf(advice?: Advice): Repertoire {
  const colour = advice?.side === 'black' ? 'black' : 'white';
  const all = advice?.instructions ?? [];
  const opening = all[0]?.opening?.name.split(':')[0];
  return {
    name: opening ? `${opening} (${t(colour)})` : t(colour),
    side: colour,
    lines: all.map(({ play, uci }) => ({ fen: advice?.start, moves: [...play, uci].join(' ') })),
  };
}
