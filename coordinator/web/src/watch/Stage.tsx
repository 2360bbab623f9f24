import type { ProgressStage } from '../api/generated';
import { count, percent, roughly } from '../text/numbers';
import { t, translated } from '../text/translate';
import { worded } from '../text/wording';
import { advance, type Bar } from './progress';

/** By run, so that a run's bar is the same wherever it is shown. */
const bars = new Map<number, Bar>();

/** Counts in these say nothing to a user, and the share says it all. */
const BULK = ['nodes', 'bytes'];

export function Stage(props: { run: number; stage: ProgressStage; isMoving: boolean }) {
  const { run, stage, isMoving } = props;
  const { number, done, total, unit, eta_seconds } = stage;
  const name = worded(stage.name) ?? t('working');
  const bar = advance(bars.get(run), stage);
  bars.set(run, bar);
  const counted = [done, total].flatMap((n) => (n === null ? [] : count(n))).join(' / ');
  return (
    <>
      {total ? (
        <progress aria-label={name} value={bar.share} />
      ) : (
        isMoving && <progress key="endless" aria-label={name} />
      )}
      <div class="row">
        <span class="grow">{t('stage', { number, name })}</span>
        <span class="dim">
          {total && BULK.includes(unit)
            ? percent(bar.share)
            : `${counted} ${translated(`unit_${unit}`, unit)}`}
        </span>
        {isMoving && eta_seconds !== null && <b>{t('eta', { time: roughly(eta_seconds) })}</b>}
      </div>
    </>
  );
}
