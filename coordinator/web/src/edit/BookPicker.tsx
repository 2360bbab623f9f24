import { bookId } from '../address';
import { t } from '../text/translate';
import { books, titleOf } from './book';

export function BookPicker() {
  return (
    <select
      aria-label={t('book')}
      value={bookId.value}
      onChange={(event) => (bookId.value = event.currentTarget.value)}
    >
      {books.value?.map((one) => (
        <option key={one.id} value={one.id}>
          {titleOf(one)}
        </option>
      ))}
    </select>
  );
}
