// Uploads a book with the files that tell its keys, or starts an empty one.
import { useSignal } from '@preact/signals';

import type { Upload } from '../api/books';
import { formats } from '../api/offer';
import { t } from '../text/translate';
import { Field } from '../ui/Form';
import { Failure } from '../ui/Message';
import { openBook } from './actions';

export function keyFiles(files: File[]): Upload {
  const isNote = (file: File) => /keys.*\.json$/i.test(file.name);
  const isSession = (file: File) => /\.json$/i.test(file.name) && !isNote(file);
  return {
    zobrist: files.find((file) => !isNote(file) && !isSession(file)),
    keys_like: files.find(isSession),
    book_keys: files.find(isNote),
  };
}

export function KeyFilesField({ onChoose }: { onChoose?: (files: File[]) => void }) {
  return (
    <>
      <Field
        label={t('keyFiles')}
        name="keys"
        type="file"
        multiple
        accept=".h,.c,.json"
        onChange={(event) => onChoose?.([...(event.currentTarget.files ?? [])])}
      />
      <p class="dim">{t('keyFilesHint')}</p>
    </>
  );
}

export function OpenForm({ onOpened }: { onOpened?: () => void }) {
  const content = useSignal<File | undefined>(undefined);
  const keys = useSignal<File[]>([]);
  const busy = useSignal(false);
  const failure = useSignal<unknown>(undefined);
  const endings = new Set(formats.value.map(({ ending }) => `.${ending}`));
  const open = async (name: string, file?: File) => {
    busy.value = true;
    await openBook(name, { content: file, ...keyFiles(keys.value) }).then(
      onOpened,
      (error: unknown) => (failure.value = error),
    );
    busy.value = false;
  };
  return (
    <div class="stack form">
      <label>
        {t('bookFile', { endings: [...endings].join(', ') })}
        <input
          type="file"

          onChange={(event) => (content.value = event.currentTarget.files?.[0])}
        />
      </label>
      <KeyFilesField onChoose={(files) => (keys.value = files)} />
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
    </div>
  );
}
