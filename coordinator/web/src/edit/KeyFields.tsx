// What tells a book's keys: a table, and a working session, a scheme or keys that are known.
import type { Upload } from '../api/books';
import { t } from '../text/translate';
import { Field, filesIn, Select, textOf } from '../ui/Form';

const SCHEMES = [
  ['literal', 'schemeLiteral'],
  ['polyglot', 'schemePolyglot'],
] as const;

const isNote = (file: File) => /keys.*\.json$/i.test(file.name);
const isSession = (file: File) => /\.json$/i.test(file.name) && !isNote(file);

export function keysIn(fields: FormData): Upload {
  const files = filesIn(fields, 'keys');
  const known = textOf(fields, 'known_key');
  return {
    zobrist: files.find((file) => !isNote(file) && !isSession(file)),
    keys_like: files.find(isSession),
    book_keys: files.find(isNote),
    key_scheme: SCHEMES.find(([name]) => name === textOf(fields, 'key_scheme'))?.[0],
    known_key: known ? known.split(/\s*\n\s*/) : undefined,
  };
}

export function KeyFields() {
  return (
    <>
      <Field label={t('keyFiles')} name="keys" type="file" multiple accept=".h,.c,.json" />
      <p class="dim">{t('keyFilesHint')}</p>
      <div class="pairs">
        <Select
          label={t('keyScheme')}
          name="key_scheme"
          options={[['', t('schemeUnnamed')], ...SCHEMES.map(([name, word]) => [name, t(word)])]}
        />
        <label>
          {t('knownKeys')}
          <textarea name="known_key" rows={2} spellcheck={false} placeholder="1. e4=0x1234abcd" />
        </label>
      </div>
    </>
  );
}
