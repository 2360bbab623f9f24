import type { Explored } from '../api/generated';
import { line } from '../chess/game';
import { t } from '../text/translate';

export function OpeningName({ explored }: { explored?: Explored }) {
  const opening = explored?.opening;
  const isStart = !line.value.fen && !line.value.moves;
  return (
    <h2 class="opening">
      {opening && <span class="dim">{opening.eco} </span>}
      {opening?.name ?? t(isStart ? 'start' : 'position')}
    </h2>
  );
}
