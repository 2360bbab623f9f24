import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Field } from '../ui/Form';
import { DEPTH } from './settings';

/** How deep a device searches. It may stay empty if the device is held to `nodes` instead. */
export const DepthField = ({
  depth = String(DEPTH),
  nodes,
}: {
  depth?: string;
  nodes?: number;
}) => (
  <Field
    label={t('deviceDepth')}
    name="depth"
    type="number"
    min={1}
    required={!nodes}
    placeholder={nodes ? t('nodeCount', { n: count(nodes) }) : undefined}
    defaultValue={depth}
  />
);
