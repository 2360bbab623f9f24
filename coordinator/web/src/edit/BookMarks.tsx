import type { Mark, ProbedMove } from '../api/books';
import { t } from '../text/translate';
import { Icon } from '../ui/Icon';

export function MarkIcon({ mark }: { mark: Mark | null }) {
  return mark && <Icon name={mark} label={t(mark === 'pin' ? 'pinned' : 'banned')} />;
}

export function BookMarks({ move }: { move: ProbedMove }) {
  return (
    <>
      {move.id !== null && <Icon name="book" label={t('inBook')} />}
      {move.id === null && move.answered && <Icon name="answer" label={t('answered')} />}
      {move.left_to_device && <Icon name="device" label={t('leftToDevice')} />}
      <MarkIcon mark={move.mark} />
    </>
  );
}
