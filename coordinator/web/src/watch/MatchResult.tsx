import { addressOf } from '../address';
import type { MatchReport } from '../api/generated';
import { runOutput, type ListedRun } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Figures } from '../ui/Figures';
import { matchFigures } from './figures';
import { useBookOf } from './useBookOf';

/** What tells one match from another. */
const markOf = ({ device, opponent, books }: MatchReport) =>
  JSON.stringify([device, opponent, books.map(({ games, elo }) => [games, elo.toFixed(6)])]);

export function MatchResult({ run }: { run: ListedRun }) {
  const report = useAnswer([run.id], (signal) => runOutput<MatchReport>(run.id, signal));
  const { book, worth } = useBookOf(run);
  const isAsPlayed =
    report.data && worth?.match && !worth.match_is_stale
      ? markOf(worth.match) === markOf(report.data)
      : false;
  return (
    <>
      <Awaited answer={report}>
        {({ books, device }) =>
          books.map((one, place) => (
            <div key={place} class="result">
              <Figures all={matchFigures(one)} />
              <p class="aside">
                {one.book}. {t('measuredBy', { device, games: count(one.games) })}
              </p>
            </div>
          ))
        }
      </Awaited>
      {isAsPlayed && (
        <footer>
          <a class="button" href={addressOf('edit', { book, tab: 'worth' })}>
            {t('openInEditor')}
          </a>
        </footer>
      )}
    </>
  );
}
