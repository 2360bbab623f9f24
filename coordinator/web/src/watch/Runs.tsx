import { useSignal } from '@preact/signals';

import { steerRun, type Run } from '../api/cluster';
import { count, duration, moment } from '../text/numbers';
import { t, translated } from '../text/translate';
import { attempt } from '../ui/notices';

const RECENT = 6;
const TONES = { queued: '', running: 'busy', done: 'good', failed: 'bad', cancelled: '' };

export function Runs({ runs }: { runs: Run[] }) {
  const showsAll = useSignal(false);
  const shown = runs.filter((run, place) => showsAll.value || place < RECENT || !run.finished);
  return (
    <ul class="items">
      {shown.map((run) => (
        <RunItem key={run.id} run={run} />
      ))}
      {shown.length < runs.length && (
        <li>
          <button class="link" onClick={() => (showsAll.value = true)}>
            {t('andMore', { n: count(runs.length - shown.length) })}
          </button>
        </li>
      )}
    </ul>
  );
}

export const RunState = ({ run }: { run: Run }) => (
  <span class={`tag ${TONES[run.state]}`}>{t(run.state)}</span>
);

function RunItem({ run }: { run: Run }) {
  const took =
    ((run.finished ? Date.parse(run.finished) : Date.now()) - Date.parse(run.submitted)) / 1000;
  const verb = run.finished ? run.state === 'failed' && 'retry' : 'cancel';
  return (
    <li>
      <div class="row">
        <b>
          #{run.id} {translated(`run_${run.operation}`).replace('run_', '')}
        </b>
        <RunState run={run} />
        <span class="dim grow">
          {moment(run.submitted)} · {duration(took)}
        </span>
        {verb && (
          <button class="small" onClick={() => attempt(() => steerRun(run, verb))}>
            {t(verb)}
          </button>
        )}
      </div>
      {run.state === 'running' && run.stage && <Stage {...run.stage} />}
      {run.state === 'failed' && <p class="bad">{run.error?.message}</p>}
      {run.notes[0] && (
        <details>
          <summary class="dim">{t('notes', { n: run.notes.length })}</summary>
          <pre>{run.notes.join('\n')}</pre>
        </details>
      )}
    </li>
  );
}

function Stage({ number, name, unit, done, total, eta_seconds }: NonNullable<Run['stage']>) {
  return (
    <>
      {total ? (
        <progress aria-label={name} max={total} value={done} />
      ) : (
        <progress key="endless" aria-label={name} />
      )}
      <div class="row">
        <span class="grow">{t('stage', { number, name })}</span>
        <span class="dim">
          {count(done)} {total !== null && `/ ${count(total)}`} {unit}
        </span>
        {eta_seconds !== null && <b>{t('eta', { time: duration(eta_seconds) })}</b>}
      </div>
    </>
  );
}
