import { Chessground } from '@lichess-org/chessground';
import type { Api } from '@lichess-org/chessground/api';
import type { DrawShape } from '@lichess-org/chessground/draw';
import type { Key } from '@lichess-org/chessground/types';
import { useSignal } from '@preact/signals';
import { chessgroundDests } from 'chessops/compat';
import type { Color } from 'chessops/types';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { parseMove, type Node } from '../chess/tree';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';

/** Besides the board's own colours. */
const BRUSHES = {
  engine: { key: 'engine', color: '#1553b5', opacity: 0.75, lineWidth: 10 },
  purple: { key: 'purple', color: '#68217a', opacity: 0.8, lineWidth: 10 },
  orange: { key: 'orange', color: '#b85c00', opacity: 0.9, lineWidth: 10 },
};

export interface Arrow {
  uci: string;
  brush: 'green' | 'red' | 'blue' | 'yellow' | keyof typeof BRUSHES;
  label?: string;
}

const PROMOTIONS = { q: 'queen', r: 'rook', b: 'bishop', n: 'knight' } as const;
/** How far a wheel or a touchpad scrolls for one move. */
const WHEEL_STEP = 40;

const squares = (uci: string): [Key, Key] => [uci.slice(0, 2) as Key, uci.slice(2, 4) as Key];

function shapeOf({ uci, brush, label }: Arrow): DrawShape {
  const [orig, dest] = squares(uci);
  return { orig, dest, brush, label: label ? { text: label } : undefined };
}

export function Board(props: {
  node: Node;
  orientation: Color;
  arrows: Arrow[];
  /** Whether the pieces are to stay where they are. */
  frozen?: boolean;
  /** A move that does not lead to another `node` is taken back. */
  onMove: (uci: string) => void;
  onWheel?: (isForward: boolean) => void;
}) {
  const { node, orientation, arrows, frozen } = props;
  const latest = useRef(props);
  latest.current = props;
  const moves = useSignal(0);
  const element = useRef<HTMLDivElement>(null);
  const ground = useRef<Api | undefined>(undefined);
  const scrolled = useRef(0);
  const promoting = useSignal('');

  useLayoutEffect(() => {
    if (!element.current) return undefined;
    const after = (from: Key, to: Key) => {
      if (parseMove(latest.current.node.position, `${from}${to}q`)) promoting.value = from + to;
      else latest.current.onMove(from + to);
      moves.value += 1;
    };
    const board = Chessground(element.current, {
      fen: node.fen,
      orientation,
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
      orientation,
      turnColor: position.turn,
      check: position.isCheck(),
      lastMove: uci ? squares(uci) : undefined,
      movable: { color: position.turn, dests: frozen ? new Map() : chessgroundDests(position) },
    });
  }, [node, orientation, frozen, promoting.value, moves.value]);

  useLayoutEffect(
    () => ground.current?.setAutoShapes(arrows.map(shapeOf)),
    [JSON.stringify(arrows)],
  );

  const wheel = (event: WheelEvent) => {
    if (event.ctrlKey || !props.onWheel) return;
    event.preventDefault();
    scrolled.current += event.deltaY;
    if (Math.abs(scrolled.current) < WHEEL_STEP) return;
    props.onWheel(scrolled.current > 0);
    scrolled.current = 0;
  };
  const promote = (letter: string) => {
    props.onMove(promoting.value + letter);
    promoting.value = '';
  };
  // The board remembers where it is on the screen, and a banner above it may have moved it.
  const grab = ({ currentTarget: board }: { currentTarget: HTMLElement }) => {
    ground.current?.state.dom.bounds.clear();
    board.focus({ preventScroll: true });
  };

  return (
    <>
      <div
        class="board"
        role="img"
        tabIndex={0}
        aria-label={`${t('board')}: ${node.fen}`}
        onWheel={wheel}
        onPointerDownCapture={grab}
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
