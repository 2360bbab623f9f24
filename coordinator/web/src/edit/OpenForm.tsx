// Uploads a book with the files that tell its keys, or starts an empty one.
import { useSignal } from '@preact/signals';
import { useRef } from 'preact/hooks';

import { formats } from '../api/offer';
import { t } from '../text/translate';
import { Field } from '../ui/Form';
import { Failure } from '../ui/Message';
import { isUnderWay, once } from '../ui/once';
import { openBook } from './actions';
import { EMPTY_BOOK } from './book';
import { KeyFields, keysIn } from './KeyFields';

export function OpenForm({ onOpened }: { onOpened?: () => void }) {
  const content = useSignal<File | undefined>(undefined);
  const form = useRef<HTMLFormElement>(null);
  const isBusy = isUnderWay('open');
  const failure = useSignal<unknown>(undefined);
  const endings = new Set(formats.value.map(({ ending }) => `.${ending}`));
  const open = async (name: string, file?: File) => {
    const files = { content: file, ...keysIn(new FormData(form.current ?? undefined)) };
    await once('open', () => openBook(name, files).then(onOpened)).catch(
      (error: unknown) => (failure.value = error),
    );
  };
  return (
    <form ref={form} class="stack form" onSubmit={(event) => event.preventDefault()}>
      <Field
        label={t('bookFile', { endings: [...endings].join(', ') })}
        type="file"
        onChange={(event) => (content.value = event.currentTarget.files?.[0])}
      />
      <KeyFields />
      {failure.value !== undefined && <Failure error={failure.value} />}
      <footer>
        <button disabled={isBusy} onClick={() => open(EMPTY_BOOK)}>
          {t('newBook')}
        </button>
        <button
          class="primary"
          disabled={isBusy || !content.value}
          onClick={() => content.value && open(content.value.name, content.value)}
        >
          {t('open')}
        </button>
      </footer>
    </form>
  );
}
