// What the book is worth, and the ways to make it better or to measure it.
import { addressOf } from '../address';
import { bookApi, type BookWorth } from '../api/books';
import type { Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { layout } from '../settings';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Figures } from '../ui/Figures';
import { bookMovesFigure, forecastFigure, matchFigures } from '../watch/figures';
import { Gaps } from './Gaps';

const GAPS = 5;

export function Worth({ open }: { open: Summary }) {
  const api = bookApi(open.id);
  const worth = useAnswer([open.id, open.revision], api.worth);
  const bytes = useAnswer([open.id, open.revision], api.size).data?.[layout.value];
  const figures = ({ built, match, is_edited, match_is_stale }: BookWorth) => {
    const played = match?.books[0];
    const note = is_edited && t('beforeEdits');
    return (
      <>
        <Figures
          all={[
            ...(played ? matchFigures(played) : []),
            !played && built?.outlook && { ...forecastFigure(built.outlook.elo), note },
            !played && built && { ...bookMovesFigure(built.book_moves_per_game), note },
            typeof bytes === 'number' && {
              name: t('flash'),
              value: count(bytes),
              note: `${t('bytes')}, ${t(layout.value)}`,
              hint: t('flashHint'),
            },
          ]}
        />
        <p class={`aside ${match_is_stale ? 'warn' : ''}`}>
          {match && played
            ? t('measuredBy', {
                device: match.device,
                games: count(played.games),
              })
            : t('notMeasured')}{' '}
          {match_is_stale && t('changedSinceMatch')}
        </p>
      </>
    );
  };
  return (
    <div class="worth">
      <Awaited answer={worth}>{figures}</Awaited>
      <div class="row aside">
        <a class="button" href={addressOf('build', { tab: 'rebuild' })}>
          {t('rebuildWithEdits')}…
        </a>
        <a class="button" href={addressOf('build', { tab: 'match' })}>
          {t('playMatch')}…
        </a>
      </div>
      <Gaps open={open} most={GAPS} />
    </div>
  );
}
