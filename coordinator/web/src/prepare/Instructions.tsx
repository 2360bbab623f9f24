// What to know, as a list and as arrows.
import { origin } from '../address';
import type { Almanac, Instruction } from '../api/almanac';
import type { Arrow } from '../board/Board';
import { cursor, line, showLine } from '../chess/game';
import { epdOf } from '../chess/tree';
import { count, percent, points } from '../text/numbers';
import { t } from '../text/translate';

/** Replies whose answers are drawn at once. More would hide the pieces. */
const AHEAD = 4;

const isHere = (one: Instruction) => epdOf(one.fen) === epdOf(cursor.value.fen);

/** The instruction for the position on the board, or else the likeliest replies with their answers. */
export function arrowsOf(instructions: Instruction[]): Arrow[] {
  const here = instructions.find(isHere);
  if (here) return [{ uci: here.uci, brush: here.vet?.trap ? 'red' : 'green' }];
  const follows = ({ play }: Instruction) => play.slice(0, -1).join(' ') === line.value.moves;
  const ahead = line.value.fen === origin.value.fen ? instructions.filter(follows) : [];
  return ahead
    .slice(0, AHEAD)
    .flatMap(({ play, uci, vet }): Arrow[] => [
      ...play.slice(-1).map((reply): Arrow => ({ uci: reply, brush: 'reply' })),
      { uci, brush: vet?.trap ? 'red' : 'green' },
    ]);
}

/** The number that goes before the move, if the line does not give it. */
function numberFor({ fen, line }: Instruction): string {
  const [, turn, , , , number] = fen.split(' ');
  return turn === 'w' ? `${number}. ` : line ? '' : `${number}… `;
}

export function Instructions({ almanac }: { almanac: Almanac }) {
  if (!almanac.instructions[0]) return <p class="empty">{t('noInstructions')}</p>;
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
        {almanac.instructions.map((one) => (
          <tr key={one.fen} aria-current={isHere(one)}>
            <td>
              <button
                class="line"
                onClick={() => showLine({ fen: origin.value.fen, moves: one.play.join(' ') })}
              >
                {one.line} {numberFor(one)}
                <b>{one.san}</b> {one.vet?.trap && <span class="tag bad">{t('trap')}</span>}
                <small>{one.opening?.name}</small>
                {one.vet?.trap && <small>{trapOf(one.vet)}</small>}
              </button>
            </td>
            <td class="number">{percent(one.reach, 1)}</td>
            <td class="number">{points(one.gain, 2)}</td>
            <td class="number share dim">{count(one.games)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function trapOf({ loss_cp, best, refutation, found }: NonNullable<Instruction['vet']>): string {
  return [
    t('loses', { cp: loss_cp, best }),
    refutation && t('refutation', { line: refutation }),
    found !== null && t('foundBy', { share: percent(found) }),
  ]
    .filter(Boolean)
    .join(' ');
}
