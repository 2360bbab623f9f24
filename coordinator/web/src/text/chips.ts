import type { Target } from '../api/generated';

/** What their makers call the chips, in every language. */
export const CHIPS: Record<Target, string> = {
  'cortex-m4': 'Cortex-M4',
  'cortex-m0': 'Cortex-M0',
  avr: 'AVR',
};
