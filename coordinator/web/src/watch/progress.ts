import type { ProgressStage } from '../api/generated';

/** Where a stage's bar stands, and the work that was done when it got there. */
export interface Bar {
  stage: number;
  done: number;
  share: number;
}

/**
 * A stage's total is an estimate, which may grow. So the new work fills its share of what is left
 * of the bar, and the bar never goes back:
 *
 *     share′ = share + (1 − share) × (done′ − done) / (total − done)
 */
export function advance(old: Bar | undefined, { number, done, total }: ProgressStage): Bar {
  const bar =
    old?.stage === number && old.done <= done ? old : { stage: number, done: 0, share: 0 };
  if (!total || done === bar.done) return bar;
  const part = (done - bar.done) / (Math.max(total, done) - bar.done);
  return { stage: number, done, share: bar.share + (1 - bar.share) * part };
}
