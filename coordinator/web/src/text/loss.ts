import { count } from './numbers';
import { t } from './translate';

/** The coordinator counts a mate as about twice this, which no advantage short of it comes to. */
const MATE_CP = 5000;

/** Centipawns in pawns, unless they stand for a mate. */
export const costOf = (cp: number) =>
  cp < MATE_CP ? t('pawns', { n: count(cp / 100, 2) }) : t('aMate');

/** What a move gives away. `mate` is the moves to one that it misses or, below zero, allows. */
export function lossOf(move: { loss_cp: number; best: string; mate: number | null }): string {
  const { loss_cp, best, mate } = move;
  if (mate !== null) return t(mate > 0 ? 'missesMate' : 'allowsMate', { n: Math.abs(mate), best });
  return t('loses', { cost: costOf(loss_cp), best });
}
