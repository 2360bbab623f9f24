// What to know, as a list and as arrows.
import { origin } from '../address';
import type { Instruction } from '../api/generated';
import type { Arrow } from '../board/Board';
import { cursor, showLine } from '../chess/game';
import { epdOf, play, repliesOf, rootAt } from '../chess/tree';
import { lossOf } from '../text/loss';
import { count, percent } from '../text/numbers';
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
export function arrowsOf(all: Instruction[]): Arrow[] {
  const here = all.find((one) => isAt(one, cursor.value.fen));
  if (here) return [{ uci: here.uci, brush: here.vet?.trap ? 'red' : 'green' }];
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

/** Shows its position, with its move next, and after that the likeliest line of the others. */
function show(first: Instruction, all: Instruction[]): void {
  const [moves, left] = [[...first.play], new Set(all)];
  for (let one: Instruction | undefined = first; one;) {
    left.delete(one);
    const next: [string?, Instruction?] =
      answered(play(rootAt(one.fen), one.uci).fen, [...left])[0] ?? [];
    moves.push(one.uci, next[0] ?? '');
    one = next[1];
  }
  showLine({ fen: origin.value.fen, moves: moves.join(' ') }, first.play.length);
}

/** The number that goes before the move, if the line does not give it. */
function numberFor({ fen, line }: Instruction): string {
  const [, turn, , , , number] = fen.split(' ');
  return turn === 'w' ? `${number}. ` : line ? '' : `${number}… `;
}

export function Instructions({ all }: { all: Instruction[] }) {
  const { fen, parent, uci } = cursor.value;
  return (
    <table class="list" aria-label={t('instructions')}>
      <thead>
        <tr>
          <th class="wide">{t('line')}</th>
          <th class="number" title={t('reachHint')}>
            {t('reach')}
          </th>
          <th class="number" title={t('gainHint')}>
            {t('gain')}
          </th>
          <th class="number share">{t('games')}</th>
        </tr>
      </thead>
      <tbody>
        {all.map((one) => (
          <tr
            key={one.fen}
            aria-current={isAt(one, fen) || (isAt(one, parent?.fen) && one.uci === uci)}
          >
            <td>
              <button class="line" onClick={() => show(one, all)}>
                {one.line} {numberFor(one)}
                <b>{one.san}</b> {one.vet?.trap && <span class="tag bad">{t('trap')}</span>}
                <small>{one.opening?.name}</small>
                {one.vet?.trap && <small>{trapOf(one.vet)}</small>}
              </button>
            </td>
            <td class="number">{percent(one.reach, 1)}</td>
            <td class="number">
              {t('inHundred', {
                n: one.gain < 0.001 ? `<${count(0.1, 1)}` : count(100 * one.gain, 1),
              })}
            </td>
            <td class="number share dim">{count(one.games)}</td>
          </tr>
        ))}
      </tbody>
    </table>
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
