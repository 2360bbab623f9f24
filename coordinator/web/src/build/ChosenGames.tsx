// The games that a build is for: which of the store's, and how many those are.
import type { Signal } from '@preact/signals';

import { addressOf } from '../address';
import { explore, gamesOf, monthOf, RATINGS, SPEEDS } from '../api/explorer';
import { storedGames } from '../api/offer';
import { useAnswer } from '../api/useAnswer';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { Field } from '../ui/Form';
import { bound, filterOf, type Answers } from './answers';

const bandName = (band: number) => (band ? `${band}${band === 2500 ? '+' : ''}` : '<1000');

/** `names` are those of the games that a recipe has in place of the store's. */
export function ChosenGames({ answers, names }: { answers: Signal<Answers>; names?: string[] }) {
  const [stored, filter] = [storedGames.value ?? 0, filterOf(answers.value)];
  const { ratings, speeds, since, until } = filter;
  const parts = [
    ratings.map(bandName).join(', '),
    speeds.map((speed) => t(speed)).join(', '),
    (since ?? until) && `${since ?? ''} – ${until ?? ''}`,
  ].filter(Boolean);
  const passing = useAnswer(
    [filter, stored],
    stored && parts[0] ? (signal) => explore({ moves: '' }, filter, signal) : undefined,
  );
  const used = parts[0] ? passing.data && !passing.stale && gamesOf(passing.data) : stored;

  const sentence = () => {
    if (['engine', 'staged'].includes(answers.value.strategy)) return t('buildsIgnoringGames');
    if (names) return t('buildsForNamed', { names: names.join(', ') });
    if (!stored) return t('buildsWithoutGames');
    if (passing.error || used === 0) return t('noGamePasses');
    if (!used) return t('working');
    return t(used < stored ? 'buildsForSome' : 'buildsFor', { n: count(used), all: count(stored) });
  };
  const toggle = <T,>(name: 'ratings' | 'speeds', chosen: T[], value: T) => {
    const all = chosen.includes(value) ? chosen.filter((one) => one !== value) : [...chosen, value];
    answers.value = { ...answers.value, [name]: all.join() };
  };
  return (
    <>
      <p>
        {sentence()} <a href={addressOf('build', { tab: 'games' })}>{t('addGames')}</a>
      </p>
      {(stored > 0 || names || parts[0]) && (
        <details>
          <summary>
            {t('filters')}: <span class="dim">{parts.join(' · ') || t('allGames')}</span>
          </summary>
          <div class="stack">
            <span aria-hidden="true">{t('rating')}</span>
            <Choices
              label={t('rating')}
              all={RATINGS}
              chosen={ratings}
              name={bandName}
              onChoose={(band) => toggle('ratings', ratings, band)}
            />
            <span aria-hidden="true">{t('speed')}</span>
            <Choices
              label={t('speed')}
              all={SPEEDS}
              chosen={speeds}
              name={(speed) => t(speed)}
              onChoose={(speed) => toggle('speeds', speeds, speed)}
            />
            <div class="pairs">
              {(['since', 'until'] as const).map((end) => (
                <Field
                  key={end}
                  label={t(end)}
                  placeholder={t('monthForm')}
                  onChange={({ currentTarget: field }) =>
                    field.setCustomValidity(
                      field.value.trim() && !monthOf(field.value, end)
                        ? t('badMonth', { text: field.value })
                        : '',
                    )
                  }
                  {...bound(answers, end)}
                />
              ))}
            </div>
          </div>
        </details>
      )}
    </>
  );
}
