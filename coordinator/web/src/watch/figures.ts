import type { BookResult } from '../api/generated';
import { count, percent, signed } from '../text/numbers';
import { t } from '../text/translate';
import type { Figure } from '../ui/Figures';

export const matchFigures = ({ elo, elo_interval: [low, high], ...book }: BookResult): Figure[] => [
  {
    name: t('measuredElo'),
    value: signed(elo),
    note: t('interval', { low: signed(low), high: signed(high) }),
  },
  { name: t('bookMoves'), value: count(book.book_moves_per_game, 1) },
  { name: t('score'), value: percent(book.score, 1) },
];
