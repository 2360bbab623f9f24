// Which games count. Explore and Prepare share one filter.
import { filter } from '../address';
import { monthOf, RATINGS, SPEEDS } from '../api/explorer';
import type { Filter } from '../api/generated';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { attempt } from '../ui/notices';

const set = (part: Partial<Filter>) => (filter.value = { ...filter.value, ...part });

function setMonth(end: 'since' | 'until', text: string): void {
  const { since, until }: Filter = { ...filter.value, [end]: monthOf(text, end) };
  if (text.trim() && !monthOf(text, end))
    throw new Error(t('badMonth', { text: text.slice(0, 20) }));
  if (since && until && since > until) throw new Error(t('monthsCrossed'));
  set({ since, until });
}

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
                value={filter.value[end] ?? ''}
                onChange={({ currentTarget: field }) => attempt(() => setMonth(end, field.value))}
              />
            </label>
          ))}
          <button type="button" onClick={() => (filter.value = { ratings: [], speeds: [] })}>
            {t('reset')}
          </button>
        </div>
      </div>
    </details>
  );
}
