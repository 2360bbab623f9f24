import { t } from '../text/translate';
import { books } from './book';
import { BookPicker } from './BookPicker';

/** Stands in place of a book that was closed elsewhere, until the user chooses another. */
export function ClosedBook() {
  return (
    <div class="stack">
      <p class="warn" role="alert">
        {t('bookClosed')}
      </p>
      {books.value?.[0] && <BookPicker />}
    </div>
  );
}
