// A book's figures, each with what it means.
import type { BookResult } from '../api/generated';
import { count, percent, signed } from '../text/numbers';
import { t } from '../text/translate';
import type { Figure } from '../ui/Figures';

export const forecastFigure = (elo: number): Figure => ({
  name: t('forecastElo'),
  value: signed(elo),
  hint: t('forecastHint'),
});

export const bookMovesFigure = (moves: number): Figure => ({
  name: t('bookMoves'),
  value: count(moves, 1),
  hint: t('bookMovesHint'),
});

export function matchFigures(book: BookResult): Figure[] {
  const [low, high] = book.elo_interval.map(signed) as [string, string];
  const scores = [
    ['score', book.score],
    ['scoreFresh', book.score_when_fresh],
    ['scoreRepeating', book.score_when_repeating],
  ] as const;
  return [
    { name: t('measuredElo'), value: signed(book.elo), hint: t('measuredHint', { low, high }) },
    bookMovesFigure(book.book_moves_per_game),
    ...scores.flatMap(([name, score]) =>
      score === undefined
        ? []
        : { name: t(name), value: percent(score, 1), hint: t(`${name}Hint`) },
    ),
  ];
}
