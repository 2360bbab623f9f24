// One run: how it goes and, once it is done, what came of it and where to go next.
import type { ComponentType } from 'preact';

import { addressOf } from '../address';
import { bookApi } from '../api/books';
import { download } from '../api/client';
import { runOutputInWords, showRun, type ListedRun } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { isUnbuilt } from '../edit/book';
import { said } from '../text/coordinator';
import { t } from '../text/translate';
import { Action } from '../ui/Action';
import { Message } from '../ui/Message';
import { BuildResult } from './BuildResult';
import { AfterGames, GamesResult } from './GamesResult';
import { MatchResult } from './MatchResult';
import { RunItem } from './Runs';

type Props = { run: ListedRun };

const RESULTS: Record<string, ComponentType<Props> | undefined> = {
  build: BuildResult,
  'books-build': BuildResult,
  match: MatchResult,
  'books-match': MatchResult,
  ingest: Ingested,
  review: Reviewed,
};

export function RunPage({ run }: Props) {
  const notes = useAnswer([run.id, run.note_count], (signal) => showRun(run.id, signal)).data
    ?.notes;
  const Result = RESULTS[run.operation] ?? Output;
  return (
    <section class="card" aria-label={t('thisRun')}>
      <ul class="items">
        <RunItem run={run} />
      </ul>
      {run.state === 'done' && <Result run={run} />}
      {run.state === 'failed' && run.operation === 'books-build' && <BackToForm run={run} />}
      {notes?.[0] && (
        <details>
          <summary class="dim">{t('notes', { n: notes.length })}</summary>
          <div class="stack">
            {notes.map((note, place) => (
              <div key={place}>
                <Message {...said(note, t('aNote'))} />
              </div>
            ))}
          </div>
        </details>
      )}
    </section>
  );
}

/** The form still has what was typed. */
function BackToForm({ run }: Props) {
  const { book } = run.about;
  const open = useAnswer([book], book ? bookApi(book).summary : undefined).data;
  if (!open) return null;
  const tab = isUnbuilt(open) ? 'new' : 'rebuild';
  return (
    <footer>
      <a class="button" href={addressOf('build', { tab, book: open.id })}>
        {t('changeSettings')}
      </a>
    </footer>
  );
}

function Ingested({ run }: Props) {
  return (
    <>
      <div class="stack">
        <GamesResult run={run} />
      </div>
      <AfterGames />
    </>
  );
}

function Reviewed({ run }: Props) {
  return (
    <footer>
      <a class="button primary" href={addressOf('drill', { tab: 'review', run: run.id })}>
        {t('showReview')}
      </a>
    </footer>
  );
}

function Output({ run }: Props) {
  const save = async () => {
    const output = await runOutputInWords(run.id);
    download(`run-${run.id}.json`, new Blob([JSON.stringify(output, null, 2)]));
  };
  return (
    <footer>
      {run.about.recipe && <span class="grow">{t('seeReleases')}</span>}
      <Action id={`download run ${run.id}`} work={save}>
        {t('downloadJson')}
      </Action>
    </footer>
  );
}
