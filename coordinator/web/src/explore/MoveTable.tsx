// Each move with what the games, the almanac, the engine and the book say of it.
import { useSignal } from '@preact/signals';
import type { Color } from 'chessops/types';

import { filter } from '../address';
import { almanac } from '../api/almanac';
import { gamesOf, type Results } from '../api/explorer';
import type { Explored, MoveAnswer, Probe } from '../api/generated';
import { useAnswer, type Answer } from '../api/useAnswer';
import { line } from '../chess/game';
import { book } from '../edit/book';
import { count, percent } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { EngineScore, MoveRow } from './MoveRow';
import { Predictions } from './Predictions';

const SHOWN = 12;
/** Few enough for the almanac to keep up with the user's moves. */
const POSITIONS = 3000;

const shareOf = (share: number) => (share < 0.005 ? `<${percent(0.01)}` : percent(share));

export function MoveTable({ explored, probe }: { explored: Answer<Explored>; probe?: Probe }) {
  const showsAll = useSignal(false);
  const asked = {
    line: line.value,
    filter: filter.value,
    no_held_out: true,
    settings: { max_positions: POSITIONS },
  };
  const hasMoves = !explored.stale && explored.data?.moves[0];
  const backedUp = useAnswer([asked], hasMoves ? (signal) => almanac(asked, signal) : undefined, {
    delay: 150,
  });
  const scores = new Map(backedUp.stale ? [] : backedUp.data?.moves.map((m) => [m.san, m.score]));
  const isWorking = backedUp.stale && !explored.stale;
  const top = Math.max(...scores.values());

  const row = (data: Explored, san: string, played?: MoveAnswer) => {
    const score = scores.get(san);
    return (
      <MoveRow key={san} san={san} probe={probe} isStale={explored.stale}>
        <td class="number share dim">{played && shareOf(gamesOf(played) / gamesOf(data))}</td>
        <td class="number">{played && count(gamesOf(played))}</td>
        <td class="wide">{played && <ResultBar results={played} />}</td>
        <td class={`number outlook ${score === top ? 'good' : ''}`}>
          {score !== undefined ? (
            percent(score, 1)
          ) : isWorking && played ? (
            <span class="awaiting" role="img" aria-label={t('working')} />
          ) : (
            !explored.stale && <span class="dim">–</span>
          )}
        </td>
        <EngineScore explored={data} san={san} />
      </MoveRow>
    );
  };

  const table = (data: Explored) => {
    if (!data.moves[0])
      return <Predictions explored={data} probe={probe} isStale={explored.stale} />;
    const own = explored.stale ? [] : (probe?.moves ?? []).filter((move) => move.id !== null);
    const isOwn = (san: string) => own.some((move) => move.san === san);
    const shown = data.moves.filter(
      (move, rank) => showsAll.value || rank < SHOWN || isOwn(move.san),
    );
    const unplayed = own.filter(({ san }) => data.moves.every((move) => move.san !== san));
    return (
      <>
        <table class="moves" aria-label={t('playedMoves')}>
          <Heading />
          <tbody>
            {shown.map((move) => row(data, move.san, move))}
            {unplayed.map((move) => row(data, move.san))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Σ</th>
              <td class="share" />
              <td class="number">{count(gamesOf(data))}</td>
              <td>
                <ResultBar results={data} />
              </td>
              <td class="number" colSpan={3}>
                {shown.length < data.moves.length && (
                  <button class="link" onClick={() => (showsAll.value = true)}>
                    {t('moreMoves', { n: data.moves.length - shown.length })}
                  </button>
                )}
              </td>
            </tr>
          </tfoot>
        </table>
        <Key side={data.fen.includes(' w ') ? 'white' : 'black'} />
      </>
    );
  };
  return <Awaited answer={explored}>{table}</Awaited>;
}

function Key({ side }: { side: Color }) {
  return (
    <dl class="glossary">
      <dt>{t('results')}</dt>
      <dd>{t('resultsMeans')}</dd>
      <dt>{t('outlook')}</dt>
      <dd>{t(`outlookMeans_${side}`)}</dd>
      <dt>{t('engine')}</dt>
      <dd>{t('engineMeans')}</dd>
    </dl>
  );
}

function Heading() {
  return (
    <thead>
      <tr>
        <th>{t('move')}</th>
        <td class="share" />
        <th class="number">{t('games')}</th>
        <th>{t('results')}</th>
        <th class="number">{t('outlook')}</th>
        <th class="number">{t('engine')}</th>
        {book.value && <th class="marks">{t('book')}</th>}
      </tr>
    </thead>
  );
}

function ResultBar({ results }: { results: Results }) {
  const parts = (['white', 'draws', 'black'] as const).map((name) => ({
    name,
    share: results[name] / gamesOf(results),
  }));
  return (
    <div
      class="results"
      role="img"
      aria-label={parts.map(({ share }) => percent(share)).join(' / ')}
    >
      {parts.map(({ name, share }) => (
        <span key={name} class={name} style={{ width: `${100 * share}%` }}>
          {share >= 0.2 && (
            <span>
              {Math.round(100 * share)}
              <small>%</small>
            </span>
          )}
        </span>
      ))}
    </div>
  );
}
