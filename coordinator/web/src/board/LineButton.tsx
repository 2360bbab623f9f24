import type { EditShown } from '../api/generated';
import { showLine } from '../chess/game';
import { t } from '../text/translate';
import { attempt } from '../ui/notices';

/** A line as text, which puts it on the board. With `ending`, its last move stands out. */
export function LineButton({ shown, ending }: { shown: Partial<EditShown>; ending?: boolean }) {
  const { line } = shown;
  const text = shown.text || t('start');
  if (!line) return <span class="line dim">{text}</span>;
  const cut = ending ? text.lastIndexOf(' ') + 1 : text.length;
  return (
    <button class="line" onClick={() => attempt(() => showLine(line))}>
      {text.slice(0, cut)}
      <b>{text.slice(cut)}</b>
    </button>
  );
}
