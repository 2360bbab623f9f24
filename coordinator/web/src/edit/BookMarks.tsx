import type { MoveEdit, ProbedMove } from '../api/generated';
import { costOf } from '../text/loss';
import { t } from '../text/translate';
import { Icon } from '../ui/Icon';

const NAMES = { pin: 'pinned', ban: 'banned', weight: 'reweighed' } as const;

export function MarkIcon({ mark, checked, loss_cp }: MoveEdit) {
  return (
    <>
      {mark && <Icon name={mark} label={t(NAMES[mark])} />}
      {checked === false && <span class="tag warn">{t('notChecked')}</span>}
      {loss_cp && <span class="tag bad">{t('blunder', { cost: costOf(loss_cp) })}</span>}
    </>
  );
}

export function BookMarks({ move }: { move: ProbedMove }) {
  return (
    <>
      {move.id !== null && <Icon name="book" label={t('inBook')} />}
      {move.id === null && move.answered && <Icon name="answer" label={t('answered')} />}
      {move.left_to_device && <Icon name="device" label={t('leftToDevice')} />}
      <MarkIcon {...move} />
    </>
  );
}
