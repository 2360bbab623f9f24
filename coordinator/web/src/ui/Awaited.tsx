import type { ComponentChildren } from 'preact';

import type { Answer } from '../api/useAnswer';
import { t } from '../text/translate';
import { Failure } from './Message';

/** An answer from the coordinator: what went wrong, that it is coming, or what it says. */
export function Awaited<T>(props: { answer: Answer<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, stale } = props.answer;
  if (error) return <Failure error={error} class="empty" />;
  return (
    <div class="awaited" aria-busy={stale}>
      {data === undefined ? <p class="empty">{t('working')}</p> : props.children(data)}
    </div>
  );
}
