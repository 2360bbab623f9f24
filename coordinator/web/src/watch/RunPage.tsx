// One run: how it goes and, once it is done, what came of it and where to go next.
import { addressOf } from '../address';
import { download } from '../api/client';
import type { BuildReport, MatchReport } from '../api/generated';
import { storedGames } from '../api/offer';
import {
  buildReport,
  runFile,
  runOutput,
  runOutputInWords,
  runZip,
  showRun,
  type ListedRun,
} from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { openBook } from '../edit/actions';
import { books } from '../edit/book';
import { token } from '../settings';
import { said } from '../text/coordinator';
import { count, percent, signed } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Figures } from '../ui/Figures';
import { Message } from '../ui/Message';
import { attempt } from '../ui/notices';
import { matchFigures } from './figures';
import { RunItem } from './Runs';

const GAPS = 5;

type Props = { run: ListedRun };

const RESULTS: Record<string, ((props: Props) => preact.ComponentChildren) | undefined> = {
  build: Built,
  'books-build': Built,
  match: Played,
  'books-match': Played,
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

const openOf = ({ about }: ListedRun) => books.value?.find(({ id }) => id === about.book)?.id;

function Built({ run }: Props) {
  const { id } = run;
  const report = useAnswer([id], (signal) => buildReport(id, signal));
  const book = openOf(run);
  const toEditor = async () => {
    const names = ['book_session.json', 'book_keys.json', 'report.json'];
    const [content, book_keys, report] = await Promise.all(names.map((name) => runFile(id, name)));
    await openBook(`run-${id}.json`, { content, book_keys, report }, 'worth');
  };
  const fetched = (name: string, file: () => Promise<Blob>) => () =>
    attempt(async () => download(name, await file()));
  return (
    <>
      <Awaited answer={report}>{(data) => <BuildFigures {...data} />}</Awaited>
      <footer>
        <button class="primary" onClick={fetched(`book-${id}.zip`, () => runZip(id))}>
          {t('downloadAll')}
        </button>
        {book ? (
          <a class="button" href={addressOf('edit', { book, tab: 'worth' })}>
            {t('openInEditor')}
          </a>
        ) : (
          <button onClick={() => attempt(toEditor)}>{t('openInEditor')}</button>
        )}
        {token.value ? (
          <button onClick={fetched('report.html', () => runFile(id, 'report.html'))}>
            {t('report')}
          </button>
        ) : (
          <a class="button" href={`api/runs/${id}/files/report.html`} target="_blank">
            {t('report')}
          </a>
        )}
      </footer>
    </>
  );
}

function BuildFigures(report: BuildReport) {
  const { outlook, total_bytes: total, edits = [] } = report;
  return (
    <>
      <Figures
        all={[
          outlook && { name: t('forecastElo'), value: signed(outlook.elo) },
          { name: t('bookMoves'), value: count(report.book_moves_per_game, 1) },
          { name: t('entries'), value: count(report.entries) },
          {
            name: t('flash'),
            value: count(report.bytes),
            note: `${t('bytes')}${total ? `, ${t('withProbe', { n: count(total) })}` : ''}`,
          },
        ]}
      />
      <div class="stack">
        {edits.map((used) => (
          <p key={used.book}>{t('editsUsed', used)}</p>
        ))}
        {!edits[0] && <p class="dim">{t('noEditsUsed')}</p>}
        {report.warnings.map((warning, place) => (
          <div key={place} class="warn">
            <Message {...said(warning, t('aWarning'))} />
          </div>
        ))}
      </div>
      {report.gaps[0] && (
        <table class="list">
          <caption>{t('likeliestGaps')}</caption>
          <tbody>
            {report.gaps.slice(0, GAPS).map(({ line, fen, reach }) => (
              <tr key={fen}>
                <td class="number">{percent(reach, 2)}</td>
                <td class="wide">{line || fen}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

function Played({ run }: Props) {
  const report = useAnswer([run.id], (signal) => runOutput<MatchReport>(run.id, signal));
  const book = openOf(run);
  return (
    <>
      <Awaited answer={report}>
        {({ books, device }) =>
          books.map((one, place) => (
            <div key={place}>
              <Figures all={matchFigures(one)} />
              <p class="aside">
                {one.book}. {t('measuredBy', { device, games: count(one.games) })}
              </p>
            </div>
          ))
        }
      </Awaited>
      {book && (
        <footer>
          <a class="button" href={addressOf('edit', { book, tab: 'worth' })}>
            {t('openInEditor')}
          </a>
        </footer>
      )}
    </>
  );
}

function Ingested() {
  return (
    <footer>
      <span class="grow">{t('storeHas', { n: count(storedGames.value ?? 0) })}</span>
      <a class="button" href={addressOf('explore')}>
        {t('explore')}
      </a>
      <a class="button primary" href={addressOf('build')}>
        {t('buildBook')}
      </a>
    </footer>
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
      <button onClick={() => attempt(save)}>{t('downloadJson')}</button>
    </footer>
  );
}
