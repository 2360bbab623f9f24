import type { Signal } from '@preact/signals';

import type { Named } from '../api/generated';
import { t } from '../text/translate';
import { Field, Question, Select } from '../ui/Form';
import { bound, type Answers } from './answers';
import { ChosenGames } from './ChosenGames';
import { maiaOptions } from './models';

const fileName = (path: string) => path.split(/[/\\]/).at(-1) ?? path;

export function PeopleQuestion({ answers, named }: { answers: Signal<Answers>; named: Named }) {
  const models = [['', t('builtInModel')], ...maiaOptions()];
  const [own] = named.model ?? [];
  if (own && !models.some(([name]) => name === own)) models.push([own, fileName(own)]);
  return (
    <Question title={t('askPeople')}>
      <ChosenGames answers={answers} names={named.games?.map(fileName)} />
      <div class="pairs">
        <Select
          label={t('peopleModel')}
          hint={t('peopleModelHint')}
          options={models}
          {...bound(answers, 'model')}
        />
        <Field
          label={t('threshold')}
          hint={t('thresholdHint')}
          type="number"
          min={0}
          max={100}
          step={0.01}
          placeholder={answers.value.level ? '1.5' : '0.4'}
          {...bound(answers, 'threshold')}
        />
        <Field
          label={t('variety')}
          hint={t('varietyHint')}
          type="number"
          min={0}
          max={90}
          step="any"
          placeholder={t('automatic')}
          {...bound(answers, 'variety')}
        />
        <Field
          label={t('level')}
          hint={t('levelHint')}
          type="number"
          placeholder={t('strongest')}
          {...bound(answers, 'level')}
        />
      </div>
    </Question>
  );
}
