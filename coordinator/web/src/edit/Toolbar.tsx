// The book as a whole: which one, its history, its size and its files.
import { useSignal } from '@preact/signals';

import type { Summary } from '../api/generated';
import { formats } from '../api/offer';
import { t } from '../text/translate';
import { Confirm } from '../ui/Confirm';
import { Dialog } from '../ui/Dialog';
import { IconButton } from '../ui/Icon';
import { closeBook, downloadAll, downloadFile, save, travel } from './actions';
import { BookPicker } from './BookPicker';
import { Meter } from './Meter';
import { OpenForm } from './OpenForm';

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
        <BookPicker />
        <button onClick={() => (dialog.value = 'open')}>{t('open')}…</button>
        <span class="switches" data-repeats>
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
        </span>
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
        {open.has_file ? (
          <button title={t('exportHint')} onClick={() => save(open.source)}>
            {t('exportC', { name: open.source })}
          </button>
        ) : (
          <button onClick={downloadAll}>{t('downloadAll')}</button>
        )}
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
              <button class="primary" onClick={then(downloadAll)}>
                {t('downloadAll')}
              </button>
              {formats.value
                .filter(({ writable }) => writable)
                .map(({ file_name: name, label }) => (
                  <button key={name} title={label} onClick={then(() => downloadFile(name))}>
                    {name}
                  </button>
                ))}
            </div>
            <h3>{t('book')}</h3>
            <div class="row">
              <button onClick={() => (dialog.value = 'close')}>{t('closeBook')}…</button>
            </div>
          </div>
        </Dialog>
      )}
      {dialog.value === 'close' && (
        <Confirm
          title={t('closeBook')}
          text={t('closeWarning', { name: open.name })}
          onConfirm={() => closeBook(open)}
          onClose={shut}
        />
      )}
    </div>
  );
}
