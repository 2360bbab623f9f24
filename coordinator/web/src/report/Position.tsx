// The board, with its line and what the book does there.
import { useLayoutEffect, useRef } from 'preact/hooks';

import { Board, type Arrow } from '../board/Board';
import { numberOf, pathTo, play, type Node } from '../chess/tree';
import { IconButton } from '../ui/Icon';
import { color, cursor, end, go, nextNode, refuted, showRefutation, step } from './cursor';
import type { Entry } from './data';
import { answersAt, branchesAfter, entryOf, isDeviceMove, movesTo, trapOf } from './lines';
import { lossInWords, say, scoreOf, share } from './words';

/** How many of the opponent's replies get an arrow. */
const REPLIES = 3;

const moveOf = (node: Node) => movesTo(node, node.parent);

/** The trap that is being refuted, once the cursor has come to it. */
function trapBehind(node: Node): Node | undefined {
  return pathTo(node).find((one) => one === refuted.value);
}

function arrowsAt(node: Node): Arrow[] {
  const next = nextNode();
  if (trapBehind(node)) return next ? [{ uci: next.uci, brush: 'red' }] : [];
  if (node.position.turn === color.value) {
    const moves = answersAt(node).filter(({ kind }) => kind !== 'gap');
    return moves.map((one) => ({ uci: one.node.uci, brush: 'green' }));
  }
  const answered = branchesAfter(node).filter(({ kind }) => kind !== 'gap');
  const replies = new Set(answered.map((one) => one.node.parent?.uci ?? ''));
  return [...replies].slice(0, REPLIES).map((uci) => ({ uci, brush: 'blue' }));
}

function verdict({ score, loss }: Entry): string[] {
  if (!score || loss === null) return [];
  return [
    'cp' in score
      ? say('scored', { score: scoreOf(score) })
      : say(score.mate > 0 ? 'mates' : 'isMated', { n: Math.abs(score.mate) }),
    lossInWords(loss),
  ];
}

function sentencesOn(node: Node): string[] {
  const [trap, entry, move] = [trapBehind(node), entryOf(node), moveOf(node)];
  if (trap && trap !== node) {
    return [say('refuting', { move: moveOf(trap), found: share(trapOf(trap)?.found ?? 0) })];
  }
  if (node.position.turn === color.value) {
    const [first, ...others] = answersAt(node);
    if (!first || first.kind === 'gap') return [say('noMove')];
    if (first.kind === 'device') return [say('leftToDevice', { move: moveOf(first.node) })];
    const moves = [first, ...others].map((one) => moveOf(one.node)).join(say('or'));
    return [say('answers', { moves })];
  }
  if (entry) return [say('played', { move, share: share(entry.reach) }), ...verdict(entry)];
  if (!node.parent) return [say('start')];
  return [say(isDeviceMove(node) ? 'leftToDevice' : 'notTheBooks', { move })];
}

function Moves() {
  const [, ...moves] = pathTo(end.value);
  const row = useRef<HTMLDivElement>(null);
  // On a phone the moves are one row. Only it may scroll, and not the page.
  useLayoutEffect(() => {
    const current = row.current?.querySelector<HTMLElement>('[aria-current=true]');
    row.current?.scrollTo({ left: (current?.offsetLeft ?? 0) - row.current.clientWidth / 2 });
  });
  return (
    <div ref={row} class="report-moves" role="group" aria-label={say('moves')}>
      {moves.map((node, place) => (
        <button
          key={place}
          class={node.parent && trapBehind(node.parent) ? 'bad' : ''}
          aria-current={node === cursor.value}
          onClick={() => go(node)}
        >
          {(place === 0 || node.position.turn === 'black') && `${numberOf(node)} `}
          {node.san}
        </button>
      ))}
    </div>
  );
}

export function Position() {
  const node = cursor.value;
  const arrows = arrowsAt(node);
  const isAtEnd = !nextNode();
  const named = pathTo(node).findLast((one) => entryOf(one)?.opening);
  return (
    <div class="report-position">
      <div class="report-stage">
        <Board
          node={node}
          orientation={color.value}
          arrows={arrows}
          onMove={(uci) => go(play(node, uci))}
        />
        <div class="report-steps">
          <IconButton icon="first" label={say('first')} idle={!node.parent} onClick={step.first} />
          <IconButton icon="back" label={say('back')} idle={!node.parent} onClick={step.back} />
          <IconButton icon="forward" label={say('forward')} idle={isAtEnd} onClick={step.forward} />
          <IconButton icon="last" label={say('last')} idle={isAtEnd} onClick={step.last} />
        </div>
        <Moves />
      </div>
      <p class="card report-caption" role="status">
        {named && <b>{entryOf(named)?.opening}. </b>}
        {sentencesOn(node).join(' ')}{' '}
        {arrows[0]?.brush === 'blue' && <span class="dim">{say('arrows')} </span>}
        {trapOf(node) && !trapBehind(node) && (
          <button class="link" onClick={() => showRefutation(node)}>
            {say('showRefutation')}
          </button>
        )}
      </p>
    </div>
  );
}
