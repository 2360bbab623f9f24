// Each move with what the games, the almanac, the engine and the book say of it.
import { useSignal } from '@preact/signals';

import { filter } from '../address';
import { almanac } from '../api/almanac';
import { gamesOf, type Results } from '../api/explorer';
import type { Explored, MoveAnswer, Probe } from '../api/generated';
import { useAnswer, type Answer } from '../api/useAnswer';
import { cursor, hovered, line, playMoves } from '../chess/game';
import { book } from '../edit/book';
import { BookMarks } from '../edit/BookMarks';
import { count, evaluation, percent } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { NoGames } from './NoGames';

const SHOWN = 12;
/** Few enough for the almanac to keep up with the user's moves. */
const POSITIONS = 3000;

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
  const top = Math.max(...scores.values());

  const row = (data: Explored, san: string, played?: MoveAnswer) => {
    const own = probe?.moves.find((move) => move.san === san);
    const [score, engine] = [scores.get(san), data.scores[san]];
    const point = () => (hovered.value = own?.uci ?? played?.uci ?? '');
    const leave = () => (hovered.value = '');
    const rating = played?.averageRating && t('averageRating', { rating: played.averageRating });
    return (
      <tr
        key={san}
        title={[played?.opening?.name, rating].filter(Boolean).join('\n')}
        onClick={() => explored.stale || playMoves([san])}
        onMouseEnter={point}
        onMouseLeave={leave}
      >
        <th scope="row">
          <button class="line" onFocus={point} onBlur={leave}>
            {san}
          </button>
        </th>
        <td class="number share dim">{played && percent(gamesOf(played) / gamesOf(data))}</td>
        <td class="number">{played && count(gamesOf(played))}</td>
        <td class="wide">{played && <ResultBar results={played} />}</td>
        <td class={`number ${score === top ? 'good' : ''}`}>
          {score !== undefined && percent(score, 1)}
        </td>
        <td class="number" title={engine && t('depth', { depth: engine.depth })}>
          {engine && evaluation(engine, data.fen.includes(' w ') ? 'white' : 'black')}
        </td>
        {book.value && <td class="marks">{own && <BookMarks move={own} />}</td>}
      </tr>
    );
  };

  const table = (data: Explored) => {
    const own = explored.stale ? [] : (probe?.moves ?? []).filter((move) => move.id !== null);
    const isOwn = (san: string) => own.some((move) => move.san === san);
    const shown = data.moves.filter(
      (move, rank) => showsAll.value || rank < SHOWN || isOwn(move.san),
    );
    const unplayed = own.filter(({ san }) => data.moves.every((move) => move.san !== san));
    return (
      <>
        {shown.length + unplayed.length > 0 && (
          <table class="moves" aria-label={t('playedMoves')}>
            <Heading />
            <tbody>
              {shown.map((move) => row(data, move.san, move))}
              {unplayed.map((move) => row(data, move.san))}
            </tbody>
            {gamesOf(data) > 0 && (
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
            )}
          </table>
        )}
        {data.stored_games === 0 ? (
          <NoGames />
        ) : (
          data.moves.length === 0 && <p class="empty">{t(whyEmpty(data))}</p>
        )}
      </>
    );
  };
  return <Awaited answer={explored}>{table}</Awaited>;
}

function whyEmpty({ status }: Explored) {
  if (cursor.value.position.isEnd()) return 'gameOver';
  return status === 'past_ply_limit' ? 'tooDeep' : 'noGamesHere';
}

function Heading() {
  return (
    <thead>
      <tr>
        <th>{t('move')}</th>
        <td class="share" />
        <th class="number">{t('games')}</th>
        <th>{t('results')}</th>
        <th class="number" title={t('almanacHint')}>
          {t('almanac')}
        </th>
        <th class="number" title={t('engineHint')}>
          {t('engine')}
        </th>
        {book.value && (
          <th class="marks" title={book.value.name}>
            {t('book')}
          </th>
        )}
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
          {share >= 0.2 && percent(share)}
        </span>
      ))}
    </div>
  );
}
