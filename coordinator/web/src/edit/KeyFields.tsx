// What tells a book's keys: a table, and a working session, a scheme or keys that are known.
import type { Upload } from '../api/books';
import { t } from '../text/translate';
import { Field, filesIn, Lines, Select, textOf } from '../ui/Form';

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

export function KeyFields({ required = false }) {
  return (
    <>
      <Field
        label={t('keyFiles')}
        hint={t('keyFilesHint')}
        name="keys"
        type="file"
        multiple
        required={required}
        accept=".h,.c,.json"
      />
      <div class="pairs">
        <Select
          label={t('keyScheme')}
          hint={t('keySchemeHint')}
          name="key_scheme"
          options={[['', t('schemeUnnamed')], ...SCHEMES.map(([name, word]) => [name, t(word)])]}
        />
        <Lines
          label={t('knownKeys')}
          hint={t('knownKeysHint')}
          name="known_key"
          placeholder="1. e4=0x1234abcd"
        />
      </div>
    </>
  );
}
