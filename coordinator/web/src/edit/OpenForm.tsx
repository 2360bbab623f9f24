// Uploads a book with the files that tell its keys, or starts an empty one.
import { useSignal } from '@preact/signals';

import type { Upload } from '../api/books';
import { t } from '../text/translate';
import { openBook } from './actions';

function keyFiles(files: File[]): Upload {
  const isNote = (file: File) => /keys.*\.json$/i.test(file.name);
  const isSession = (file: File) => /\.json$/i.test(file.name) && !isNote(file);
  return {
    zobrist: files.find((file) => !isNote(file) && !isSession(file)),
    keys_like: files.find(isSession),
    book_keys: files.find(isNote),
  };
}

export function OpenForm({ onOpened }: { onOpened?: () => void }) {
  const content = useSignal<File | undefined>(undefined);
  const keys = useSignal<File[]>([]);
  const busy = useSignal(false);
  const failure = useSignal('');
  const open = async (name: string, file?: File) => {
    busy.value = true;
    await openBook(name, { content: file, ...keyFiles(keys.value) }).then(
      onOpened,
      (error: Error) => (failure.value = error.message),
    );
    busy.value = false;
  };
  return (
    <div class="stack form">
      <label>
        {t('bookFile')}
        <input
          type="file"
          accept=".json,.c,.h,.cpp,.bin,.pgn,.epd,.fen"
          onChange={(event) => (content.value = event.currentTarget.files?.[0])}
        />
      </label>
      <label>
        {t('keyFiles')}
        <input
          type="file"
          multiple
          accept=".h,.c,.json"
          onChange={(event) => (keys.value = [...(event.currentTarget.files ?? [])])}
        />
      </label>
      <p class="dim">{t('keyFilesHint')}</p>
      {failure.value && (
        <p class="bad" role="alert">
          {failure.value}
        </p>
      )}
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
