// Names a draft, keeps it, and opens it in Drill.
import { useSignal } from '@preact/signals';

import { goTo } from '../address';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { Dialog } from '../ui/Dialog';
import { Form } from '../ui/Form';
import type { Draft } from './draft';
import { NameField } from './NameField';
import { likeliestFirst } from './order';
import { chosenName, freeName, named, shelf, shelve } from './shelf';

const WAYS = ['addToKept', 'replaceKept'] as const;

export function SaveDialog({ draft, onClose }: { draft: Draft; onClose: () => void }) {
  const side = useSignal(draft[0].side);
  const name = useSignal(freeName(draft[0].name));
  const way = useSignal<(typeof WAYS)[number]>('addToKept');
  const { lines } = draft.find((one) => one.side === side.value) ?? draft[0];
  const ofThisSide = shelf.value.filter((one) => one.side === side.value);
  const old = named(name.value.trim());

  const save = async () => {
    if (old && old.side !== side.value) throw new Error(t('nameTaken', { name: old.name }));
    const all = old && way.value === 'addToKept' ? [...old.lines, ...lines] : lines;
    const saved = await likeliestFirst({ name: name.value.trim(), side: side.value, lines: all });
    shelve(saved);
    chosenName.value = saved.name;
    onClose();
    goTo('drill');
  };

  return (
    <Dialog title={t('keepRepertoire')} onClose={onClose}>
      <Form action={t('saveAndDrill')} onSubmit={save}>
        <NameField name={name} />
        {draft[1] && (
          <div class="row">
            {t('youPlay')}
            <Choices
              label={t('youPlay')}
              all={['white', 'black'] as const}
              chosen={[side.value]}
              name={t}
              onChoose={(one) => (side.value = one)}
            />
          </div>
        )}
        {old?.side === side.value ? (
          <div class="row">
            {t('alreadyKept')}
            <Choices
              label={t('alreadyKept')}
              all={WAYS}
              chosen={[way.value]}
              name={t}
              onChoose={(one) => (way.value = one)}
            />
          </div>
        ) : (
          ofThisSide[0] && (
            <div class="row kept-names">
              <span class="dim">{t('orInto')}</span>
              {ofThisSide.map((one) => (
                <button
                  key={one.name}
                  type="button"
                  class="link"
                  onClick={() => (name.value = one.name)}
                >
                  {one.name}
                </button>
              ))}
            </div>
          )
        )}
        <p class="dim">
          {t(`movesFor_${side.value}`, { n: count(lines.length) })} {t('staysAsSaved')}
        </p>
      </Form>
    </Dialog>
  );
}
