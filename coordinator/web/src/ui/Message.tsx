import { explain, type Said } from '../text/coordinator';
import { t } from '../text/translate';

export function Message({ text, detail }: Said) {
  return (
    <>
      {text}
      {detail && (
        <details class="detail">
          <summary>{t('ownWords')}</summary>
          <span lang="en">{detail}</span>
        </details>
      )}
    </>
  );
}

export function Failure({ error, class: look = '' }: { error: unknown; class?: string }) {
  return (
    <div class={`bad ${look}`} role="alert">
      <Message {...explain(error)} />
    </div>
  );
}
