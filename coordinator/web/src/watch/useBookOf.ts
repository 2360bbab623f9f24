import { bookApi } from '../api/books';
import type { ListedRun } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { books } from '../edit/book';

/** The book that a run was for, if that is still open, and what it is worth now. */
export function useBookOf({ about }: ListedRun) {
  const book = books.value?.find(({ id }) => id === about.book)?.id;
  const { data, stale } = useAnswer([book], book ? bookApi(book).worth : undefined, {
    every: 5000,
  });
  return { book, worth: data, isLoading: stale || !books.value };
}
