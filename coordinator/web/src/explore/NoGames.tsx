import { addressOf } from '../address';
import { t } from '../text/translate';

const PLACES = [
  ['getGames', 'database.lichess.org', 'getGamesHow'],
  ['openingNames', 'github.com/lichess-org/chess-openings', 'getNamesHow'],
] as const;

function Place({ of: [what, place, how] }: { of: (typeof PLACES)[number] }) {
  return (
    <p class="where">
      {t(what)}:{' '}
      <a href={`https://${place}`} target="_blank" rel="noreferrer">
        {place}
      </a>
      <span class="dim">{t(how)}</span>
    </p>
  );
}

/** What a newcomer needs while the store is empty. */
export function NoGames() {
  return (
    <div class="stack">
      <h2>
        <a href={addressOf('build', { tab: 'games' })}>{t('addGames')}</a> {t('whyGames')}
      </h2>
      {PLACES.map((place) => (
        <Place key={place[0]} of={place} />
      ))}
    </div>
  );
}

export function NoNames() {
  return (
    <div class="stack">
      <Place of={PLACES[1]} />
      <p>
        <a href={addressOf('build', { tab: 'games' })}>{t('addNames')}</a>
      </p>
    </div>
  );
}
