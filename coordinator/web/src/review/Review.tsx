// The player's own games against their repertoires.
import { runId } from '../address';
import type { ReviewReport } from '../api/generated';
import { hasCode } from '../api/messages';
import { listRuns, runOutput } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import type { Arrow } from '../board/Board';
import { Workspace } from '../board/Workspace';
import { cursor } from '../chess/game';
import { epdOf, play, rootAt } from '../chess/tree';
import { shelf } from '../repertoire/shelf';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { RunItem } from '../watch/Runs';
import { Findings } from './Findings';
import { lastReview } from './last';
import { ReviewForm } from './ReviewForm';

/** Shows the review that the address names, or else the player's last. */
export function Review() {
  const last = lastReview.value;
  const id = runId.value || last?.run.id;
  const runs = useAnswer([id], id ? listRuns : undefined, { every: 1000 }).data;
  const listed = runs?.find((one) => one.id === id && one.operation === 'review');
  const asked = listed?.submitted === last?.run.submitted ? last : undefined;
  const run = runId.value || asked ? listed : undefined;
  const isDone = run?.state === 'done';
  const found = useAnswer(
    [id],
    isDone ? (signal) => runOutput<ReviewReport>(run.id, signal) : undefined,
  );
  const review = found.stale ? undefined : found.data;
  return (
    <Workspace arrows={review ? arrowsOf(review) : []}>
      {hasCode(run?.error?.message ?? null, 'review-not-covered') ? (
        <p class="card empty bad" role="alert">
          {t('noneCovered')}
        </p>
      ) : isDone ? (
        <Awaited answer={{ ...found, data: review }}>
          {(data) => <Findings key={id} review={data} against={asked?.against ?? {}} />}
        </Awaited>
      ) : (
        run && (
          <ul class="card items">
            <RunItem run={run} />
          </ul>
        )
      )}
      {shelf.value[0] && <ReviewForm />}
    </Workspace>
  );
}

/** In green the move that was due, and in red what was played. */
function arrowsOf({ lapses, gaps }: ReviewReport): Arrow[] {
  const { fen } = cursor.value;
  const here = [...lapses, ...gaps].find((one) => epdOf(one.fen) === epdOf(fen));
  if (!here) return [];
  return [...new Set([...here.played.map(({ san }) => san), here.due])].map((san) => ({
    uci: play(rootAt(fen), san).uci,
    brush: san === here.due ? 'green' : 'red',
  }));
}
