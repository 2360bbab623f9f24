// The player's last review, which the daemon keeps as a run.
import type { Color } from 'chessops/types';

import { named, shelf } from '../repertoire/shelf';
import { kept } from '../storage';

export interface Asked {
  /** With its time, since another store at this address has other runs under the same numbers. */
  run: { id: number; submitted: string };
  player: string;
  /** The names of the repertoires. */
  against: Partial<Record<Color, string>>;
}

export const lastReview = kept<Asked | undefined>('localStorage', 'review', undefined);

/** The first of those `names` that is a repertoire for `side`, or else any that is. */
export const repertoireFor = (side: Color, ...names: (string | undefined)[]) =>
  [...names.map((name) => named(name ?? '')), ...shelf.value].find((one) => one?.side === side);
