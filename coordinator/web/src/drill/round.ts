// One round of a drill: where it begins, and what the opponent plays.
import type { Color } from 'chessops/types';

import { explore, gamesOf } from '../api/explorer';
import type { Filter, Line } from '../api/generated';
import { lineTo, play, repliesOf, rootAt, wordsOf, type Node } from '../chess/tree';
import { cardsOf, dueOf } from './cards';
import { movesAt, type Repertoire } from './repertoire';

/** The games that the unplayed replies count as together, so that they too come up at times. */
const UNPLAYED = 1;

const endOf = ({ fen, moves }: Line) => wordsOf(moves).reduce(play, rootAt(fen));

/** The opponent's moves that the repertoire has an answer to. */
const answered = (repertoire: Repertoire, node: Node) =>
  repliesOf(node.fen).filter(({ fen }) => movesAt(repertoire, fen)[0]);

/**
 * A round begins at the card that is longest overdue, or else where games begin. A miss does not
 * wait until it is due, but only for one round of something else.
 */
export function begin(
  repertoire: Repertoire,
  side: Color,
  lastMissed: Set<string>,
): Node | undefined {
  const card = cardsOf(repertoire).find(
    (one) => dueOf(one) <= Date.now() || (one.missed && !lastMissed.has(one.fen)),
  );
  if (card) return endOf(card.line);
  const starts = [...repertoire.starts];
  while (starts[0]) {
    const start = endOf(starts.splice(Math.random() * starts.length, 1)[0] ?? starts[0]);
    const asked =
      start.position.turn === side ? movesAt(repertoire, start.fen) : answered(repertoire, start);
    if (asked[0]) return start;
  }
  // Its moves lie behind ones that it leaves to the player.
  const [fen] = [...repertoire.moves.keys()].splice(Math.random() * repertoire.moves.size, 1);
  return fen ? rootAt(fen) : undefined;
}

/** One of the answered replies, drawn by how often people play it, or nothing at the line's end. */
export async function reply(
  repertoire: Repertoire,
  node: Node,
  filter: Filter,
  signal: AbortSignal,
) {
  const replies = answered(repertoire, node);
  const played = replies[1] ? (await explore(lineTo(node), filter, signal)).moves : [];
  const weights = replies.map(({ san }) => {
    const counted = played.find((move) => move.san === san);
    return counted ? gamesOf(counted) : UNPLAYED / replies.length;
  });
  let left = Math.random() * weights.reduce((sum, weight) => sum + weight, 0);
  return { uci: replies[weights.findIndex((weight) => (left -= weight) <= 0)]?.uci };
}
