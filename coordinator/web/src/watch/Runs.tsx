import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';

import { addressOf, runId } from '../address';
import { ApiError, offline } from '../api/client';
import type { Message, Run } from '../api/generated';
import { hasCode } from '../api/messages';
import { offer } from '../api/offer';
import { steerRun, type ListedRun } from '../api/runs';
import { books, discardUnbuilt, titleOf } from '../edit/book';
import { count, duration, moment } from '../text/numbers';
import { t, translated } from '../text/translate';
import { worded } from '../text/wording';
import { Action } from '../ui/Action';
import { Confirm } from '../ui/Confirm';
import { Failure } from '../ui/Message';
import { attempt } from '../ui/notices';
import { isUnderWay, once } from '../ui/once';
import { Stage } from './Stage';

const RECENT = 6;
const TONES = { queued: '', running: 'busy', done: 'good', failed: 'bad', cancelled: '' };

export function Runs({ runs }: { runs: ListedRun[] }) {
  const showsAll = useSignal(false);
  const shown = runs.filter((run, place) => showsAll.value || place < RECENT || !run.finished);
  return (
    <ul class="items">
      {shown.map((run) => (
        <RunItem key={run.id} run={run} brief={run.id === runId.value} />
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

const isWait = (note: Message | null) =>
  hasCode(note, 'waiting-for-device', 'waiting-for-engine', 'store-games-busy');

/** What a run that is not queued is waiting for, if anything. */
function waitOf(run: Run & { last_note?: Message | null }): string | undefined {
  if (run.state !== 'running') return undefined;
  if (offline.value) return t('stateUnknown');
  if (offer.value?.workers === 0) return t('noWorkers');
  const note = run.last_note ?? '';
  return isWait(note) && !run.stage?.done ? (worded(note) ?? '') : undefined;
}

export const RunState = ({ run }: { run: Run }) =>
  waitOf(run) === undefined ? (
    <span class={`tag ${TONES[run.state]}`}>{t(run.state)}</span>
  ) : (
    <span class="tag warn">{t(offline.value ? 'unknown' : 'isWaiting')}</span>
  );

function subjectOf({ book, recipe, side, limit, device, names }: ListedRun['about']): string {
  const open = books.value?.find(({ id }) => id === book);
  const size =
    limit &&
    ('entries' in limit
      ? t('entryCount', { n: count(limit.entries) })
      : `${count(limit.bytes[1])} ${t('bytes')}`);
  return [open && titleOf(open), recipe, ...names, side && t(side), size, device]
    .filter(Boolean)
    .join(' · ');
}

/** A new book's build leaves no empty book behind. */
async function cancel({ id, operation, about }: ListedRun): Promise<void> {
  await steerRun(id, 'cancel');
  if (operation === 'books-build' && about.book) await discardUnbuilt(about.book);
}

/** A `brief` one leaves out how the run goes, as that is shown elsewhere. */
export function RunItem(props: { run: ListedRun; brief?: boolean; children?: ComponentChildren }) {
  const { run, brief, children } = props;
  const confirming = useSignal(false);
  const took =
    ((run.finished ? Date.parse(run.finished) : Date.now()) - Date.parse(run.submitted)) / 1000;

  return (
    <li>
      <div class="row tight">
        <div class="row grow">
          <a href={addressOf('watch', { run: run.id })}>
            <b>
              #{run.id} {translated(`run_${run.operation}`, run.operation)}
            </b>{' '}
            {subjectOf(run.about)}
          </a>
          <RunState run={run} />
          <span class="dim">
            {moment(run.submitted)} ·{' '}
            {t(run.finished ? 'took' : 'goneOn', { time: duration(took) })}
          </span>
        </div>
        {run.state === 'failed' && (
          <Action id={`retry ${run.id}`} class="small" work={() => steerRun(run.id, 'retry')}>
            {t('retry')}
          </Action>
        )}
        {!run.finished && (
          <button
            class="small"
            disabled={isUnderWay(`cancel ${run.id}`)}
            onClick={() => (confirming.value = true)}
          >
            {t('cancel')}
          </button>
        )}
      </div>
      {!brief && <Course run={run} />}
      {children}
      {confirming.value && (
        <Confirm
          title={t('cancelRun')}
          text={t('cancelRunWarning', { id: run.id })}
          keep={t('keepRun')}
          onConfirm={() => attempt(() => once(`cancel ${run.id}`, () => cancel(run)))}
          onClose={() => (confirming.value = false)}
        />
      )}
    </li>
  );
}

function Course({ run }: { run: ListedRun }) {
  const wait = waitOf(run);
  return (
    <>
      {wait && <p class="warn">{wait}</p>}
      {run.state === 'running' && run.stage && (
        <Stage run={run.id} stage={run.stage} isMoving={wait === undefined} />
      )}
      {run.state === 'running' && wait === undefined && run.last_note && !isWait(run.last_note) && (
        <p class="dim">{worded(run.last_note)}</p>
      )}
      {run.state === 'failed' && run.error && (
        <Failure error={new ApiError(run.error.kind, run.error.message)} />
      )}
    </>
  );
}
