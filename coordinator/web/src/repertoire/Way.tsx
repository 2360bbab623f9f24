// A line of a repertoire as text, and what is said of the moves that it leaves to the player.
import { Fragment } from 'preact';

import { epdOf, numbered, numberOf, pathTo, type Node } from '../chess/tree';
import { t } from '../text/translate';
import { isLeftToPlayer, teaches, type Outline } from './repertoire';

interface Props {
  outline: Outline;
  node: Node;
}

const isOpen = (outline: Outline, { parent }: Node) =>
  Boolean(parent && isLeftToPlayer(outline, parent));

/** The moves up to `node` that were the player's own choice. */
export const openMovesTo = (outline: Outline, node: Node) =>
  pathTo(node).filter((one) => isOpen(outline, one));

/** The moves up to `node`. The last stands out if it is one to know. */
export function Way({ outline, node }: Props) {
  const [, ...moves] = pathTo(node);
  const written = (one: Node, place: number) => {
    const Tag = isOpen(outline, one) ? 'i' : one === node && teaches(outline, one) ? 'b' : 'span';
    return (
      <Fragment key={place}>
        {place > 0 && ' '}
        <span class="move">
          {(place === 0 || one.position.turn === 'black') && `${numberOf(one)} `}
          <Tag>{one.san}</Tag>
        </span>
      </Fragment>
    );
  };
  return <span class="way">{moves[0] ? moves.map(written) : t('start')}</span>;
}

/** Says so if the move on the board, or the one that comes next, is left to the player. */
export function OpenMoveNote({ outline, node }: Props) {
  const from = [node, node.parent].find((one) => one && isLeftToPlayer(outline, one));
  const move = from && outline.onward.get(epdOf(from.fen));
  return move ? <p class="aside note">{t('leftToYouHere', { move: numbered(move) })}</p> : null;
}
