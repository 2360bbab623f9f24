import { addressOf } from '../address';
import { offer } from '../api/offer';
import { t } from '../text/translate';

/** How to put games into this very store. */
export function NoGames() {
  const store = offer.value?.store?.replace(/^.*[^\w/.-].*$/, '"$&"') ?? 'STORE';
  return (
    <p class="empty">
      {t('noGamesStored')} <a href={addressOf('build', { tab: 'games' })}>{t('addGames')}</a>{' '}
      {t('orRun')} <code>tabiya ingest games.pgn --store {store}</code>
    </p>
  );
}
