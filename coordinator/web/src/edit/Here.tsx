// The book at the position on the board, and the ways to add what is on the board to it.
import { useSignal } from '@preact/signals';

import type { Probe, Side, Summary } from '../api/books';
import { cursor, line, pgn, playMoves } from '../chess/game';
import { linesOf } from '../chess/tree';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { Dialog } from '../ui/Dialog';
import { IconButton } from '../ui/Icon';
import { addLine, addLines, edit } from './actions';
import { chosenSide, sideOf } from './book';
import { BookMarks } from './BookMarks';

const SIDES: Side[] = ['black', 'white', 'both'];

export function Here({ open, probe }: { open: Summary; probe?: Probe }) {
  const importing = useSignal(false);
  const { position, parent } = cursor.value;
  const side = sideOf(open);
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
          onChange={(event) => (chosenSide.value = SIDES[event.currentTarget.selectedIndex])}
        >
          {SIDES.map((one) => (
            <option key={one} value={one}>
              {t(`${one}Moves`)}
            </option>
          ))}
        </select>
      </footer>
      <div class="here" role="group" aria-label={t('bookHere')}>
        <code title={t('key')}>{probe?.key}</code>
        {probe?.moves.map(({ id, ...move }) => (
          <span key={move.uci} class="chip">
            <button class="plain" onClick={() => playMoves([move.uci])}>
              {move.san} <BookMarks move={{ id, ...move }} />
            </button>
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

function Import({ onClose }: { onClose: () => void }) {
  const depth = useSignal('12');
  const which = useSignal<'thisGame' | 'everyGame'>('everyGame');
  const rivals = useSignal<'replace' | 'keepBoth'>('replace');
  const { games = [], index = 0 } = pgn.value ?? {};
  const submit = (event: Event) => {
    event.preventDefault();
    const chosen = which.value === 'thisGame' ? games.slice(index, index + 1) : games;
    addLines(
      chosen.flatMap((game) => linesOf(game, 2 * Number(depth.value))),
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
            max={100}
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
