import type { Side } from './generated';
import { startRunOn } from './runs';

export const startReview = (repertoire: string, player: string, color: Side, file: File) =>
  startRunOn('review', file, (games) => ({ repertoire, player, color, games }));
