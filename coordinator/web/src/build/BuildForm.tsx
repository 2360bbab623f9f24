// The settings of a build: of a new book, or of an open one with its edits.
import { useEffect } from 'preact/hooks';

import { addressOf, filter, goTo } from '../address';
import { bookApi, uploadBook, type BookWorth } from '../api/books';
import type { Build, Filter, Summary } from '../api/generated';
import { offer } from '../api/offer';
import { startRun } from '../api/runs';
import { KeyFields, keysIn } from '../edit/KeyFields';
import { Filters } from '../explore/Filters';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Field, Form, Select, textOf } from '../ui/Form';
import { DepthField } from './DepthField';
import { changesOf, chosenOf, depthOf, nodesOf, settingsOf, textsOf } from './settings';

const BUDGET = 1500;

async function start(book: string, settings: Partial<Build>): Promise<void> {
  goTo('watch', { book, run: (await startRun('books-build', { book, settings })).id });
}

/** A new book is an empty one that is rebuilt. */
async function startNew(fields: FormData, settings: Partial<Build>): Promise<void> {
  const name = `${textOf(fields, 'name').replace(/\.json$/i, '')}.json`;
  const { id } = await uploadBook(name, keysIn(fields));
  await bookApi(id).configure({ side: settings.side });
  await start(id, settings).catch(async (error: { kind?: string }) => {
    if (error.kind !== 'broke_off') await bookApi(id).close();
    throw error;
  });
}

export function BuildForm({ open, known }: { open?: Summary; known?: BookWorth }) {
  const { games = 0, engine, devices = [] } = offer.value ?? {};
  const recipe = known?.settings;
  const shown = textsOf({
    side: open?.side,
    format: known?.built?.format,
    limit: { entries: known?.built?.entries ?? (open?.entries || BUDGET) },
    ...recipe,
  });
  const [deviceEffort, depth] = [recipe?.device?.effort, depthOf(recipe?.effort)];
  const deviceOptions = devices.map((name) => [name]);
  if (shown.device && !devices.includes(shown.device))
    deviceOptions.push([shown.device, t('deviceAbsent', { name: shown.device })]);
  const named = recipe?.games?.map(({ name }) => name).join(', ');
  const hasGames = Boolean(games || named);
  useEffect(() => void (recipe && (filter.value = chosenOf(recipe.filter))), []);

  const submit = (fields: FormData) => {
    const typed = Object.keys(shown).map((name) => [name, textOf(fields, name)]);
    const read = (texts: typeof shown, chosen: Filter = {}) =>
      settingsOf(texts, hasGames ? chosen : undefined, deviceEffort);
    const settings = read(Object.fromEntries(typed), filter.value);
    if (!open) return startNew(fields, settings);
    // The recipe keeps all the rest, exactly, and also what the form has no field for.
    return start(open.id, recipe ? changesOf(read(shown, recipe.filter), settings) : settings);
  };
  return (
    <Form action={t(open ? 'rebuildWithEdits' : 'buildBook')} onSubmit={submit}>
      {open ? (
        <p>
          {t('rebuildTakes', { pins: open.pins, bans: open.bans, weights: open.weights })}{' '}
          {t(open.has_file ? 'rebuildWrites' : 'rebuildReplaces')}{' '}
          {t(recipe ? 'recipeKept' : 'settingsUnknown')}
        </p>
      ) : (
        <Field label={t('name')} name="name" defaultValue="book" required maxLength={80} />
      )}
      <div class="pairs">
        <Select
          label={t('deviceSide')}
          name="side"
          first={shown.side}
          options={(['black', 'white', 'both'] as const).map((side) => [side, t(side)])}
        />
        <Select
          label={t('layout')}
          name="format"
          first={shown.format}
          options={(['array', 'packed'] as const).map((layout) => [layout, t(`${layout}Hint`)])}
        />
        <Field
          label={t('size')}
          name="size"
          type="number"
          min={1}
          required
          defaultValue={shown.size}
        />
        <Select
          label={t('countedIn')}
          name="unit"
          first={shown.unit}
          options={[
            ['entries', t('inEntries')],
            ['bytes', t('inBytes')],
          ]}
        />
        {deviceOptions[0] && (
          <>
            <Select
              label={t('device')}
              name="device"
              first={shown.device}
              options={[['', t('anyDevice')], ...deviceOptions]}
            />
            <DepthField depth={shown.depth} nodes={nodesOf(deviceEffort)} />
          </>
        )}
      </div>
      <p class="dim">
        {named
          ? t('buildsForNamed', { names: named })
          : games
            ? t('buildsFor', { n: count(games) })
            : t('buildsWithoutGames')}{' '}
        <a href={addressOf('build', { tab: 'games' })}>{t('addGames')}</a>{' '}
        {engine && t('checkedBy', { engine })}
      </p>
      {hasGames && <Filters />}
      <details>
        <summary>{t('moreSettings')}</summary>
        <div class="stack">
          <div class="pairs">
            <Field
              label={t('level')}
              name="level"
              type="number"
              placeholder={t('strongest')}
              defaultValue={shown.level}
            />
            <Field
              label={t('threshold')}
              name="threshold"
              type="number"
              min={0}

              placeholder="40"
              defaultValue={shown.threshold}
            />
            <Field
              label={t('variety')}
              name="variety"
              type="number"
              min={0}
              max={90}
              placeholder="20"
              defaultValue={shown.variety}
            />
            <Field
              label={t('nodes')}
              name="nodes"
              type="number"
              min={1}
              placeholder={depth ? t('depth', { depth }) : t('automatic')}
              defaultValue={shown.nodes}
            />
          </div>
          {!open && <KeyFields />}
        </div>
      </details>
    </Form>
  );
}
