// Where a game left the repertoire. A review knows only the moves to know, and so blames the
// opponent for reaching a turn that the repertoire leaves to the player. Here the game is followed on.
import type { ReviewedGame } from '../api/generated';
import { endOf, epdOf, pathTo, type Node } from '../chess/tree';
import { isLeftToPlayer, type Outline } from '../repertoire/repertoire';

export type Departure =
  | { kind: 'stayedIn'; move?: undefined }
  | { kind: 'youLeft' | 'theyLeft' | 'youChose'; move: Node };

export function departureOf(game: ReviewedGame, outline?: Outline): Departure {
  const moves = game.left_at_ply ? pathTo(endOf(game.moves)).slice(game.left_at_ply) : [];
  const [first] = moves;
  if (!first) return { kind: 'stayedIn' };
  if (game.left_by === 'player') return { kind: 'youLeft', move: first };
  if (!outline || !isLeftToPlayer(outline, first)) return { kind: 'theyLeft', move: first };
  const move = moves.find((one) => !outline.onward.has(epdOf(one.fen)));
  if (!move) return { kind: 'stayedIn' };
  return { kind: move.position.turn === outline.side ? 'theyLeft' : 'youChose', move };
}
