// A finished build: its figures, and the ways on to its kit, its report, a match and the editor.
import { addressOf, goTo, type View, type Within } from '../address';
import { uploadBook } from '../api/books';
import { download } from '../api/client';
import type { BuildReport, Reported } from '../api/generated';
import { buildReport, runFile, runZip, type ListedRun } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { CHIPS } from '../text/chips';
import { said } from '../text/coordinator';
import { count, percent } from '../text/numbers';
import { t, type Word } from '../text/translate';
import { Action } from '../ui/Action';
import { Awaited } from '../ui/Awaited';
import { Figures } from '../ui/Figures';
import { Message } from '../ui/Message';
import { bookMovesFigure, forecastFigure } from './figures';
import { useBookOf } from './useBookOf';

const GAPS = 5;

/** Whether a book's figures are those of a report. JSON may not keep a number's last digit. */
const isOf = (built: Reported, report: BuildReport) =>
  built.side === report.side &&
  built.format === report.format &&
  built.entries === report.entries &&
  Math.abs(built.book_moves_per_game - report.book_moves_per_game) < 1e-9 &&
  Math.abs((built.outlook?.elo ?? 0) - (report.outlook?.elo ?? 0)) < 1e-9;

/** Opens the run's own book beside any that has taken its place, and gives its id. */
async function openCopy(run: number): Promise<string> {
  const names = ['book_session.json', 'book_keys.json', 'report.json'];
  const [content, book_keys, report] = await Promise.all(names.map((name) => runFile(run, name)));
  return (await uploadBook(`run-${run}.json`, { content, book_keys, report })).id;
}

export function BuildResult({ run }: { run: ListedRun }) {
  const report = useAnswer([run.id], (signal) => buildReport(run.id, signal));
  return <Awaited answer={report}>{(data) => <Built run={run} report={data} />}</Awaited>;
}

function Built({ run, report }: { run: ListedRun; report: BuildReport }) {
  const { outlook, edits = [] } = report;
  return (
    <div class="result">
      <Figures
        all={[
          outlook && forecastFigure(outlook.elo),
          bookMovesFigure(report.book_moves_per_game),
          { name: t('entries'), value: count(report.entries), hint: t('entryHint') },
          {
            name: t('flash'),
            value: count(report.bytes),
            note: t('bytes'),
            hint:
              report.total_bytes > 0
                ? t('withProbe', { n: count(report.total_bytes), chip: CHIPS[report.target] })
                : undefined,
          },
        ]}
      />
      <NextSteps run={run} report={report} />
      <div class="stack aside">
        <p>{report.games ? t('builtFor', { n: count(report.games) }) : t('builtWithoutGames')}</p>
        {edits.map((used) => (
          <p key={used.book}>{t('editsUsed', used)}</p>
        ))}
        {!edits[0] && <p>{t('noEditsUsed')}</p>}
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
                <td class="number">{percent(reach, 1)}</td>
                <td class="wide">{line || fen}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

function NextSteps({ run, report }: { run: ListedRun; report: BuildReport }) {
  const { id } = run;
  const { book, worth, isLoading } = useBookOf(run);
  const isThisBook = Boolean(worth?.built && isOf(worth.built, report));
  const step = (word: Word, view: View, within: Within) =>
    isThisBook ? (
      <a class="button" href={addressOf(view, { ...within, book })}>
        {t(word)}
      </a>
    ) : (
      <Action
        id={`open run ${id}`}
        work={async () => goTo(view, { ...within, book: await openCopy(id) })}
      >
        {t(word)}
      </Action>
    );
  return (
    <>
      <div class="row aside">
        <Action
          id={`download run ${id}`}
          class="primary"
          work={async () => download(`book-${id}.zip`, await runZip(id))}
        >
          {t('downloadAll')}
        </Action>
        <a class="button" href={addressOf('watch', { run: id, tab: 'report' })}>
          {t('report')}
        </a>
        {!isLoading && step('playMatch', 'build', { tab: 'match' })}
        {!isLoading && step('openInEditor', 'edit', { tab: 'worth' })}
      </div>
      <p class="aside">
        {t('kitHint')} {worth && !isThisBook && t('rebuiltSince')}
      </p>
    </>
  );
}
