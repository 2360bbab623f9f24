// What is done to a repertoire as a whole.
import { batch, useSignal } from '@preact/signals';

import { download } from '../api/client';
import { NameField } from '../repertoire/NameField';
import { pgnOf } from '../repertoire/pgn';
import type { Repertoire } from '../repertoire/repertoire';
import { chosenName, discard, named, shelve } from '../repertoire/shelf';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Confirm } from '../ui/Confirm';
import { Dialog } from '../ui/Dialog';
import { Form } from '../ui/Form';
import { downloadBackup } from './backup';

export function Upkeep({ repertoire }: { repertoire: Repertoire }) {
  const { name, side, lines } = repertoire;
  const asking = useSignal<'rename' | 'delete' | undefined>(undefined);
  const close = () => (asking.value = undefined);
  return (
    <div class="stack">
      <div class="row">
        <button
          disabled={!lines[0]}
          onClick={() => download(`${name}.pgn`, new Blob([pgnOf(repertoire)]))}
        >
          {t('downloadPgn')}
        </button>
        <button onClick={() => (asking.value = 'rename')}>{t('renameRepertoire')}</button>
        <button onClick={() => (asking.value = 'delete')}>{t('deleteRepertoire')}</button>
      </div>
      <p class="dim">
        {t(`movesFor_${side}`, { n: count(lines.length) })} {t('keptInBrowser')}{' '}
        <button class="link" onClick={downloadBackup}>
          {t('downloadBackup')}
        </button>
      </p>
      {asking.value === 'rename' && <Rename repertoire={repertoire} onClose={close} />}
      {asking.value === 'delete' && (
        <Confirm
          title={t('deleteRepertoire')}
          text={t('deleteWarning', { name })}
          onConfirm={() => discard(repertoire)}
          onClose={close}
        />
      )}
    </div>
  );
}

function Rename({ repertoire, onClose }: { repertoire: Repertoire; onClose: () => void }) {
  const typed = useSignal(repertoire.name);
  const rename = async () => {
    const name = typed.value.trim();
    if (name !== repertoire.name && named(name)) throw new Error(t('nameTaken', { name }));
    batch(() => {
      shelve({ ...repertoire, name }, repertoire.name);
      chosenName.value = name;
      onClose();
    });
  };
  return (
    <Dialog title={t('renameRepertoire')} onClose={onClose}>
      <Form action={t('renameRepertoire')} onSubmit={rename}>
        <NameField name={typed} />
      </Form>
    </Dialog>
  );
}
