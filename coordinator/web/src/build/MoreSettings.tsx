// What a recipe can say besides the answers to the questions.
import type { Signal } from '@preact/signals';

import { t } from '../text/translate';
import { Field, Lines, Select } from '../ui/Form';
import { bound, type Answers } from './answers';

const STRATEGIES = ['hybrid', 'engine', 'almanac', 'staged'] as const;

export function MoreSettings({ answers }: { answers: Signal<Answers> }) {
  const { depth, device } = answers.value;

  return (
    <details class="more">
      <summary>{t('moreSettings')}</summary>
      <div class="pairs">
        <Field
          label={t('nodes')}
          hint={t('nodesHint')}
          type="number"
          min={1}
          placeholder={depth ? t('depth', { depth }) : t('automatic')}
          {...bound(answers, 'nodes')}
        />
        <Field
          label={t('lineThreshold')}
          hint={t('lineThresholdHint')}
          type="number"
          min={0}
          max={100}
          step={0.01}
          placeholder={t('automatic')}
          {...bound(answers, 'lineThreshold')}
        />
        <Lines
          label={t('banOpenings')}
          hint={t('openingsHint')}
          {...bound(answers, 'banOpenings')}
        />
        <Lines label={t('pinOpenings')} {...bound(answers, 'pinOpenings')} />
        <Select
          label={t('strategy')}
          options={[['', t('automatic')], ...STRATEGIES.map((one) => [one, t(`strategy_${one}`)])]}
          {...bound(answers, 'strategy')}
        />
        <Select
          label={t('adapter')}
          options={[
            ['', t('adapterUnused')],
            ['yes', t('adapterCounted')],
          ]}
          {...bound(answers, 'adapter')}
        />
        {device && (
          <Field
            label={t('learn')}
            hint={t('learnHint')}
            type="number"
            min={0}
            placeholder="0"
            {...bound(answers, 'learn')}
          />
        )}
      </div>
    </details>
  );
}
