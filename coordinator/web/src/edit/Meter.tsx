// How much of the device's flash the book takes.
import { useEffect } from 'preact/hooks';

import { bookApi } from '../api/books';
import type { Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { flash, layout } from '../settings';
import { count } from '../text/numbers';
import { t } from '../text/translate';

export function Meter({ open }: { open: Summary }) {
  const { data } = useAnswer([open.id, open.revision], bookApi(open.id).size, { delay: 100 });
  const built = useAnswer([open.id, open.generation], bookApi(open.id).worth).data?.built;
  useEffect(() => void (built && (layout.value = built.format)), [built]);
  const used = data?.[layout.value] ?? undefined;
  const room = Number(flash.value);
  const isOver = used !== undefined && used > room;
  return (
    <div class={`meter ${isOver ? 'bad' : ''}`}>
      <span class="dim">{t('flash')}</span>
      <progress aria-label={t('flashUsed')} max={room} value={used ?? 0} />
      <span>
        <b>{used === undefined ? '…' : count(used)}</b> /
      </span>
      <input
        type="number"
        min={1}
        aria-label={t('flashSize')}

        value={flash.value}
        onInput={(event) => (flash.value = event.currentTarget.value)}
      />
      <span>{t('bytes')}</span>
      <select
        aria-label={t('layout')}
        value={layout.value}
        onChange={(event) =>
          (layout.value = event.currentTarget.value === 'packed' ? 'packed' : 'array')
        }
      >
        <option value="array">{t('array')}</option>
        <option value="packed">{t('packed')}</option>
      </select>
    </div>
  );
}
