import type { Signal } from '@preact/signals';

import { t } from '../text/translate';

export function NameField({ name }: { name: Signal<string> }) {
  return (
    <label>
      {t('repertoireName')}
      <input
        required
        autofocus
        pattern=".*\S.*"
        maxLength={80}
        value={name.value}
        onInput={({ currentTarget: field }) => (name.value = field.value)}
      />
    </label>
  );
}
