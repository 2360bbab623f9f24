import { t } from '../text/translate';
import { Field } from '../ui/Form';

/** How deep a device searches. */
export const DepthField = ({ depth = 3 }: { depth?: number }) => (
  <Field
    label={t('deviceDepth')}
    name="depth"
    type="number"
    min={1}
    max={30}
    required
    defaultValue={depth}
  />
);
