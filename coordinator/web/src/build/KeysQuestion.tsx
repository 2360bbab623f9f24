import type { Signal } from '@preact/signals';

import type { Summary } from '../api/generated';
import { KeyFields } from '../edit/KeyFields';
import { t } from '../text/translate';
import { Question, Select } from '../ui/Form';
import { bound, type Answers } from './answers';

const OWNERS = ['computed', 'own', 'polyglot'] as const;

/** An open book keeps its keys, so only a new one is asked. */
export function KeysQuestion({ answers, open }: { answers: Signal<Answers>; open?: Summary }) {
  const chosen = OWNERS.find((one) => one === answers.value.keys) ?? 'computed';
  return (
    <Question title={t('askKeys')}>
      {open ? (
        <p class="dim">
          {t(open.own_table ? 'ownTable' : 'polyglotTable')} {t('keysKept')}
        </p>
      ) : (
        <>
          <Select
            label={t('keysFrom')}
            hint={t(`keys_${chosen}Hint`)}
            options={OWNERS.map((one) => [one, t(`keys_${one}`)])}
            {...bound(answers, 'keys')}
          />
          {chosen === 'own' && <KeyFields required />}
        </>
      )}
    </Question>
  );
}
