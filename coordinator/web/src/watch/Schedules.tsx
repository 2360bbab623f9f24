import { goTo } from '../address';
import { ApiError } from '../api/client';
import type { Scheduled } from '../api/generated';
import { startRun } from '../api/runs';
import { moment } from '../text/numbers';
import { t } from '../text/translate';
import { Failure } from '../ui/Message';
import { attempt } from '../ui/notices';
import { RunState } from './Runs';

const rebuild = (recipe: string) =>
  attempt(async () => goTo('watch', { run: (await startRun('rebuild-recipe', { recipe })).id }));

export function Schedules({ schedules }: { schedules: Scheduled[] }) {
  return (
    <ul class="items">
      {schedules.map(({ recipe, schedule, time_zone, next, run, error }) => (
        <li key={recipe}>
          <div class="row">
            <b>{recipe}</b>
            <span class="dim grow">{schedule ? <code>{schedule}</code> : t('byHand')}</span>
            {run && (
              <span>
                #{run.id} <RunState run={run} />
              </span>
            )}
            <button class="small" onClick={() => rebuild(recipe)}>
              {t('rebuildNow')}
            </button>
          </div>
          {next && (
            <p class="dim">
              {Date.parse(next) > Date.now()
                ? t('nextRun', { time: moment(next, time_zone) })
                : t('overdue')}
            </p>
          )}
          {error && <Failure error={new ApiError('recipe', error)} />}
        </li>
      ))}
    </ul>
  );
}
