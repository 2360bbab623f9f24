// The positions in which a player's games went wrong, the costliest first.
import { useSignal } from '@preact/signals';

import type { ReviewedGame, Weakness } from '../api/generated';
import { cursor } from '../chess/game';
import { endOf, epdOf, play } from '../chess/tree';
import { outlineOf, questionAt, withMoves, type Repertoire } from '../repertoire/repertoire';
import { shelve } from '../repertoire/shelf';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { showGame } from './Games';

const SHOWN = 6;

interface Props {
  kind: 'lapses' | 'unprepared' | 'ownChoices';
  all: Weakness[];
  games: ReviewedGame[];
  repertoireOf: (weakness: Weakness) => Repertoire | undefined;
}

function whatHappened(kind: Props['kind'], { played, due }: Weakness): string {
  const others = played.map(({ san }) => san).filter((san) => san !== due);
  if (!others[0]) return t('foundEngineMove', { due });
  return t(kind === 'lapses' ? 'playedInstead' : 'playedThere', { played: others.join(', '), due });
}

export function Weaknesses({ kind, all, games, repertoireOf }: Props) {
  const showsAll = useSignal(false);
  const row = (one: Weakness) => {
    const game = games.find(({ number }) => number === one.numbers[0]);
    const repertoire = kind === 'lapses' ? undefined : repertoireOf(one);
    const add = (to: Repertoire) => {
      const position = endOf({ fen: game?.moves.fen, moves: one.play.join(' ') });
      shelve(withMoves(to, [play(position, one.due)]));
    };
    return (
      <tr key={one.fen} aria-current={epdOf(one.fen) === epdOf(cursor.value.fen)}>
        <td>
          <button class="line" onClick={() => game && showGame(game, one.play.length)}>
            <span class={`colour ${one.color}`} /> {one.line || t('start')}
            <small>{whatHappened(kind, one)}</small>
          </button>
        </td>
        <td class="number dim">{count(one.games)}</td>
        <td class="number">{count(one.cost_cp / one.games / 100, 2)}</td>
        {repertoire && (
          <td class="number">
            {questionAt(outlineOf(repertoire), one) ? (
              <span class="good">{t('moveAdded')}</span>
            ) : (
              <button class="small" onClick={() => add(repertoire)}>
                {t('addThisMove', { move: one.due })}
              </button>
            )}
          </td>
        )}
      </tr>
    );
  };
  if (!all[0]) return null;
  return (
    <div class="weaknesses">
      <table class="list" aria-label={t(kind)}>
        <thead>
          <tr>
            <th class="wide title">{t(kind)}</th>
            <th class="number">{t('games')}</th>
            <th class="number wraps">{t('pawnsLost')}</th>
            {kind !== 'lapses' && <td />}
          </tr>
        </thead>
        <tbody>{(showsAll.value ? all : all.slice(0, SHOWN)).map(row)}</tbody>
      </table>
      {!showsAll.value && all[SHOWN] && (
        <button class="link" onClick={() => (showsAll.value = true)}>
          {t('andMore', { n: count(all.length - SHOWN) })}
        </button>
      )}
    </div>
  );
}
