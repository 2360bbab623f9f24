// A maker's questions, whose answers are the recipe of a new book or of an open one.
import { signal, type Signal } from '@preact/signals';

import { filter } from '../address';
import type { BookWorth } from '../api/books';
import { showStatus } from '../api/cluster';
import type { Named, Summary } from '../api/generated';
import { offer, storedGames } from '../api/offer';
import { useAnswer } from '../api/useAnswer';
import { keysIn } from '../edit/KeyFields';
import { roughly } from '../text/numbers';
import { t } from '../text/translate';
import { labelOf } from '../text/wording';
import { Field, Form, Question, Select } from '../ui/Form';
import { answersOf, bound, BUDGET, type Answers } from './answers';
import { EngineQuestion } from './EngineQuestion';
import { secondsOf } from './estimate';
import { FlashQuestion } from './FlashQuestion';
import { KeysQuestion } from './KeysQuestion';
import { MoreSettings } from './MoreSettings';
import { PeopleQuestion } from './PeopleQuestion';
import { buildNew, rebuild } from './start';

/** What has been typed into each form, which a visit to another view or a failed run leaves. */
const drafts = new Map<string, { recipe: string; answers: Signal<Answers> }>();

/** A book's form begins anew when its recipe has changed. */
function draftOf(book: string, first: Answers): Signal<Answers> {
  const [recipe, old] = [book && JSON.stringify(first), drafts.get(book)];
  const draft = old?.recipe === recipe ? old : { recipe, answers: signal(first) };
  drafts.set(book, draft);
  return draft.answers;
}

function useDuration(answers: Answers): string | undefined {
  const workers = useAnswer([offer.value?.workers], showStatus).data?.workers ?? [];
  const cores = workers.reduce((sum, { slots }) => sum + slots, 0);
  const seconds = cores ? secondsOf(answers, cores) : undefined;
  return seconds === undefined ? undefined : t('takesAbout', { time: roughly(seconds), cores });
}

export function NewBook() {
  const answers = draftOf('', answersOf({ filter: storedGames.peek() ? filter.peek() : {} }));
  const submit = (fields: FormData) =>
    buildNew(
      answers.value,
      answers.value.keys === 'polyglot' ? { key_scheme: 'polyglot' } : keysIn(fields),
    );
  return (
    <Form id="build" action={t('buildBook')} note={useDuration(answers.value)} onSubmit={submit}>
      <Question title={t('askName')}>
        <div class="pairs">
          <Field label={t('name')} required maxLength={80} {...bound(answers, 'name')} />
        </div>
      </Question>
      <Questions answers={answers} named={{}} />
    </Form>
  );
}

export function Rebuild({ open, known }: { open: Summary; known: BookWorth }) {
  const { settings: recipe, named, built } = known;
  const limit = { entries: built?.entries ?? (open.entries || BUDGET) };
  const first = answersOf({ side: open.side, format: built?.format, limit, ...recipe }, named);
  const answers = draftOf(open.id, first);
  const kept = Object.keys(named).filter((one) => !['model', 'device', 'games'].includes(one));
  return (
    <Form
      id={`rebuild ${open.id}`}
      action={t('rebuildWithEdits')}
      note={useDuration(answers.value)}
      onSubmit={() => rebuild(open.id, answers.value, recipe ? first : undefined)}
    >
      <p>
        {t('rebuildTakes', { pins: open.pins, bans: open.bans, weights: open.weights })}{' '}
        {t(open.has_file ? 'rebuildWrites' : 'rebuildReplaces')}{' '}
        {t(recipe ? 'recipeKept' : 'settingsUnknown')}{' '}
        {kept[0] && t('alsoKept', { settings: kept.map(labelOf).join(', ') })}
      </p>
      <Questions answers={answers} named={named} open={open} />
    </Form>
  );
}

function Questions(props: { answers: Signal<Answers>; named: Named; open?: Summary }) {
  const { answers, named, open } = props;
  return (
    <>
      <FlashQuestion answers={answers} />
      <Question title={t('askSide')}>
        <div class="pairs">
          <Select
            label={t('deviceSide')}
            hint={answers.value.side === 'both' ? t('bothHint') : undefined}
            options={(['black', 'white', 'both'] as const).map((side) => [side, t(side)])}
            {...bound(answers, 'side')}
          />
        </div>
      </Question>
      <KeysQuestion answers={answers} open={open} />
      <EngineQuestion answers={answers} />
      <PeopleQuestion answers={answers} named={named} />
      <MoreSettings answers={answers} />
    </>
  );
}
