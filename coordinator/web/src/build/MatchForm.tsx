import { goTo } from '../address';
import type { Opponent, Summary } from '../api/generated';
import { offer } from '../api/offer';
import { startRun } from '../api/runs';
import { t } from '../text/translate';
import { Field, Form, numberIn, Select, textOf } from '../ui/Form';
import { DepthField } from './DepthField';

export function MatchForm({ open }: { open: Summary }) {
  const devices = (offer.value?.devices ?? []).map((name) => [name]);
  if (!devices[0]) {
    return (
      <p class="empty">
        {t('noDevices')} <code>--device /usr/games/fairymax</code>
      </p>
    );
  }
  const submit = async (fields: FormData) => {
    const engine = (field: string) => ({
      name: textOf(fields, field),
      effort: { depth: Number(textOf(fields, 'depth')) },
    });
    const opponent: Opponent = textOf(fields, 'opponent') ? { engine: engine('opponent') } : 'club';
    const settings = {
      conditions: { device: engine('device'), opponent },
      rounds: numberIn(fields, 'rounds'),
    };
    goTo('watch', { run: (await startRun('books-match', { book: open.id, settings })).id });
  };
  return (
    <Form action={t('playMatch')} onSubmit={submit}>
      <p>{t('matchHint')}</p>
      <div class="pairs">
        <Select label={t('device')} name="device" options={devices} />
        <DepthField />
        <Select
          label={t('opponent')}
          name="opponent"
          options={[['', t('clubPlayer')], ...devices]}
        />
        <Field
          label={t('rounds')}
          name="rounds"
          type="number"
          min={1}
          max={1_000_000}
          required
          defaultValue={1000}
        />
      </div>
    </Form>
  );
}
