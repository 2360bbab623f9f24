import { Chessground } from '@lichess-org/chessground';
import type { Api } from '@lichess-org/chessground/api';
import type { DrawShape } from '@lichess-org/chessground/draw';
import type { Key } from '@lichess-org/chessground/types';
import { useSignal } from '@preact/signals';
import { chessgroundDests } from 'chessops/compat';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { cursor, hovered, orientation, playMoves, step } from '../chess/game';
import { parseMove } from '../chess/tree';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';

/** Besides the board's own colours. */
const BRUSHES = {
  engine: { key: 'engine', color: '#1553b5', opacity: 0.75, lineWidth: 10 },
  reply: { key: 'reply', color: '#3d3d3d', opacity: 0.7, lineWidth: 8 },
};

export interface Arrow {
  uci: string;
  brush: 'green' | 'red' | 'blue' | keyof typeof BRUSHES;
}

const PROMOTIONS = { q: 'queen', r: 'rook', b: 'bishop', n: 'knight' } as const;
/** How far a wheel or a touchpad scrolls for one move. */
const WHEEL_STEP = 40;

const squares = (uci: string): [Key, Key] => [uci.slice(0, 2) as Key, uci.slice(2, 4) as Key];

function shapeOf({ uci, brush }: Arrow): DrawShape {
  const [orig, dest] = squares(uci);
  return { orig, dest, brush };
}

export function Board({ arrows }: { arrows: Arrow[] }) {
  const element = useRef<HTMLDivElement>(null);
  const ground = useRef<Api | undefined>(undefined);
  const scrolled = useRef(0);
  const promoting = useSignal('');
  const node = cursor.value;

  useLayoutEffect(() => {
    if (!element.current) return undefined;
    const after = (from: Key, to: Key) => {
      if (parseMove(cursor.value.position, `${from}${to}q`)) promoting.value = from + to;
      else playMoves([from + to]);
    };
    const board = Chessground(element.current, {
      fen: node.fen,
      orientation: orientation.value,
      movable: { free: false, events: { after } },
      premovable: { enabled: false },
      animation: { enabled: !matchMedia('(prefers-reduced-motion: reduce)').matches },
    });
    Object.assign(board.state.drawable.brushes, BRUSHES);
    ground.current = board;
    return () => board.destroy();
  }, []);

  useLayoutEffect(() => {
    if (promoting.value) return;
    const { position, fen, uci } = node;
    ground.current?.set({
      fen,
      orientation: orientation.value,
      turnColor: position.turn,
      check: position.isCheck(),
      lastMove: uci ? squares(uci) : undefined,
      movable: { color: position.turn, dests: chessgroundDests(position) },
    });
  }, [node, orientation.value, promoting.value]);

  const shown: Arrow[] = hovered.value
    ? [...arrows, { uci: hovered.value, brush: 'blue' }]
    : arrows;
  useLayoutEffect(() => ground.current?.setAutoShapes(shown.map(shapeOf)), [JSON.stringify(shown)]);

  const wheel = (event: WheelEvent) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    scrolled.current += event.deltaY;
    if (Math.abs(scrolled.current) < WHEEL_STEP) return;
    (scrolled.current > 0 ? step.forward : step.back)();
    scrolled.current = 0;
  };
  const promote = (letter: string) => {
    playMoves([promoting.value + letter]);
    promoting.value = '';
  };
  // The board remembers where it is on the screen, and a banner above it may have moved it.
  const locate = () => ground.current?.state.dom.bounds.clear();

  return (
    <>
      <div
        class="board"
        role="img"
        aria-label={`${t('board')}: ${node.fen}`}
        onWheel={wheel}
        onPointerDownCapture={locate}
      >
        <div ref={element} />
      </div>
      {promoting.value && (
        <Dialog title={t('promotion')} onClose={() => (promoting.value = '')}>
          <div class="row">
            {Object.entries(PROMOTIONS).map(([letter, piece]) => (
              <button key={letter} autofocus={letter === 'q'} onClick={() => promote(letter)}>
                {t(piece)}
              </button>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
