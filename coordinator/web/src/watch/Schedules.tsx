import { goTo, view } from '../address';
import { ApiError } from '../api/client';
import type { ReleasesListed, Scheduled } from '../api/generated';
import { startRun } from '../api/runs';
import { moment } from '../text/numbers';
import { t } from '../text/translate';
import { Action } from '../ui/Action';
import { Failure } from '../ui/Message';
import { tell } from '../ui/notices';
import { RunState } from './Runs';

async function rebuild(recipe: string): Promise<void> {
  const { id } = await startRun('rebuild-recipe', { recipe });
  if (view.peek() === 'watch') goTo('watch', { run: id });
  else tell(t('runStarted', { id }));
}

export function Schedules({
  schedules,
  releases,
}: {
  schedules: Scheduled[];
  releases?: ReleasesListed[];
}) {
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
            <Action id={`rebuild recipe ${recipe}`} class="small" work={() => rebuild(recipe)}>
              {t('rebuildNow')}
            </Action>
          </div>
          {next && (
            <p class="dim">
              {Date.parse(next) > Date.now()
                ? t('nextRun', { time: moment(next, time_zone) })
                : t('overdue')}
            </p>
          )}
          {releases?.some((one) => one.recipe === recipe && one.pinned) && (
            <p class="warn">{t('frozen')}</p>
          )}
          {error && <Failure error={new ApiError('recipe', error)} />}
        </li>
      ))}
    </ul>
  );
}
