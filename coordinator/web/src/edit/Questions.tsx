// What the editor has to ask before it goes on. It may come while any view or book is shown.
import { t } from '../text/translate';
import { Confirm } from '../ui/Confirm';
import { save, spared, warnings } from './actions';
import { titleById } from './book';
import { Warning } from './Warning';

export function Questions() {
  const [[held], newer] = [warnings.value, spared.value];
  if (held) return <Warning key={JSON.stringify(held.asked)} {...held} />;
  return newer ? (
    <Confirm
      title={t('overwrite')}
      text={`${titleById(newer.meant)}: ${t('newerFile', { name: newer.file })}`}
      onConfirm={() => save(newer.name, true, newer.meant)}
      onClose={() => (spared.value = undefined)}
    />
  ) : null;
}
