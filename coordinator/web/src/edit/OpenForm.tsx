// Uploads a book with the files that tell its keys, or starts an empty one.
import { useSignal } from '@preact/signals';
import { useRef } from 'preact/hooks';

import { formats } from '../api/offer';
import { t } from '../text/translate';
import { Failure } from '../ui/Message';
import { openBook } from './actions';
import { KeyFields, keysIn } from './KeyFields';

export function OpenForm({ onOpened }: { onOpened?: () => void }) {
  const content = useSignal<File | undefined>(undefined);
  const form = useRef<HTMLFormElement>(null);
  const busy = useSignal(false);
  const failure = useSignal<unknown>(undefined);
  const endings = new Set(formats.value.map(({ ending }) => `.${ending}`));
  const open = async (name: string, file?: File) => {
    busy.value = true;
    await openBook(name, {
      content: file,
      ...keysIn(new FormData(form.current ?? undefined)),
    }).then(onOpened, (error: unknown) => (failure.value = error));
    busy.value = false;
  };
  return (
    <form ref={form} class="stack form" onSubmit={(event) => event.preventDefault()}>
      <label>
        {t('bookFile', { endings: [...endings].join(', ') })}
        <input
          type="file"

          onChange={(event) => (content.value = event.currentTarget.files?.[0])}
        />
      </label>
      <KeyFields />
      {failure.value !== undefined && <Failure error={failure.value} />}
      <footer>
        <button disabled={busy.value} onClick={() => open('book_session.json')}>
          {t('newBook')}
        </button>
        <button
          class="primary"
          disabled={busy.value || !content.value}
          onClick={() => content.value && open(content.value.name, content.value)}
        >
          {t('open')}
        </button>
      </footer>
    </form>
  );
}
