import type { Mark, ProbedMove } from '../api/generated';
import { t } from '../text/translate';
import { Icon } from '../ui/Icon';

const NAMES = { pin: 'pinned', ban: 'banned', weight: 'reweighed' } as const;

export function MarkIcon({ mark, checked }: { mark: Mark | null; checked?: boolean }) {
  return (
    <>
      {mark && <Icon name={mark} label={t(NAMES[mark])} />}
      {checked === false && <span class="tag warn">{t('notChecked')}</span>}
    </>
  );
}

export function BookMarks({ move }: { move: ProbedMove }) {
  return (
    <>
      {move.id !== null && <Icon name="book" label={t('inBook')} />}
      {move.id === null && move.answered && <Icon name="answer" label={t('answered')} />}
      {move.left_to_device && <Icon name="device" label={t('leftToDevice')} />}
      <MarkIcon mark={move.mark} checked={move.checked} />
    </>
  );
}
