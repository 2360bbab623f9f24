import { count } from '../text/numbers';
import { t } from '../text/translate';
import { IconButton } from './Icon';

export const PAGE = 50;

export function Pager(props: { offset: number; total: number; onMove: (offset: number) => void }) {
  const { offset, total, onMove } = props;
  if (total <= PAGE) return null;
  const last = Math.floor((total - 1) / PAGE) * PAGE;
  const [atStart, atEnd] = [offset === 0, offset >= last];
  const [from, to] = [count(offset + 1), count(Math.min(offset + PAGE, total))];
  return (
    <div class="pager" data-repeats>
      <IconButton icon="first" label={t('firstPage')} idle={atStart} onClick={() => onMove(0)} />
      <IconButton
        icon="back"
        label={t('previousPage')}
        idle={atStart}
        onClick={() => onMove(offset - PAGE)}
      />
      <span>{t('range', { from, to, total: count(total) })}</span>
      <IconButton
        icon="forward"
        label={t('nextPage')}
        idle={atEnd}
        onClick={() => onMove(offset + PAGE)}
      />
      <IconButton icon="last" label={t('lastPage')} idle={atEnd} onClick={() => onMove(last)} />
    </div>
  );
}
