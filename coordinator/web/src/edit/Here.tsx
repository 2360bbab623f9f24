// The book at the position on the board, and the ways to add what is on the board to it.
import { useSignal } from '@preact/signals';

import type { Probe, Side, Summary } from '../api/generated';
import { cursor, gameOnBoard, line, pgn, playMoves } from '../chess/game';
import { lineThen, linesOf, rootAt } from '../chess/tree';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { Dialog } from '../ui/Dialog';
import { IconButton } from '../ui/Icon';
import { addLine, addLines, configure, edit } from './actions';
import { BookMarks } from './BookMarks';
import { Weight } from './Weight';

const SIDES: Side[] = ['black', 'white', 'both'];

export function Here({ open, probe }: { open: Summary; probe?: Probe }) {
  const importing = useSignal(false);
  const { position, parent } = cursor.value;
  const { side } = open;
  const weights = probe?.moves.flatMap(({ weight }) => weight ?? []) ?? [];
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const isOurs = side === 'both' || side === position.turn;
  const hasOwnMove = parent && (side !== position.turn || parent.parent);
  const isOpen = probe?.moves.every((move) => move.id === null && !move.left_to_device);
  const isGap = isOurs && !position.isEnd() && isOpen;
  return (
    <>
      <footer class="adding">
        <button
          class="primary"
          disabled={!hasOwnMove}
          title={t('addLineHint')}
          onClick={() => addLine(false)}
        >
          {t('addLine')}
        </button>
        <button
          disabled={!hasOwnMove}
          title={t('addAlternativeHint')}
          onClick={() => addLine(true)}
        >
          {t('addAlternative')}
        </button>
        {pgn.value && <button onClick={() => (importing.value = true)}>{t('addPgn')}…</button>}
        <select
          aria-label={t('side')}
          value={side}
          onChange={(event) => configure({ side: SIDES[event.currentTarget.selectedIndex] })}
        >
          {SIDES.map((one) => (
            <option key={one} value={one}>
              {t(`${one}Moves`)}
            </option>
          ))}
        </select>
      </footer>
      <div class="here" role="group" aria-label={t('bookHere')}>
        <span class="dim">
          {t('key')} <code>{probe?.key}</code>
        </span>
        {probe?.moves.map(({ id, ...move }) => (
          <span key={move.uci} class="chip">
            <button class="plain" onClick={() => playMoves([move.uci])}>
              {move.san} <BookMarks move={{ id, ...move }} />
            </button>
            {move.weight !== null && weights.length > 1 && (
              <Weight
                key={move.weight}
                san={move.san}
                weight={move.weight}
                total={total}
                onChange={(weight) =>
                  edit({ change: { weigh: { line: lineThen(line.value, move.uci), weight } } })
                }
              />
            )}
            {id !== null && (
              <IconButton
                icon="remove"
                label={t('removeWhat', { what: move.san })}
                onClick={() => edit({ change: { remove_entry: id }, revision: probe.revision })}
              />
            )}
          </span>
        ))}
        {isGap && (
          <button class="link" onClick={() => edit({ change: { fill: line.value } })}>
            {t('fillHere')}
          </button>
        )}
      </div>
      {importing.value && <Import onClose={() => (importing.value = false)} />}
    </>
  );
}

/** The half-moves from `fen` up to and with Black's move of that `number`. */
function pliesUpTo(number: number, fen: string): number {
  const { fullmoves, turn } = rootAt(fen).position;
  return 2 * (number - fullmoves) + (turn === 'white' ? 2 : 1);
}

function Import({ onClose }: { onClose: () => void }) {
  const depth = useSignal(String(rootAt(gameOnBoard().fen).position.fullmoves + 11));
  const which = useSignal<'thisGame' | 'everyGame'>('everyGame');
  const rivals = useSignal<'replace' | 'keepBoth'>('replace');
  const { games = [], index = 0 } = pgn.value ?? {};
  const submit = (event: Event) => {
    event.preventDefault();
    const chosen = [
      gameOnBoard(),
      ...games.filter((_, place) => which.value === 'everyGame' && place !== index),
    ];
    addLines(
      chosen.flatMap((game) => linesOf(game, pliesUpTo(Number(depth.value), game.fen))),
      rivals.value === 'keepBoth',
    );
    onClose();
  };
  return (
    <Dialog title={t('addPgn')} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        {games.length > 1 && (
          <Choices
            label={t('games')}
            all={['everyGame', 'thisGame'] as const}
            chosen={[which.value]}
            name={t}
            onChoose={(one) => (which.value = one)}
          />
        )}
        <Choices
          label={t('book')}
          all={['replace', 'keepBoth'] as const}
          chosen={[rivals.value]}
          name={t}
          onChoose={(one) => (rivals.value = one)}
        />
        <label>
          {t('upToMove')}{' '}
          <input
            type="number"
            min={1}

            required
            value={depth.value}
            onInput={(event) => (depth.value = event.currentTarget.value)}
          />
        </label>
        <footer>
          <button class="primary" autofocus>
            {t('add')}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
