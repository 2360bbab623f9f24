import { useSignal } from '@preact/signals';
import type { Color } from 'chessops/types';
import { useMemo } from 'preact/hooks';

import { budget, origin, side } from '../address';
import { almanac, downloadAlmanac, MAX_BUDGET } from '../api/almanac';
import { download, kindOf } from '../api/client';
import type { AlmanacReport } from '../api/generated';
import { offer, storedGames } from '../api/offer';
import { useAnswer, type Answer } from '../api/useAnswer';
import { LineButton } from '../board/LineButton';
import { Workspace } from '../board/Workspace';
import { cursor, line, orientation } from '../chess/game';
import { describe } from '../chess/tree';
import { Filters } from '../explore/Filters';
import { NoGames } from '../explore/NoGames';
import type { Draft } from '../repertoire/draft';
import { outlineOf } from '../repertoire/repertoire';
import { SaveDialog } from '../repertoire/SaveDialog';
import { OpenMoveNote } from '../repertoire/Way';
import { language } from '../settings';
import { count, points } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Choices } from '../ui/Choices';
import { attempt } from '../ui/notices';
import { Curve } from './Curve';
import { arrowsOf, Instructions } from './Instructions';
import { almanacRequest, repertoireOf, useAlmanac } from './useAlmanac';

/** The slider's end. Larger budgets are typed. */
const SLIDER = 100;

export function Prepare() {
  const [asked, found] = [almanacRequest(), useAlmanac()];
  const fresh = found.stale ? undefined : found.data;
  // With the smoothing settled, looking for traps costs only the searches.
  const settings = fresh && { smoothing: fresh.smoothing.k, toward: [fresh.smoothing.toward] };
  const toVet = fresh?.instructions[0] && offer.value?.admin && offer.value.workers > 0;
  const vetted = useAnswer(
    [asked, settings],
    toVet
      ? (signal) => almanac({ ...asked, settings, no_held_out: true, vet: {} }, signal)
      : undefined,
    { delay: 300 },
  );
  const checked = vetted.stale ? undefined : vetted.data?.instructions;
  const instructions = (found.data?.instructions ?? []).map((one) => ({
    ...one,
    vet: checked?.find(({ fen, uci }) => fen === one.fen && uci === one.uci)?.vet ?? null,
  }));
  const repertoire = useMemo(() => repertoireOf(found.data), [found.data, language.value]);
  const outline = outlineOf(repertoire);
  const draft = useSignal<Draft | undefined>(undefined);
  const save = () =>
    attempt(async () => {
      const { pgn } = await downloadAlmanac({ ...asked, vet: checked && {} });
      download(`almanac-${side.value}-${budget.value}.pgn`, new Blob([pgn]));
    });

  return (
    <Workspace
      arrows={arrowsOf(instructions, outline)}
      footer={<OpenMoveNote outline={outline} node={cursor.value} />}
    >
      <section class="card">
        <header>
          <Choices<Color>
            label={t('side')}
            all={['white', 'black']}
            chosen={[side.value]}
            name={(color) => t(color)}
            onChoose={(color) => (side.value = orientation.value = color)}
          />
          <Origin />
        </header>
        <Budget />
        {storedGames.value === 0 ? (
          <NoGames />
        ) : kindOf(found.error) === 'not_found' ? (
          <p class="empty">{t('nothingToPrepare')}</p>
        ) : (
          <Awaited answer={found}>{(data) => <Worth almanac={data} />}</Awaited>
        )}
        <Filters />
      </section>
      {instructions[0] && (
        <section class="card" aria-busy={found.stale}>
          <header>
            <h2>{t('whatToPlay')}</h2>
            <span class="dim grow beside">{fresh && trapNews(vetted)}</span>
            <button
              class="primary"
              disabled={found.stale}
              onClick={() => (draft.value = [repertoire])}
            >
              {t('keepThese')}
            </button>
            <button onClick={save}>{t('downloadPgn')}</button>
          </header>
          <Instructions all={instructions} outline={outline} />
        </section>
      )}
      {found.data && instructions[0] && (
        <section class="card">
          <Curve almanac={found.data} />
        </section>
      )}
      {draft.value && <SaveDialog draft={draft.value} onClose={() => (draft.value = undefined)} />}
    </Workspace>
  );
}

function trapNews({ data, stale, error }: Answer<AlmanacReport>): string {
  if (!offer.value?.admin) return t('vetNeedsAdmin');
  if (error || !offer.value.workers) return t('notVetted');
  if (stale || !data) return t('vetting');
  return t('traps', { n: data.instructions.filter((one) => one.vet?.trap).length });
}

/** What the moves are worth, in words. */
function Worth({ almanac }: { almanac: AlmanacReport }) {
  const { held_out: unseen, instructions, games } = almanac;
  const budget = almanac.budget ?? 0;
  const [n, figures] = [
    instructions.length,
    unseen && { low: points(unseen.low), high: points(unseen.high) },
  ];
  // A gain whose interval would be shown as starting from zero is not proven.
  const isProven = unseen && unseen.low >= 0.0005;
  return (
    <div class="stack">
      {n > 0 && (
        <p class={`sentence ${isProven ? 'good' : 'warn'}`}>
          {isProven
            ? t('proven', { gain: count(100 * unseen.gain, 1), ...figures })
            : figures
              ? t('unproven', figures)
              : t('unjudged')}
        </p>
      )}
      <p class={n < budget ? 'warn' : 'dim'}>
        {t(
          budget === 0
            ? 'noInstructions'
            : n === budget
              ? 'fromGames'
              : n
                ? 'fewMoves'
                : 'noMovesFound',
          {
            n,
            budget,
            games: count(games),
          },
        )}
      </p>
    </div>
  );
}

function Origin() {
  const [from, here] = [origin.value, line.value];
  return (
    <>
      <span class="row tight grow origin">
        <span class="dim">{t('startsFrom')}</span>
        <LineButton shown={{ line: from, text: describe(from) }} />
      </span>
      {(from.moves !== here.moves || from.fen !== here.fen) && (
        <button onClick={() => (origin.value = here)}>{t('fromHere')}</button>
      )}
      {(from.moves || from.fen) && (
        <button onClick={() => (origin.value = { moves: '' })}>{t('fromStart')}</button>
      )}
    </>
  );
}

function Budget() {
  const take = ({ currentTarget: field }: { currentTarget: HTMLInputElement }) => {
    if (field.value && field.validity.valid) budget.value = field.valueAsNumber;
  };
  return (
    <div class="budget">
      <label for="budget">{t('budget')}</label>
      <input
        class="grow"
        type="range"
        aria-label={t('budgetSlider')}
        max={SLIDER}
        value={budget.value}
        onInput={take}
      />
      <input
        id="budget"
        type="number"
        min={0}
        max={MAX_BUDGET}
        value={budget.value}
        onInput={take}
      />
    </div>
  );
}
