// The ways to get a repertoire.
import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';

import { addressOf, goTo } from '../address';
import { bookApi } from '../api/books';
import type { Summary } from '../api/generated';
import { book, books } from '../edit/book';
import { BookPicker } from '../edit/BookPicker';
import { draftOfPgn, type Draft } from '../repertoire/draft';
import { SaveDialog } from '../repertoire/SaveDialog';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { attempt, tell } from '../ui/notices';
import { restoreBackup } from './backup';

export function Sources() {
  const [draft, isReading] = [useSignal<Draft | undefined>(undefined), useSignal(false)];
  const take = async (read: () => Promise<Draft>) => {
    if (isReading.value) return;
    isReading.value = true;
    await attempt(async () => (draft.value = await read()));
    isReading.value = false;
  };
  const fromBook = ({ id, name }: Summary) =>
    take(async () => draftOfPgn(name, await (await bookApi(id).file('book.pgn')).blob()));
  const restore = (file: File) =>
    attempt(async () => {
      tell(t('restored', { n: count(await restoreBackup(file)) }));
      goTo('drill');
    });
  const open = book.value;
  return (
    <main class="starters">
      <section class="card" aria-label={t('newRepertoire')} aria-busy={isReading.value}>
        <div class="stack">
          <h2>{t('newRepertoire')}</h2>
          <p class="dim">{t('whatIsRepertoire')}</p>
        </div>
        <ul class="items">
          <Source hint={t('fromPrepareHint')}>
            <a class="button primary" href={addressOf('prepare')}>
              {t('fromPrepare')}
            </a>
          </Source>
          <Source hint={t('fromPgnHint')}>
            <Upload
              label={t('fromPgn')}
              accept=".pgn,.txt,.zip,.gz,.bz2,.zst"
              onChoose={(file) => take(() => draftOfPgn(file.name, file))}
            />
          </Source>
          {open ? (
            <Source
              hint={books.value?.[1] ? <BookPicker /> : t('fromBookHint', { name: open.name })}
            >
              <button onClick={() => fromBook(open)}>{t('fromBook')}</button>
            </Source>
          ) : (
            <Source hint={t('fromNoBookHint')}>
              <a class="button" href={addressOf('edit')}>
                {t('fromBook')}
              </a>
            </Source>
          )}
          <Source hint={t('fromBackupHint')}>
            <Upload label={t('fromBackup')} accept=".json" onChoose={restore} />
          </Source>
        </ul>
      </section>
      {draft.value && <SaveDialog draft={draft.value} onClose={() => (draft.value = undefined)} />}
    </main>
  );
}

function Source({ hint, children }: { hint: ComponentChildren; children: ComponentChildren }) {
  return (
    <li>
      {children}
      <p>{hint}</p>
    </li>
  );
}

function Upload(props: { label: string; accept: string; onChoose: (file: File) => unknown }) {
  return (
    <label class="button">
      {props.label}
      <input
        class="unseen"
        type="file"
        accept={props.accept}
        onChange={({ currentTarget: field }) => {
          if (field.files?.[0]) props.onChoose(field.files[0]);
          field.value = '';
        }}
      />
    </label>
  );
}
