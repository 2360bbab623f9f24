// The moves on the board as text, and the games of a PGN to choose from.
import type { ComponentChild } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

import type { Game } from '../api/generated';
import { cursor, pgn, showGame, step } from '../chess/game';
import { numberOf, pathTo, type Node } from '../chess/tree';
import { t } from '../text/translate';

/** In a tree with more moves, such as a whole book, variations show only their first move. */
const UNFOLDED = 1500;

export function Notation() {
  const box = useRef<HTMLDivElement>(null);
  const path = pathTo(cursor.value);
  useEffect(() => {
    const current = box.current?.querySelector<HTMLElement>('[aria-current=true]');
    box.current?.scrollTo({ top: (current?.offsetTop ?? 0) - box.current.clientHeight / 2 + 12 });
  }, [cursor.value]);
  const open = sizeOf(path[0]) > UNFOLDED ? new Set(path) : undefined;
  return (
    <>
      <GamePicker />
      <div class="notation" ref={box} tabIndex={0} role="group" aria-label={t('moves')}>
        {path[0].children[0] ? after(path[0], true, open) : <span class="dim">{t('noMoves')}</span>}
      </div>
    </>
  );
}

function sizeOf(root: Node): number {
  const all = [root];
  for (const node of all) if (all.length <= UNFOLDED) all.push(...node.children);
  return all.length;
}

/** The main line from `start`, with each move's alternatives behind it. */
function after(start: Node, numbered: boolean, open?: Set<Node>): ComponentChild[] {
  const parts: ComponentChild[] = [];
  for (let [main, ...others] = start.children; main; [main, ...others] = main.children) {
    parts.push(move(main, numbered));
    for (const other of others) {
      const rest = open?.has(other) === false ? '…' : after(other, !!other.comment, open);
      parts.push(
        <span class="variation">
          {move(other, true)}
          {rest}
        </span>,
      );
    }
    numbered = others.length > 0 || !!main.comment;
  }
  return parts;
}

function move(node: Node, numbered: boolean): ComponentChild {
  return (
    <>
      <button tabIndex={-1} aria-current={node === cursor.value} onClick={() => step.to(node)}>
        {(numbered || node.position.turn === 'black') && <small>{numberOf(node)} </small>}
        {node.san}
      </button>
      {node.comment && <span class="comment">{node.comment}</span>}
    </>
  );
}

function titleOf({ tags }: Game): string {
  const known = new Map(tags.filter(([, value]) => !/^[?.*]*$/.test(value)));
  const players = [known.get('White'), known.get('Black')].filter(Boolean).join(' – ');
  return [players, known.get('Event'), known.get('Result')]
    .filter(Boolean)
    .join(', ')
    .slice(0, 120);
}

function GamePicker() {
  if (!pgn.value) return null;
  const { games, index } = pgn.value;
  if (games.length === 1 && !games.some(titleOf)) return null;
  return (
    <select
      class="games"
      aria-label={t('game')}
      value={index}
      onChange={(event) => showGame(games, event.currentTarget.selectedIndex)}
    >
      {games.map((game, place) => (
        <option key={place} value={place}>
          {place + 1}. {titleOf(game)}
        </option>
      ))}
    </select>
  );
}
