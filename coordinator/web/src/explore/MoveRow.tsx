// A row of a table of moves, which plays its move and shows it as an arrow.
import type { ComponentChildren } from 'preact';

import type { Explored, Probe } from '../api/generated';
import { cursor, hovered, playMoves } from '../chess/game';
import { play, rootAt } from '../chess/tree';
import { book } from '../edit/book';
import { BookMarks } from '../edit/BookMarks';
import { evaluation } from '../text/numbers';
import { t } from '../text/translate';

export function MoveRow(props: {
  san: string;
  probe?: Probe;
  /** Whether the move belongs to a position that the board has left. */
  isStale: boolean;
  children: ComponentChildren;
}) {
  const { san, probe, isStale } = props;
  const own = probe?.moves.find((move) => move.san === san);
  const point = () => (hovered.value = isStale ? '' : play(rootAt(cursor.value.fen), san).uci);
  const leave = () => (hovered.value = '');
  return (
    <tr onClick={() => isStale || playMoves([san])} onMouseEnter={point} onMouseLeave={leave}>
      <th scope="row">
        <button class="line" onFocus={point} onBlur={leave}>
          {san}
        </button>
      </th>
      {props.children}
      {book.value && <td class="marks">{own && <BookMarks move={own} />}</td>}
    </tr>
  );
}

export function EngineScore({ explored, san }: { explored: Explored; san: string }) {
  const score = explored.scores[san];
  return (
    <td class="number" title={score && t('depth', { depth: score.depth })}>
      {score && evaluation(score, explored.fen.includes(' w ') ? 'white' : 'black')}
    </td>
  );
}
