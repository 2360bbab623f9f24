import type { Effort } from '../api/generated';
import { t } from '../text/translate';
import { Field, numberIn } from '../ui/Form';

const DEPTH = 3;

/** How deep a device searches. */
export const DepthField = ({ effort = { depth: DEPTH } }: { effort?: Effort }) => (
  <Field
    label={t('deviceDepth')}
    name="depth"
    type="number"
    min={1}
    max={30}
    required
    defaultValue={'depth' in effort ? effort.depth : DEPTH}
  />
);

export const effortIn = (fields: FormData): Effort => ({
  depth: numberIn(fields, 'depth') ?? DEPTH,
});
