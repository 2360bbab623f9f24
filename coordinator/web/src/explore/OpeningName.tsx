import { useSignal } from '@preact/signals';
import { INITIAL_BOARD_FEN } from 'chessops/fen';

import type { Explored } from '../api/generated';
import { line } from '../chess/game';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';
import { NoNames } from './NoGames';

export function OpeningName({ explored }: { explored?: Explored }) {
  const opening = explored?.opening;
  const isStart = !line.value.fen && !line.value.moves;
  // The table of names has one for every first move.
  const lacksNames =
    explored && !opening && !line.value.fen && !explored.fen.startsWith(INITIAL_BOARD_FEN);
  const isAsking = useSignal(false);
  return (
    <>
      <h2 class="opening">
        {opening && <span class="dim">{opening.eco} </span>}
        {opening?.name ?? t(isStart ? 'start' : 'position')}
        {lacksNames && (
          <small>
            {' · '}
            <button class="link" onClick={() => (isAsking.value = true)}>
              {t('getNames')}
            </button>
          </small>
        )}
      </h2>
      {isAsking.value && (
        <Dialog title={t('getNames')} onClose={() => (isAsking.value = false)}>
          <NoNames />
        </Dialog>
      )}
    </>
  );
}
