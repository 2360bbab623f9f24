// The end of a day's work, and what may be done beyond it.
import { addressOf } from '../address';
import { chosenName, shelf } from '../repertoire/shelf';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { dayOf } from './days';
import { mostPressing, NEW_A_DAY, workIn, type Plan } from './plan';
import type { Session } from './useSession';

export function DayDone({ plan, session }: { plan: Plan; session: Session }) {
  const { unseen, known, nextDue } = plan;
  const results = [...session.results.values()];
  const other = mostPressing(shelf.value);
  if (workIn(plan) > 0) {
    // A new day has begun, or another tab has added to the work.
    return (
      <div class="stack asking">
        <div class="row">
          <button class="primary" onClick={() => session.goOn([])}>
            {t('goOnDrilling')}
          </button>
        </div>
      </div>
    );
  }
  if (!known[0] && !unseen[0]) {
    return (
      <p class="empty">
        <a href={addressOf('drill', { tab: 'repertoire' })}>{t('emptyRepertoire')}</a>
      </p>
    );
  }
  return (
    <div class="stack asking">
      <h2 class="good" aria-live="polite">
        ✓ {t('doneToday')}
      </h2>
      <p>
        {results.length > 0 &&
          t('rightAtOnce', {
            right: count(results.filter(Boolean).length),
            n: count(results.length),
          })}{' '}
        {unseen[0] ? t('moreTomorrow') : nextDue && t('nextReview', { day: dayOf(nextDue) })}
      </p>
      <div class="row">
        {other && (
          <button class="primary" onClick={() => (chosenName.value = other.name)}>
            {t('goOnWith', { name: other.name })}
          </button>
        )}
        {unseen[0] && (
          <button onClick={() => session.goOn(unseen.slice(0, NEW_A_DAY))}>{t('learnMore')}</button>
        )}
        {known[0] && (
          <button onClick={() => session.goOn(known.slice(0, NEW_A_DAY))}>{t('goOver')}</button>
        )}
      </div>
    </div>
  );
}
