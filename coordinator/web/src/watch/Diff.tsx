// How a release differs from the one that was current before it.
import { useSignal } from '@preact/signals';

import { goTo } from '../address';
import { releaseRoots, showRelease } from '../api/cluster';
import type { Line, ReleasesChange, ReleasesListed } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { showLine } from '../chess/game';
import { epdOf, play, rootAt, wordsOf } from '../chess/tree';
import { said } from '../text/coordinator';
import { percent } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { PAGE, Pager } from '../ui/Pager';

/** A difference gives its moves without their root, which is the one that leads to its position. */
function wayTo({ line: moves, fen }: ReleasesChange, roots: Line[]): Line {
  const arrives = (way: Line) => {
    try {
      return epdOf(wordsOf(moves).reduce(play, rootAt(way.fen)).fen) === epdOf(fen);
    } catch {
      return false;
    }
  };
  const root = moves ? [{ moves }, ...roots].find(arrives) : undefined;
  return root ? { fen: root.fen, moves } : { fen, moves: '' };
}

export function Diff({ release }: { release: ReleasesListed }) {
  const offset = useSignal(0);
  const shown = useAnswer([], (signal) =>
    Promise.all([showRelease(release, signal), releaseRoots(release, signal)]),
  );
  const row = (one: ReleasesChange, roots: Line[]) => {
    const way = wayTo(one, roots);
    const explore = () => {
      showLine(way);
      goTo('explore');
    };
    return (
      <tr key={one.fen}>
        <td>
          <button class="line" onClick={explore}>
            {way.fen && <code>{way.fen} </code>}
            {way.moves}
            <small>{said(one.why, t(one.kind)).text}</small>
          </button>
        </td>
        <td class="change">
          <del class="bad">{one.before.join(', ')}</del>{' '}
          <ins class="good">{one.after.join(', ')}</ins>
        </td>
        <td class="number">{percent(one.reach, 2)}</td>
      </tr>
    );
  };
  return (
    <Awaited answer={shown}>
      {([{ diff }, roots]) => (
        <>
          <p class="aside">
            {release.against ? t('against', { n: release.against }) : t('againstNothing')}
          </p>
          {diff[0] ? (
            <table class="list" aria-label={t('changes')}>
              <thead>
                <tr>
                  <th class="wide">{t('line')}</th>
                  <th>{t('move')}</th>
                  <th class="number">{t('reach')}</th>
                </tr>
              </thead>
              <tbody>
                {diff.slice(offset.value, offset.value + PAGE).map((one) => row(one, roots))}
              </tbody>
            </table>
          ) : (
            <p class="empty">{t('noChanges')}</p>
          )}
          <Pager offset={offset.value} total={diff.length} onMove={(to) => (offset.value = to)} />
        </>
      )}
    </Awaited>
  );
}
