// What is amiss with the book as a whole.
import type { Summary } from '../api/generated';
import { said } from '../text/coordinator';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Message } from '../ui/Message';
import { checkMoves } from './actions';

export function Alerts({ open }: { open: Summary }) {
  return (
    <>
      {open.file_error && (
        <div class="banner bad">
          {t('fileUnreadable')} <Message {...said(open.file_error, '')} />
        </div>
      )}
      {open.skipped.map((game, place) => (
        <div key={place} class="banner warn">
          <Message {...said(game, t('gameSkipped'))} />
        </div>
      ))}
      {open.foreign_keys && <p class="banner bad">{t('foreignKeys')}</p>}

      {open.entries === 0 && open.roots > 0 && (
        <p class="banner warn">{t('onlyRoots', { n: count(open.roots) })}</p>
      )}
      {open.unchecked > 0 && (
        <p class="banner warn">
          {t('uncheckedMoves', { n: count(open.unchecked) })}{' '}
          <button class="small" onClick={checkMoves}>
            {t('checkNow')}
          </button>
        </p>
      )}
    </>
  );
}
