// The book as a whole: which one, its history, its size and its files.
import { useSignal } from '@preact/signals';

import { bookId } from '../address';
import type { Summary } from '../api/books';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';
import { IconButton } from '../ui/Icon';
import { closeBook, downloadFile, reread, save, travel } from './actions';
import { books } from './book';
import { Meter } from './Meter';
import { OpenForm } from './OpenForm';

const EXPORTS = [
  'debut_book.c',
  'debut_book_packed.c',
  'book_session.json',
  'book.bin',
  'book.pgn',
  'book.epd',
];

export function Toolbar({ open }: { open: Summary }) {
  const dialog = useSignal<'' | 'open' | 'files' | 'close'>('');
  const shut = () => (dialog.value = '');
  const then = (work: () => Promise<void>) => () => {
    shut();
    void work();
  };
  return (
    <div class="toolbar">
      <div class="row tight">
        <select
          aria-label={t('book')}
          value={open.id}
          onChange={(event) => (bookId.value = event.currentTarget.value)}
        >
          {books.value?.map(({ id, name, folder }) => (
            <option key={id} value={id}>
              {folder ? `${folder}/${name}` : name}
            </option>
          ))}
        </select>
        <button onClick={() => (dialog.value = 'open')}>{t('open')}…</button>
        <IconButton
          icon="undo"
          label={t('undo')}
          idle={!open.undo}
          onClick={() => travel('undo')}
        />
        <IconButton
          icon="redo"
          label={t('redo')}
          idle={!open.redo}
          onClick={() => travel('redo')}
        />
      </div>
      <Meter open={open} />
      <div class="row tight">
        <button
          class={open.unsaved && open.has_file ? 'primary' : ''}
          title={t('saveHint')}
          onClick={() => save()}
        >
          {t('save')}
        </button>
        <button onClick={() => save('debut_book.c')}>{t('exportC')}</button>
        <IconButton icon="more" label={t('more')} onClick={() => (dialog.value = 'files')} />
      </div>

      {dialog.value === 'open' && (
        <Dialog title={t('openBook')} onClose={shut}>
          <OpenForm onOpened={shut} />
        </Dialog>
      )}
      {dialog.value === 'files' && (
        <Dialog title={open.name} onClose={shut}>
          <div class="stack">
            <p class="dim">{t(open.own_table ? 'ownTable' : 'polyglotTable')}</p>
            <h3>{t('download')}</h3>
            <div class="row">
              {EXPORTS.map((name) => (
                <button key={name} onClick={then(() => downloadFile(name))}>
                  {name}
                </button>
              ))}
            </div>
            <h3>{t('book')}</h3>
            <div class="row">
              {open.has_file && <button onClick={then(reread)}>{t('reread')}</button>}
              <button onClick={() => (dialog.value = 'close')}>{t('closeBook')}…</button>
            </div>
          </div>
        </Dialog>
      )}
      {dialog.value === 'close' && (
        <Dialog title={t('closeBook')} onClose={shut}>
          <p>{t('closeWarning', { name: open.name })}</p>
          <footer>
            <button autofocus onClick={shut}>
              {t('cancel')}
            </button>
            <button class="danger" onClick={then(closeBook)}>
              {t('closeBook')}
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}
