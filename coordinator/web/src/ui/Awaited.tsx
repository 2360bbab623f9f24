import type { ComponentChildren } from 'preact';

import type { Answer } from '../api/useAnswer';
import { t } from '../text/translate';

/** An answer from the coordinator: what went wrong, that it is coming, or what it says. */
export function Awaited<T>(props: { answer: Answer<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, stale } = props.answer;
  if (error) return <p class="empty bad">{error.message}</p>;
  return (
    <div class="awaited" aria-busy={stale}>
      {data === undefined ? <p class="empty">{t('working')}</p> : props.children(data)}
    </div>
  );
}
