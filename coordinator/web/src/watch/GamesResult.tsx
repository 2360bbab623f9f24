// What came of adding a file of games.
import { addressOf } from '../address';
import type { Ingested } from '../api/generated';
import { runOutput, type ListedRun } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { said } from '../text/coordinator';
import { count } from '../text/numbers';
import { t, translated } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Figures } from '../ui/Figures';
import { Message } from '../ui/Message';

export function GamesResult({ run }: { run: ListedRun }) {
  const output = useAnswer([run.id], (signal) => runOutput<Ingested>(run.id, signal));
  return <Awaited answer={output}>{(read) => <Counts {...read} />}</Awaited>;
}

function Counts({ games, added, skipped, first_skipped, openings, warnings }: Ingested) {
  const reasons = Object.entries(skipped);
  const left = reasons.reduce((sum, [, n]) => sum + n, 0);
  const hasGames = games + left > 0;
  const firsts = new Map(Object.entries(first_skipped));
  return (
    <div class="counts">
      <Figures
        all={[
          hasGames && { name: t('gamesAdded'), value: count(added) },
          hasGames && { name: t('gamesKnown'), value: count(games - added) },
          hasGames && { name: t('gamesSkipped'), value: count(left) },
          openings > 0 && { name: t('openingsNamed'), value: count(openings) },
        ]}
      />
      {reasons.map(([reason, n]) => (
        <p key={reason} class="dim">
          {t('skippedFor', {
            reason: translated(`skip_${reason}`, t('skip_other')),
            n: count(n),
            line: count(firsts.get(reason)?.line ?? 0),
          })}
        </p>
      ))}
      {warnings.map((warning, place) => (
        <div key={place} class="warn">
          <Message {...said(warning, t('aNote'))} />
        </div>
      ))}
    </div>
  );
}

export function AfterGames() {
  return (
    <footer>
      <a class="button primary" href={addressOf('build')}>
        {t('buildBook')}
      </a>
      <a class="button" href={addressOf('explore')}>
        {t('explore')}
      </a>
    </footer>
  );
}
