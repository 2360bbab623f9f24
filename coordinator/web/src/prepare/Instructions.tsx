// What to know, as a list and as arrows.
import type { Instruction } from '../api/generated';
import type { Arrow } from '../board/Board';
import { cursor, showLine } from '../chess/game';
import { endOf, epdOf, lineTo, play, repliesOf, type Node } from '../chess/tree';
import { isLeftToPlayer, questionAt, type Outline } from '../repertoire/repertoire';
import { openMovesTo, Way } from '../repertoire/Way';
import { lossOf } from '../text/loss';
import { count, percent, points } from '../text/numbers';
import { t } from '../text/translate';

/** A reply and its answer share a colour and a number. More pairs would hide the pieces. */
const PAIRS = ['green', 'engine', 'purple', 'orange'] as const;

/** The opponent's moves from `fen` that have an answer, the likeliest first, by any move order. */
function answered(fen: string, all: Instruction[]): [string, Instruction][] {
  const replies = new Map(repliesOf(fen).map((reply) => [epdOf(reply.fen), reply.uci]));
  return all.flatMap((one) => {
    const reply = replies.get(epdOf(one.fen));
    return reply ? [[reply, one]] : [];
  });
}

const isAt = (one: Instruction, fen?: string) => fen !== undefined && epdOf(one.fen) === epdOf(fen);

/** The instruction for the position on the board, or else the likeliest replies with their answers. */
export function arrowsOf(all: Instruction[], outline: Outline): Arrow[] {
  const here = all.find((one) => isAt(one, cursor.value.fen));
  if (here) return [{ uci: here.uci, brush: here.vet?.trap ? 'red' : 'green' }];
  const open = isLeftToPlayer(outline, cursor.value) && outline.onward.get(epdOf(cursor.value.fen));
  if (open) return [{ uci: open.uci, brush: 'yellow' }];
  const ahead = answered(cursor.value.fen, all);
  const arrows = new Map<string, Arrow>();
  for (const [place, brush] of PAIRS.entries()) {
    const [reply, answer] = ahead[place] ?? [];
    for (const uci of reply && answer ? [reply, answer.uci] : []) {
      // One move may answer several replies, and then has all their numbers.
      const known = arrows.get(uci);
      arrows.set(
        uci,
        known
          ? { ...known, label: `${known.label},${place + 1}` }
          : { uci, brush, label: `${place + 1}` },
      );
    }
  }
  return [...arrows.values()];
}

/** Shows a move's position, and goes on along the likeliest line, also through an open move. */
function show(move: Node, outline: Outline): void {
  const [line, seen] = [lineTo(move), new Set<string>()];
  let end = endOf(line);
  while (!seen.has(epdOf(end.fen))) {
    seen.add(epdOf(end.fen));
    const next =
      questionAt(outline, end)?.answers[0] ??
      outline.onward.get(epdOf(end.fen)) ??
      repliesOf(end.fen).find((reply) => questionAt(outline, reply));
    if (next) end = play(end, next.uci);
  }
  showLine(lineTo(end), line.moves.split(' ').length - 1);
}

/** A gain in points of a hundred, with as many places as it takes to show one. */
const gainOf = (gain: number) => points(gain, gain && Math.abs(gain) < 0.00005 ? 3 : 2);

export function Instructions({ all, outline }: { all: Instruction[]; outline: Outline }) {
  const { fen, parent, uci } = cursor.value;
  const rows = all.flatMap(
    (one) => questionAt(outline, one)?.answers.map((move) => ({ one, move })) ?? [],
  );
  return (
    <>
      <table class="list" aria-label={t('whatToPlay')}>
        <thead>
          <tr>
            <th class="wide">{t('line')}</th>
            <th class="number">{t('reach')}</th>
            <th class="number">{t('gain')}</th>
            <th class="number share">{t('games')}</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ one, move }) => (
            <tr
              key={one.fen}
              aria-current={isAt(one, fen) || (isAt(one, parent?.fen) && one.uci === uci)}
            >
              <td>
                <button class="line" onClick={() => show(move, outline)}>
                  <Way outline={outline} node={move} />{' '}
                  {one.vet?.trap && <span class="tag bad">{t('trap')}</span>}
                  <small>{one.opening?.name}</small>
                  {one.vet?.trap && <small>{trapOf(one.vet)}</small>}
                </button>
              </td>
              <td class="number">{percent(one.reach, 1)}</td>
              <td class="number">{gainOf(one.gain)}</td>
              <td class="number share dim">{count(one.games)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <dl class="glossary">
        <dt>{t('reach')}</dt>
        <dd>{t('reachMeans')}</dd>
        <dt>{t('gain')}</dt>
        <dd>{t('gainMeans')}</dd>
        <dt class="share">{t('games')}</dt>
        <dd class="share">{t('gamesMeans')}</dd>
        {rows.some(({ move }) => openMovesTo(outline, move)[0]) && (
          <>
            <dt class="way">
              <i>{t('openMove')}</i>
            </dt>
            <dd>{t('openMoveMeans')}</dd>
          </>
        )}
      </dl>
    </>
  );
}

function trapOf(vet: NonNullable<Instruction['vet']>): string {
  const { refutation, found } = vet;
  return [
    lossOf({ ...vet, mate: 'mate' in vet.eval && vet.eval.mate < 0 ? vet.eval.mate : null }),
    refutation && t('refutation', { line: refutation }),
    found !== null && t('foundBy', { share: percent(found) }),
  ]
    .filter(Boolean)
    .join(' ');
}
