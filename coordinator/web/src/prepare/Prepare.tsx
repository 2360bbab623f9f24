import { useSignal } from '@preact/signals';
import type { Color } from 'chessops/types';

import { budget, filter, origin, side } from '../address';
import { almanac, type Almanac, type AlmanacRequest } from '../api/almanac';
import { ApiError, download } from '../api/client';
import { useAnswer } from '../api/useAnswer';
import { Notation } from '../board/Notation';
import { Workspace } from '../board/Workspace';
import { line, orientation } from '../chess/game';
import { Filters } from '../explore/Filters';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Choices } from '../ui/Choices';
import { attempt } from '../ui/notices';
import { Curve } from './Curve';
import { arrowsOf, Instructions } from './Instructions';

/** The budgets that the curve can be drawn up to. */
const RANGES = [30, 100, 300, 1000];

export function Prepare() {
  const chosen = useSignal(0);
  const range = RANGES.find((most) => most >= Math.max(budget.value, chosen.value)) ?? 0;
  const scope = { side: side.value, line: origin.value, filter: filter.value };
  const whole = useAnswer([scope, range], (signal) => almanac({ ...scope, budget: range }, signal));

  // The curve settles the smoothing, so that dragging the budget costs only a solve.
  const smoothing = whole.stale ? undefined : whole.data?.smoothing;
  const settings = smoothing && { smoothing: smoothing.k, toward: [smoothing.toward] };
  const asked: AlmanacRequest = { ...scope, budget: budget.value, settings, no_held_out: true };
  const plain = useAnswer([asked], settings && ((signal) => almanac(asked, signal)), { delay: 80 });
  const toVet = settings && !plain.stale && plain.data?.instructions[0];
  const vetted = useAnswer(
    [asked],
    toVet ? (signal) => almanac({ ...asked, vet: {} }, signal) : undefined,
    { delay: 300 },
  );
  const isVetted = !vetted.stale && vetted.data;
  const best = isVetted ? vetted : plain;

  const save = () =>
    attempt(async () => {
      const { pgn } = await almanac({
        ...scope,
        budget: budget.value,
        vet: isVetted ? {} : undefined,
      });
      download(`almanac-${side.value}-${budget.value}.pgn`, new Blob([pgn]));
    });
  const setRange = (most: number) => {
    chosen.value = most;
    budget.value = Math.min(budget.value, most);
  };
  const hasNoGames = whole.error instanceof ApiError && whole.error.kind === 'not_found';

  return (
    <Workspace arrows={arrowsOf(best.data?.instructions ?? [])}>
      <section class="card">
        <header>
          <Choices<Color>
            label={t('side')}
            all={['white', 'black']}
            chosen={[side.value]}
            name={(color) => t(color)}
            onChoose={(color) => (side.value = orientation.value = color)}
          />
          <span class="grow" />
          <Origin />
        </header>
        <Filters />
        {hasNoGames ? (
          <p class="empty">{t('nothingToPrepare')}</p>
        ) : (
          <Awaited answer={whole}>{(data) => <Curve almanac={data} />}</Awaited>
        )}
        <Budget range={range} onRange={setRange} onDrag={() => (chosen.value = range)} />
      </section>
      <section class="card">
        <header>
          <h2>{t('instructions')}</h2>
          <span class="dim grow" title={vetted.error?.message}>
            {toVet && (isVetted ? trapsIn(isVetted) : t(vetted.error ? 'notVetted' : 'vetting'))}
          </span>
          <button disabled={!best.data} onClick={save}>
            {t('downloadPgn')}
          </button>
        </header>
        {settings && <Awaited answer={best}>{(data) => <Instructions almanac={data} />}</Awaited>}
      </section>
      <section class="card">
        <Notation />
      </section>
    </Workspace>
  );
}

const trapsIn = ({ instructions }: Almanac) =>
  t('traps', { n: instructions.filter((one) => one.vet?.trap).length });

function Origin() {
  const [from, here] = [origin.value, line.value];
  return (
    <>
      {(from.moves !== here.moves || from.fen !== here.fen) && (
        <button onClick={() => (origin.value = here)}>{t('fromHere')}</button>
      )}
      {(from.moves || from.fen) && (
        <button onClick={() => (origin.value = { moves: '' })}>{t('fromStart')}</button>
      )}
    </>
  );
}

function Budget(props: { range: number; onRange: (most: number) => void; onDrag: () => void }) {
  return (
    <div class="budget">
      <label for="budget">{t('budget')}</label>
      <input
        id="budget"
        class="grow"
        type="range"
        max={props.range}
        value={budget.value}
        onInput={(event) => {
          const dragged = event.currentTarget.valueAsNumber;
          props.onDrag();
          budget.value = dragged;
        }}
      />
      <b>{count(budget.value)}</b>
      <select
        aria-label={t('budgetRange')}
        value={props.range}
        onChange={(event) => props.onRange(Number(event.currentTarget.value))}
      >
        {RANGES.map((most) => (
          <option key={most} value={most}>
            {t('upTo', { n: count(most) })}
          </option>
        ))}
      </select>
    </div>
  );
}
