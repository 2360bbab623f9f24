import type { Signal } from '@preact/signals';

import { CHIPS } from '../text/chips';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Field, Question, Select } from '../ui/Form';
import { bound, type Answers } from './answers';
import { entriesOf, entryBytes } from './estimate';

const KITS = [
  ['c', 'C'],
  ['arduino', 'Arduino'],
  ['micropython', 'MicroPython'],
  ['rust', 'Rust'],
];

function sizeHint(answers: Answers): string {
  const entries = entriesOf(answers);
  if (answers.unit === 'total') return t('totalHint');
  return answers.unit === 'entries'
    ? t('entriesHint', { bytes: count(entries * entryBytes(answers)) })
    : t('bytesHint', { entries: count(entries) });
}

export function FlashQuestion({ answers }: { answers: Signal<Answers> }) {
  const { target, kit } = answers.value;
  return (
    <Question title={t('askFlash')}>
      <div class="pairs">
        <Select
          label={t('chip')}
          options={Object.entries(CHIPS)}
          {...bound(answers, 'target')}
          value={target || (kit === 'arduino' ? 'avr' : 'cortex-m4')}
        />
        <Select label={t('kit')} options={KITS} {...bound(answers, 'kit')} />
        <Field
          label={t('size')}
          hint={sizeHint(answers.value)}
          type="number"
          min={1}
          required
          {...bound(answers, 'size')}
        />
        <Select
          label={t('countedIn')}
          options={[
            ['total', t('inTotal')],
            ['bytes', t('inBytes')],
            ['entries', t('inEntries')],
          ]}
          {...bound(answers, 'unit')}
        />
        <Select
          label={t('layout')}
          options={(['array', 'packed'] as const).map((layout) => [layout, t(`${layout}Hint`)])}
          {...bound(answers, 'format')}
        />
      </div>
    </Question>
  );
}
