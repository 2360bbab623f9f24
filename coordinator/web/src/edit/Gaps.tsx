// Where games most often leave the book.
import { bookApi } from '../api/books';
import type { Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { LineButton } from '../board/LineButton';
import { percent } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { edit } from './actions';

export function Gaps({ open, most }: { open: Summary; most?: number }) {
  const { side } = open;
  const gaps = useAnswer([open.id, open.revision, side], (signal) =>
    bookApi(open.id).gaps(side, signal),
  );
  return (
    <>
      <header>
        <p class="dim">{t('gapsHint')}</p>
      </header>
      <Awaited answer={gaps}>
        {(all) => (
          <table class="list" aria-label={t('gaps')}>
            <tbody>
              {all.slice(0, most).map((gap, place) => (
                // By place, so that the focus stays on the next gap's button when one is filled.
                <tr key={place}>
                  <td class="number">{percent(gap.reach, 2)}</td>
                  <td class="wide">
                    <LineButton shown={gap} />
                  </td>
                  <td>
                    <button
                      class="small"
                      onClick={() => gap.line && edit({ change: { fill: gap.line } })}
                    >
                      {t('fill')}
                    </button>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Awaited>
    </>
  );
}
