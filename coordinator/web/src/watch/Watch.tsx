import type { ComponentChildren } from 'preact';

import { runId, tab } from '../address';
import { listReleases, listSchedules, showStatus } from '../api/cluster';
import { listRuns } from '../api/runs';
import { useAnswer, type Answer } from '../api/useAnswer';
import { t, type Word } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Releases } from './Releases';
import { Report } from './Report';
import { RunPage } from './RunPage';
import { Runs } from './Runs';
import { Schedules } from './Schedules';
import { Workers } from './Workers';

export function Watch() {
  return tab.value === 'report' && runId.value ? <Report run={runId.value} /> : <Overview />;
}

function Overview() {
  const runs = useAnswer([], listRuns, { every: 1000 });
  const status = useAnswer([], showStatus, { every: 1000 });
  const schedules = useAnswer([], listSchedules, { every: 2000 });
  const releases = useAnswer([], listReleases, { every: 2000 });
  const chosen = runs.data?.find(({ id }) => id === runId.value);
  return (
    <main class="watch">
      <div class="panels">
        {chosen && <RunPage key={chosen.id} run={chosen} />}
        <Panel title="runs" answer={runs} empty="noRuns">
          {(all) => <Runs runs={all} />}
        </Panel>
        <Panel title="releases" answer={releases} empty="noReleases">
          {(all) => <Releases releases={all} />}
        </Panel>
      </div>
      <div class="panels">
        <Panel title="workers" answer={status} empty="noWorkers">
          {(now) => <Workers status={now} />}
        </Panel>
        <Panel title="schedules" answer={schedules} empty="noSchedules">
          {(all) => <Schedules schedules={all} releases={releases.data} />}
        </Panel>
      </div>
    </main>
  );
}

function Panel<T>(props: {
  title: Word;
  empty: Word;
  answer: Answer<T>;
  children: (data: T) => ComponentChildren;
}) {
  return (
    <section class="card" aria-label={t(props.title)}>
      <h2>{t(props.title)}</h2>
      <Awaited answer={props.answer}>
        {(data) =>
          Array.isArray(data) && data.length === 0 ? (
            <p class="empty">{t(props.empty)}</p>
          ) : (
            props.children(data)
          )
        }
      </Awaited>
    </section>
  );
}
