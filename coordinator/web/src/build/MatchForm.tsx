import { signal } from '@preact/signals';

import { addressOf } from '../address';
import type { Opponent, Summary } from '../api/generated';
import { offer } from '../api/offer';
import { startRun } from '../api/runs';
import { t } from '../text/translate';
import { Field, Form, Select } from '../ui/Form';
import { bound, DEPTH } from './answers';
import { maiaOptions } from './models';
import { follow } from './start';

/** An opponent is a network's name, or a device's after this. */
const DEVICE = 'device:';

/** They stay from one book to the next, so that books are compared alike. */
const answers = signal({
  device: '',
  depth: String(DEPTH),
  opponent: '',
  players: 'strangers',
  rounds: '1000',
  owners: '100',
});

export function MatchForm({ open }: { open: Summary }) {
  const devices = offer.value?.devices ?? [];
  const device = devices.find((name) => name === answers.value.device) ?? devices[0];
  if (!device) return <p class="empty">{t('noDevices')}</p>;
  if (open.entries === 0) {
    return (
      <p class="empty">
        {t('nothingToMatch')} <a href={addressOf('build', { tab: 'rebuild' })}>{t('buildIt')}</a>
      </p>
    );
  }
  const { depth, opponent: chosen, players } = answers.value;
  const counted = players === 'owners' ? 'owners' : 'rounds';
  const submit = async () => {
    const engine = (name: string) => ({ name, effort: { depth: Number(depth) } });
    let opponent: Opponent = chosen ? { network: chosen } : 'club';
    if (chosen.startsWith(DEVICE)) opponent = { engine: engine(chosen.slice(DEVICE.length)) };
    const settings = {
      conditions: { device: engine(device), opponent },
      [counted]: Number(answers.value[counted]),
    };
    follow(await startRun('books-match', { book: open.id, settings }));
  };
  return (
    <Form id={`match ${open.id}`} action={t('playMatch')} onSubmit={submit}>
      <p>{t('matchHint')}</p>
      <div class="pairs">
        <Select
          label={t('device')}
          options={devices.map((name) => [name])}
          {...bound(answers, 'device')}
          value={device}
        />
        <Field
          label={t('deviceDepth')}
          hint={t('deviceDepthHint')}
          type="number"
          min={1}
          required
          {...bound(answers, 'depth')}
        />
        <Select
          label={t('opponent')}
          hint={chosen.startsWith(DEVICE) ? t('sameDepth') : chosen && t('maiaFetched')}
          options={[
            ['', t('clubPlayer')],
            ...maiaOptions(),
            ...devices.map((name) => [DEVICE + name, name]),
          ]}
          {...bound(answers, 'opponent')}
        />
        <Select
          label={t('matchPlayers')}
          options={[
            ['strangers', t('strangers')],
            ['owners', t('repeatingOwners')],
          ]}
          {...bound(answers, 'players')}
        />
        <Field
          key={counted}
          label={t(counted)}
          hint={t(`${counted}Hint`)}
          type="number"
          min={1}
          required
          {...bound(answers, counted)}
        />
      </div>
    </Form>
  );
}
