import { bookId } from '../address';
import { clear } from '../chess/game';
import { t } from '../text/translate';
import { books, isClosed, titleOf } from './book';

function choose(id: string): void {
  // The moves on the board were meant for the book that has gone.
  if (isClosed.value) clear();
  bookId.value = id;
}

export function BookPicker() {
  return (
    <select
      aria-label={t('book')}
      value={bookId.value}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {isClosed.value && (
        <option value={bookId.value} disabled>
          {t('chooseBook')}
        </option>
      )}
      {books.value?.map((one) => (
        <option key={one.id} value={one.id}>
          {titleOf(one)}
        </option>
      ))}
    </select>
  );
}
