// Each game of a review, with the move by which it left the repertoire.
import { useSignal } from '@preact/signals';

import type { ReviewedGame } from '../api/generated';
import { orientation, showLine } from '../chess/game';
import { numbered, pathTo } from '../chess/tree';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { PAGE, Pager } from '../ui/Pager';
import type { Departure } from './departure';

type Departed = Departure & { game: ReviewedGame };

/** Shows a game after so many half-moves. */
export function showGame(game: ReviewedGame, plies?: number): void {
  orientation.value = game.color === 'black' ? 'black' : 'white';
  showLine(game.moves, plies);
}

/** Where the player had to move, at the departure or just after it. */
const pliesOf = ({ kind, move }: Departed) =>
  move && pathTo(move).length - (kind === 'theyLeft' ? 1 : 2);

export function Games({ departures }: { departures: Departed[] }) {
  const offset = useSignal(0);
  const row = (one: Departed) => {
    const { game, kind, move } = one;
    return (
      <tr key={game.number}>
        <td class="wide">
          <button class="line" onClick={() => showGame(game, pliesOf(one))}>
            {game.white} – {game.black}
            <small>{t(kind, { move: move ? numbered(move) : '', due: game.due ?? '' })}</small>
          </button>
        </td>
        <td class="number dim">{game.result}</td>
      </tr>
    );
  };
  return (
    <details>
      <summary>{t('everyReviewed', { n: count(departures.length) })}</summary>
      <table class="list">
        <tbody>{departures.slice(offset.value, offset.value + PAGE).map(row)}</tbody>
      </table>
      <Pager offset={offset.value} total={departures.length} onMove={(to) => (offset.value = to)} />
    </details>
  );
}
