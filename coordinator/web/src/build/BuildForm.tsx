// The settings of a build: of a new book, or of an open one with its edits.
import { useEffect } from 'preact/hooks';

import { addressOf, filter, goTo } from '../address';
import { bookApi, uploadBook, type BookWorth } from '../api/books';
import type { Build, Layout, Side, Summary } from '../api/generated';
import { offer } from '../api/offer';
import { startRun } from '../api/runs';
import { keyFiles, KeyFilesField } from '../edit/OpenForm';
import { Filters } from '../explore/Filters';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Field, filesIn, Form, numberIn, Select, textOf } from '../ui/Form';
import { DepthField, effortIn } from './DepthField';

const BUDGET = 1500;

/** Settings that the form has no field for stay as they were. */
function settingsOf(fields: FormData, earlier: Build): Build {
  const [size = BUDGET, format] = [numberIn(fields, 'size'), textOf(fields, 'format') as Layout];
  const [nodes, device] = [numberIn(fields, 'nodes'), textOf(fields, 'device')];
  return {
    ...earlier,
    side: textOf(fields, 'side') as Side,
    format,
    limit: textOf(fields, 'unit') === 'bytes' ? { bytes: [format, size] } : { entries: size },
    effort: nodes ? { nodes } : undefined,
    threshold: numberIn(fields, 'threshold'),
    level: numberIn(fields, 'level'),
    variety: (numberIn(fields, 'variety') ?? 0) / 100,
    device: device ? { name: device, effort: effortIn(fields) } : undefined,
    filter: offer.value?.games ? filter.value : undefined,
  };
}

async function start(book: string, settings: Build): Promise<void> {
  goTo('watch', { book, run: (await startRun('books-build', { book, settings })).id });
}

/** A new book is an empty one that is rebuilt. */
async function startNew(fields: FormData, settings: Build): Promise<void> {
  const name = `${textOf(fields, 'name').replace(/\.json$/i, '')}.json`;
  const { id } = await uploadBook(name, keyFiles(filesIn(fields, 'keys')));
  await bookApi(id).configure({ side: settings.side });
  await start(id, settings).catch(async (error: { kind?: string }) => {
    if (error.kind !== 'broke_off') await bookApi(id).close();
    throw error;
  });
}

export function BuildForm({ open, known }: { open?: Summary; known?: BookWorth }) {
  const { games = 0, engine, devices = [] } = offer.value ?? {};
  const earlier = known?.settings ?? {};
  const { limit = { entries: known?.built?.entries ?? (open?.entries || BUDGET) } } = earlier;
  useEffect(
    () => void (earlier.filter && (filter.value = { ratings: [], speeds: [], ...earlier.filter })),
    [],
  );
  const submit = (fields: FormData) =>
    open ? start(open.id, settingsOf(fields, earlier)) : startNew(fields, settingsOf(fields, {}));
  return (
    <Form action={t(open ? 'rebuildWithEdits' : 'buildBook')} onSubmit={submit}>
      {open ? (
        <p>
          {t('rebuildTakes', { pins: open.pins, bans: open.bans, weights: open.weights })}{' '}
          {t(open.has_file ? 'rebuildWrites' : 'rebuildReplaces')}{' '}
          {!known?.settings && t('settingsUnknown')}
        </p>
      ) : (
        <Field label={t('name')} name="name" defaultValue="book" required maxLength={80} />
      )}
      <div class="pairs">
        <Select
          label={t('deviceSide')}
          name="side"
          first={open?.side}
          options={(['black', 'white', 'both'] as const).map((side) => [side, t(side)])}
        />
        <Select
          label={t('layout')}
          name="format"
          first={earlier.format ?? known?.built?.format}
          options={(['array', 'packed'] as const).map((layout) => [layout, t(`${layout}Hint`)])}
        />
        <Field
          label={t('size')}
          name="size"
          type="number"
          min={1}
          required
          defaultValue={'entries' in limit ? limit.entries : limit.bytes[1]}
        />
        <Select
          label={t('countedIn')}
          name="unit"
          first={'bytes' in limit ? 'bytes' : 'entries'}
          options={[
            ['entries', t('inEntries')],
            ['bytes', t('inBytes')],
          ]}
        />
        {devices[0] && (
          <>
            <Select
              label={t('device')}
              name="device"
              first={earlier.device?.name}
              options={[['', t('anyDevice')], ...devices.map((name) => [name])]}
            />
            <DepthField effort={earlier.device?.effort} />
          </>
        )}
      </div>
      <p class="dim">
        {games ? t('buildsFor', { n: count(games) }) : t('buildsWithoutGames')}{' '}
        <a href={addressOf('build', { tab: 'games' })}>{t('addGames')}</a>{' '}
        {engine && t('checkedBy', { engine })}
      </p>
      {games > 0 && <Filters />}
      <details>
        <summary>{t('moreSettings')}</summary>
        <div class="stack">
          <div class="pairs">
            <Field
              label={t('level')}
              name="level"
              type="number"
              placeholder={t('strongest')}
              defaultValue={earlier.level ?? undefined}
            />
            <Field
              label={t('threshold')}
              name="threshold"
              type="number"
              min={0}
              max={1000}
              placeholder="40"
              defaultValue={earlier.threshold ?? undefined}
            />
            <Field
              label={t('variety')}
              name="variety"
              type="number"
              min={0}
              max={90}
              placeholder="0"
              defaultValue={earlier.variety ? Math.round(100 * earlier.variety) : undefined}
            />
            <Field
              label={t('nodes')}
              name="nodes"
              type="number"
              min={1}
              placeholder={t('automatic')}
              defaultValue={
                earlier.effort && 'nodes' in earlier.effort ? earlier.effort.nodes : undefined
              }
            />
          </div>
          {!open && <KeyFilesField />}
        </div>
      </details>
    </Form>
  );
}
