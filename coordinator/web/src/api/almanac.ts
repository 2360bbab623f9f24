import { act, post } from './client';
import type { Almanac, AlmanacReport } from './generated';

export const MAX_BUDGET = 1000;

export const almanac = (asked: Almanac, signal: AbortSignal) =>
  post<AlmanacReport>('almanac', asked, signal);

export const downloadAlmanac = (asked: Almanac) => act<AlmanacReport>('almanac', asked);
