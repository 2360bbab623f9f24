// Where no game goes on, the moves that the built-in model expects of people.
import type { Explored, Probe } from '../api/generated';
import { book } from '../edit/book';
import { percent } from '../text/numbers';
import { t } from '../text/translate';
import { EngineScore, MoveRow } from './MoveRow';

const SHOWN = 8;

function whyNoGames({ stored_games, status }: Explored) {
  if (stored_games === 0) return 'noGamesStored';
  return status === 'past_ply_limit' ? 'tooDeep' : 'noGamesHere';
}

export function Predictions(props: { explored: Explored; probe?: Probe; isStale: boolean }) {
  const { explored, probe, isStale } = props;
  const isOwn = (san: string) => probe?.moves.some((one) => one.san === san && one.id !== null);
  const moves = Object.entries(explored.model_shares)
    .sort(([, a], [, b]) => b - a)
    .filter(([san], rank) => rank < SHOWN || (!isStale && isOwn(san)));
  if (!moves[0]) return <p class="empty">{t('gameOver')}</p>;
  const isScored = moves.some(([san]) => explored.scores[san]);
  return (
    <>
      <p class="aside">
        <span class="tag warn">{t('byModel')}</span> {t(whyNoGames(explored))} {t('modelStandsIn')}
      </p>
      <table class="moves" aria-label={t('expectedMoves')}>
        <thead>
          <tr>
            <th>{t('move')}</th>
            <th colSpan={2}>{t('expectedShare')}</th>
            {isScored && <th class="number">{t('engine')}</th>}
            {book.value && <th class="marks">{t('book')}</th>}
          </tr>
        </thead>
        <tbody>
          {moves.map(([san, share]) => (
            <MoveRow key={san} san={san} probe={probe} isStale={isStale}>
              <td class="number">{percent(share, 1)}</td>
              <td class="wide">
                <div class="likelihood" style={{ width: `${100 * share}%` }} />
              </td>
              {isScored && <EngineScore explored={explored} san={san} />}
            </MoveRow>
          ))}
        </tbody>
      </table>
      {isScored && (
        <dl class="glossary">
          <dt>{t('engine')}</dt>
          <dd>{t('engineMeans')}</dd>
        </dl>
      )}
    </>
  );
}
