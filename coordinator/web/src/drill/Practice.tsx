// The page plays the opponent, and the player finds the repertoire's moves.
import { goTo } from '../address';
import { explore } from '../api/explorer';
import { useAnswer } from '../api/useAnswer';
import { Board, type Arrow } from '../board/Board';
import { MoveField } from '../board/MoveField';
import { orientation, showLine } from '../chess/game';
import { lineTo, numbered } from '../chess/tree';
import { outlineOf, type Outline, type Repertoire } from '../repertoire/repertoire';
import { openMovesTo, Way } from '../repertoire/Way';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Figures } from '../ui/Figures';
import { cardOf } from './cards';
import { DayDone } from './DayDone';
import { planOf, type Plan } from './plan';
import { useSession, type Session } from './useSession';

export function Practice({ repertoire }: { repertoire: Repertoire }) {
  const session = useSession(repertoire);
  const { asked, shown, miss, right } = session;
  const plan = planOf(repertoire);
  const arrows: Arrow[] = [];
  if (miss?.move) arrows.push({ uci: miss.move.uci, brush: 'red' });
  if (miss) asked?.answers.forEach(({ uci }) => arrows.push({ uci, brush: 'green' }));
  return (
    <main class="workspace practice">
      <div class="table">
        <div class="stage" data-verdict={miss?.move ? 'wrong' : right === shown ? 'right' : ''}>
          <Board
            node={shown}
            orientation={repertoire.side}
            frozen={!asked}
            arrows={arrows}
            onMove={session.answer}
          />
        </div>
        {session.question && (
          <div class="row tight entry">
            <MoveField label={t('yourMove')} onEnter={session.answer} />
          </div>
        )}
      </div>
      <div class="panels">
        <section class="card" aria-label={t('practise')}>
          {session.question ? (
            <Asking outline={outlineOf(repertoire)} session={session} />
          ) : (
            <DayDone plan={plan} session={session} />
          )}
          <Progress plan={plan} session={session} />
        </section>
        <Answered outline={outlineOf(repertoire)} plan={plan} session={session} />
      </div>
    </main>
  );
}

function promptOf({ asked, miss, shown, right }: Session): [tone: string, text: string] {
  const move = asked?.answers.map(({ san }) => san).join(t('orMove')) ?? '';
  if (miss?.move) return ['bad', t('wrongMove', { san: miss.move.san, move })];
  if (miss) return ['', t('theMoveIs', { move })];
  if (asked) return ['', t(cardOf(asked) ? 'findMove' : 'findNewMove')];
  return right === shown ? ['good', t('rightMove')] : ['dim', t('playingOn')];
}

function Asking({ outline, session }: { outline: Outline; session: Session }) {
  const { asked, shown, miss, right } = session;
  const line = lineTo(shown);
  const opening = useAnswer([line], (signal) => explore(line, {}, signal)).data?.opening;
  const [tone, prompt] = promptOf(session);
  const open = openMovesTo(outline, shown);
  const toExplore = () => {
    orientation.value = outline.side;
    showLine(line);
    goTo('explore');
  };
  return (
    <div class="stack asking">
      <div class="row prompt" aria-live="polite">
        <h2 class={`grow ${tone}`}>{prompt}</h2>
        {right && <span class="tag good">✓ {numbered(right)}</span>}
      </div>
      <div class="position">
        {opening && (
          <h3>
            <span class="dim">{opening.eco}</span> {opening.name}
          </h3>
        )}
        <p class="played">
          <Way outline={outline} node={shown} />
        </p>
        {open[0] && (
          <p class="note">{t('leftToYouBefore', { moves: open.map(numbered).join(', ') })}</p>
        )}
      </div>
      <div class="row">
        <button aria-disabled={!asked || Boolean(miss)} onClick={() => miss ?? session.reveal()}>
          {t('showMove')}
        </button>
        <button onClick={toExplore}>{t('exploreThis')}</button>
      </div>
    </div>
  );
}

function Progress({ plan, session }: { plan: Plan; session: Session }) {
  const left = new Set([...plan.due, ...plan.fresh, ...session.extra]);
  const done = [...session.results.keys()].filter((one) => !left.has(one)).length;
  return (
    <div class="standing">
      {session.question && (
        <label class="row tight today">
          <progress class="grow" max={done + left.size} value={done} />
          {t('leftToday', { n: count(left.size) })}
        </label>
      )}
      <Figures
        all={[
          { name: t('cardsKnown'), value: count(plan.known.length) },
          { name: t('cardsDue'), value: count(plan.due.length) },
          { name: t('cardsNew'), value: count(plan.unseen.length) },
        ]}
      />
    </div>
  );
}

/** The latest first. A move that is to be asked again is not given away. */
function Answered({ outline, plan, session }: { outline: Outline; plan: Plan; session: Session }) {
  const rows = [...session.results].filter(
    ([one]) => one !== session.question && !plan.due.includes(one),
  );
  if (!rows[0]) return null;
  return (
    <section class="card">
      <table class="list" aria-label={t('doneSoFar')}>
        <tbody>
          {rows.reverse().map(([{ node, answers }, isRight]) => (
            <tr key={node.fen}>
              <td class="wide">
                <Way outline={outline} node={answers[0]} />
              </td>
              <td class={`number ${isRight ? 'good' : 'dim'}`}>
                {isRight ? '✓' : t('neededHelp')}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
