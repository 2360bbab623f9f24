// Which games count. Explore and Prepare share one filter.
import { filter } from '../address';
import { RATINGS, SPEEDS, type Filter } from '../api/explorer';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';

const set = (part: Partial<Filter>) => (filter.value = { ...filter.value, ...part });

const toggled = <T,>(all: readonly T[], chosen: T[], value: T) =>
  all.filter((one) => chosen.includes(one) !== (one === value));

const bandName = (band: number) => (band ? `${band}${band === 2500 ? '+' : ''}` : '<1000');

export function Filters() {
  const { ratings, speeds, since, until } = filter.value;
  const months = (since ?? until) && `${since ?? ''} – ${until ?? ''}`;
  const parts = [
    ratings.map(bandName).join(', '),
    speeds.map((speed) => t(speed)).join(', '),
    months,
  ];
  return (
    <details class="filters">
      <summary>
        {t('filters')}:{' '}
        <span class="dim">{parts.filter(Boolean).join(' · ') || t('allGames')}</span>
      </summary>
      <div class="stack">
        <Choices
          label={t('rating')}
          all={RATINGS}
          chosen={ratings}
          name={bandName}
          onChoose={(band) => set({ ratings: toggled(RATINGS, ratings, band) })}
        />
        <Choices
          label={t('speed')}
          all={SPEEDS}
          chosen={speeds}
          name={(speed) => t(speed)}
          onChoose={(speed) => set({ speeds: toggled(SPEEDS, speeds, speed) })}
        />
        <div class="row">
          {(['since', 'until'] as const).map((end) => (
            <label key={end}>
              {t(end)}{' '}
              <input
                class="month"
                placeholder={t('monthForm')}
                pattern="\d{4}-\d{2}"
                value={filter.value[end] ?? ''}
                onChange={({ currentTarget: field }) =>
                  set({ [end]: field.value.trim() || undefined })
                }
              />
            </label>
          ))}
          <button onClick={() => (filter.value = { ratings: [], speeds: [] })}>{t('reset')}</button>
        </div>
      </div>
    </details>
  );
}
