// The forms that start work: adding games, a build, a rebuild with the edits, and a match.
import { addressOf, bookId, tab } from '../address';
import { bookApi } from '../api/books';
import type { Summary } from '../api/generated';
import { offer } from '../api/offer';
import { useAnswer } from '../api/useAnswer';
import { book } from '../edit/book';
import { BookPicker } from '../edit/BookPicker';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Choices } from '../ui/Choices';
import { BuildForm } from './BuildForm';
import { GamesForm } from './GamesForm';
import { MatchForm } from './MatchForm';

const TABS = ['new', 'rebuild', 'match', 'games'] as const;

export function Build() {
  const shown = TABS.find((one) => one === tab.value) ?? 'new';
  const open = book.value;
  const ofBook = (Panel: (props: { open: Summary }) => preact.ComponentChildren) =>
    open ? (
      <>
        <header>
          <BookPicker />
        </header>
        <Panel key={open.id} open={open} />
      </>
    ) : (
      <p class="empty">
        {bookId.value ? t('working') : <a href={addressOf('edit')}>{t('noBookYet')}</a>}
      </p>
    );
  const panels = {
    new: <BuildForm />,
    rebuild: ofBook(Rebuild),
    match: ofBook(MatchForm),
    games: <GamesForm />,
  };
  return (
    <main class="single">
      {offer.value?.workers === 0 && <p class="banner warn">{t('noWorkers')}</p>}
      <section class="card">
        <Choices
          class="tabs"
          label={t('build')}
          all={TABS}
          chosen={[shown]}
          name={(one) => t(`tab_${one}`)}
          onChoose={(one) => (tab.value = one)}
        />
        {offer.value && panels[shown]}
      </section>
    </main>
  );
}

function Rebuild({ open }: { open: Summary }) {
  const worth = useAnswer([open.generation], bookApi(open.id).worth);
  return (
    <Awaited answer={worth}>
      {(known) => <BuildForm key={JSON.stringify(known.settings)} open={open} known={known} />}
    </Awaited>
  );
}
