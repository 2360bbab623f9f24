// The player's own games against their repertoire.
import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';

import { runId } from '../address';
import { download } from '../api/client';
import type { ReviewReport, ReviewedGame, Weakness } from '../api/generated';
import { listRuns, runOutput } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import type { Arrow } from '../board/Board';
import { Workspace } from '../board/Workspace';
import { cursor, orientation, showLine } from '../chess/game';
import { epdOf, lineTo, numberOf, pathTo, play, rootAt, wordsOf, type Node } from '../chess/tree';
import { costOf } from '../text/loss';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { tell } from '../ui/notices';
import { PAGE, Pager } from '../ui/Pager';
import { RunItem } from '../watch/Runs';
import { grade } from './cards';
import { ReviewForm } from './ReviewForm';
import type { Source } from './source';

/** Lapses, and gaps, that are listed. */
const COSTLIEST = 10;

export function Review({ source, children }: { source: Source; children: ComponentChildren }) {
  const id = runId.value;
  const run = useAnswer([], id ? listRuns : undefined, { every: 1000 }).data?.find(
    (one) => one.id === id,
  );
  const isDone = run?.state === 'done' && run.operation === 'review';
  const found = useAnswer(
    [id],
    isDone ? (signal) => runOutput<ReviewReport>(id, signal) : undefined,
  );
  return (
    <Workspace arrows={found.data ? arrowsOf(found.data) : []}>
      {children}
      {run && !isDone && (
        <ul class="card items">
          <RunItem run={run} />
        </ul>
      )}
      {isDone && <Awaited answer={found}>{(review) => <Findings review={review} />}</Awaited>}
      <ReviewForm source={source} />
    </Workspace>
  );
}

/** In green the move that was due, and in red what was played. */
function arrowsOf({ lapses, gaps }: ReviewReport): Arrow[] {
  const { fen } = cursor.value;
  const here = [...lapses, ...gaps].find((one) => epdOf(one.fen) === epdOf(fen));
  const arrow = (san: string): Arrow => ({
    uci: play(rootAt(fen), san).uci,
    brush: san === here?.due ? 'green' : 'red',
  });
  return [...new Set([here?.played.map(({ san }) => san) ?? [], here?.due ?? []].flat())].map(
    arrow,
  );
}

const nodesOf = ({ moves }: ReviewedGame) =>
  pathTo(wordsOf(moves.moves).reduce(play, rootAt(moves.fen)));

/** Shows the game where the player had to move, at or just after its leaving the repertoire. */
function showGame(game: ReviewedGame): void {
  orientation.value = game.color === 'black' ? 'black' : 'white';
  showLine(
    game.moves,
    game.left_at_ply ? game.left_at_ply - Number(game.left_by === 'player') : undefined,
  );
}

function Findings({ review }: { review: ReviewReport }) {
  const { games, lapses, gaps } = review;
  const offset = useSignal(0);
  const gameOf = ({ numbers }: Weakness) => games.find(({ number }) => number === numbers[0]);
  const drill = () => {
    for (const lapse of lapses) {
      const game = gameOf(lapse);
      const node: Node | undefined = game && nodesOf(game)[(game.left_at_ply ?? 0) - 1];
      if (node && lapse.due) grade(node.fen, [play(node, lapse.due).uci], lineTo(node), true);
    }
    tell(t('lapsesQueued', { n: lapses.length }));
  };
  const table = (title: 'lapses' | 'unprepared', all: Weakness[]) =>
    all[0] && (
      <table class="list">
        <caption>{t(title)}</caption>
        <tbody>
          {all.slice(0, COSTLIEST).map((one) => (
            <tr key={one.fen} aria-current={epdOf(one.fen) === epdOf(cursor.value.fen)}>
              <td class="wide">
                <button class="line" onClick={() => [gameOf(one) ?? []].flat().forEach(showGame)}>
                  {one.line || t('start')}
                  <small>
                    {t(title === 'lapses' ? 'playedInstead' : 'playedThere', {
                      played: one.played.map(({ san }) => san).join(', ') || '–',
                      due: one.due ?? '–',
                    })}
                  </small>
                </button>
              </td>
              <td class="number dim">{t('gameCount', { n: count(one.games) })}</td>
              <td class="number">{costOf(one.cost_cp / one.games)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    );
  const by = (who: string) => count(games.filter(({ left_by }) => left_by === who).length);
  const skipped = Object.values(review.skipped).reduce((sum, n) => sum + n, 0);
  return (
    <section class="card" aria-label={t('review')}>
      <header>
        <p class="sentence">
          {t('reviewed', {
            player: review.player,
            n: count(games.length),
            own: by('player'),
            theirs: by('opponent'),
          })}{' '}
          {skipped > 0 && <small>{t('skippedGames', { n: count(skipped) })}</small>}
        </p>
        {lapses[0] && (
          <button class="primary" onClick={drill}>
            {t('drillLapses')}
          </button>
        )}
        <button onClick={() => download('review.pgn', new Blob([review.pgn]))}>
          {t('downloadPgn')}
        </button>
      </header>
      {table('lapses', lapses)}
      {table('unprepared', gaps)}
      <table class="list">
        <caption>{t('games')}</caption>
        <tbody>
          {games.slice(offset.value, offset.value + PAGE).map((game) => (
            <tr key={game.number}>
              <td>
                <button class="line" onClick={() => showGame(game)}>
                  {game.white} – {game.black} {game.result}
                  <small>{departureOf(game)}</small>
                </button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager offset={offset.value} total={games.length} onMove={(to) => (offset.value = to)} />
    </section>
  );
}

function departureOf(game: ReviewedGame): string {
  const node = game.left_at_ply && nodesOf(game)[game.left_at_ply];
  if (!node) return t('stayedIn');
  const move = `${numberOf(node)} ${node.san}`;
  return game.left_by === 'player'
    ? t('youLeft', { move, due: game.due ?? '–', cost: costOf(game.loss_cp ?? 0) })
    : t('theyLeft', { move });
}
