import type { Schedule } from '../api/cluster';
import { moment } from '../text/numbers';
import { t } from '../text/translate';
import { RunState } from './Runs';

export function Schedules({ schedules }: { schedules: Schedule[] }) {
  return (
    <ul class="items">
      {schedules.map(({ recipe, schedule, time_zone, next, run, error }) => (
        <li key={recipe}>
          <div class="row">
            <b>{recipe}</b>
            {schedule && <code>{schedule}</code>}
            <span class="dim grow">{schedule ? time_zone : t('byHand')}</span>
            {run && (
              <span>
                #{run.id} <RunState run={run} />
              </span>
            )}
          </div>
          {next && <p class="dim">{t('nextRun', { time: moment(next) })}</p>}
          {error && <p class="bad">{error}</p>}
        </li>
      ))}
    </ul>
  );
}
