// A repertoire's moves on the board, where the player adds to them and takes from them.
import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';

import type { Arrow } from '../board/Board';
import { Workspace } from '../board/Workspace';
import { cursor, orientation, showLine } from '../chess/game';
import { epdOf, lineTo, numbered, type Node } from '../chess/tree';
import {
  lackedOn,
  outlineOf,
  questionAt,
  withMoves,
  withoutMove,
  type Question,
  type Repertoire,
} from '../repertoire/repertoire';
import { shelve } from '../repertoire/shelf';
import { OpenMoveNote, Way } from '../repertoire/Way';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Confirm } from '../ui/Confirm';
import { IconButton } from '../ui/Icon';
import { PAGE, Pager } from '../ui/Pager';
import { cardOf, dueOf, isDue } from './cards';
import { dayOf } from './days';
import { Upkeep } from './Upkeep';

export function Contents({ repertoire }: { repertoire: Repertoire }) {
  const outline = outlineOf(repertoire);
  useEffect(() => void (orientation.value = repertoire.side), []);
  const answers = questionAt(outline, cursor.value)?.answers ?? [];
  const lacked = lackedOn(outline, cursor.value);
  const footer = (
    <>
      <OpenMoveNote outline={outline} node={cursor.value} />
      <footer>
        <button disabled={!lacked[0]} onClick={() => shelve(withMoves(repertoire, lacked))}>
          {t('addToRepertoire')}
        </button>
        <span class="dim grow beside">{lacked.map(numbered).join(', ') || t('playToAdd')}</span>
      </footer>
    </>
  );
  return (
    <Workspace arrows={answers.map(({ uci }): Arrow => ({ uci, brush: 'green' }))} footer={footer}>
      <section class="card">
        <Upkeep repertoire={repertoire} />
        {outline.ends[0] && <Moves repertoire={repertoire} />}
      </section>
    </Workspace>
  );
}

function Moves({ repertoire }: { repertoire: Repertoire }) {
  const outline = outlineOf(repertoire);
  const [wanted, removing] = [useSignal(0), useSignal<Node | undefined>(undefined)];
  const total = outline.ends.length;
  const offset = Math.min(wanted.value, PAGE * Math.floor((total - 1) / PAGE));
  const rest = removing.value && withoutMove(repertoire, removing.value);
  return (
    <>
      <table class="list" aria-label={t('repertoireMoves')}>
        <thead>
          <tr>
            <th class="wide">{t('line')}</th>
            <th class="number">{t('askedNext')}</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {outline.ends.slice(offset, offset + PAGE).map((end) => (
            <tr key={end.fen + end.uci} aria-current={epdOf(end.fen) === epdOf(cursor.value.fen)}>
              <td>
                <button class="line" onClick={() => showLine(lineTo(end))}>
                  <Way outline={outline} node={end} />
                </button>
              </td>
              <td class="number">
                <Standing question={end.parent && questionAt(outline, end.parent)} />
              </td>
              <td>
                <IconButton
                  icon="remove"
                  label={t('removeThisMove', { move: numbered(end) })}
                  onClick={() => (removing.value = end)}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager offset={offset} total={total} onMove={(to) => (wanted.value = to)} />
      {removing.value && rest && (
        <Confirm
          title={t('removeThisMove', { move: numbered(removing.value) })}
          text={t(total - rest.lines.length > 1 ? 'removesBehind' : 'removesAlone', {
            n: count(total - rest.lines.length - 1),
          })}
          onConfirm={() => shelve(rest)}
          onClose={() => (removing.value = undefined)}
        />
      )}
    </>
  );
}

function Standing({ question }: { question?: Question }) {
  const card = question && cardOf(question);
  if (!card) return <span class="tag busy">{t('isNew')}</span>;
  if (isDue(card)) return <span class="tag warn">{t('isDue')}</span>;
  return <span class="dim">{dayOf(dueOf(card))}</span>;
}
