import type { Signal } from '@preact/signals';

import { offer } from '../api/offer';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Field, Question, Select } from '../ui/Form';
import { bound, type Answers } from './answers';

export function EngineQuestion({ answers }: { answers: Signal<Answers> }) {
  const { device, deviceNodes } = answers.value;
  const offered = offer.value?.devices ?? [];
  const options = [['', t('anyDevice')], ...offered.map((name) => [name])];
  if (device && !offered.includes(device))
    options.push([device, t('deviceAbsent', { name: device })]);
  return (
    <Question title={t('askEngine')}>
      <div class="pairs">
        <Select
          label={t('device')}
          hint={t(offered[0] ? 'deviceHint' : 'noDevices')}
          options={options}
          {...bound(answers, 'device')}
        />
        {device && (
          <Field
            label={t('deviceDepth')}
            hint={t('deviceDepthHint')}
            type="number"
            min={1}
            required={!deviceNodes}
            placeholder={deviceNodes && t('nodeCount', { n: count(Number(deviceNodes)) })}
            {...bound(answers, 'deviceDepth')}
          />
        )}
      </div>
    </Question>
  );
}
