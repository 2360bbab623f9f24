// The forms that start work: adding games, a build, a rebuild with the edits, and a match.
import type { ComponentType } from 'preact';

import { addressOf, bookId, tab } from '../address';
import { bookApi } from '../api/books';
import type { Summary } from '../api/generated';
import { offer } from '../api/offer';
import { useAnswer } from '../api/useAnswer';
import { book, isClosed } from '../edit/book';
import { BookPicker } from '../edit/BookPicker';
import { ClosedBook } from '../edit/ClosedBook';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { Choices } from '../ui/Choices';
import { NewBook, Rebuild } from './BuildForm';
import { GamesForm } from './GamesForm';
import { MatchForm } from './MatchForm';

const TABS = ['new', 'rebuild', 'match', 'games'] as const;

export function Build() {
  const shown = TABS.find((one) => one === tab.value) ?? 'new';
  const panels = {
    new: <NewBook />,
    rebuild: <OfBook Panel={Recipe} />,
    match: <OfBook Panel={MatchForm} />,
    games: <GamesForm />,
  };
  return (
    <main class="single wide">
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

function OfBook({ Panel }: { Panel: ComponentType<{ open: Summary }> }) {
  const open = book.value;
  if (isClosed.value) return <ClosedBook />;
  if (!open) {
    return (
      <p class="empty">
        {bookId.value ? t('working') : <a href={addressOf('edit')}>{t('noBookYet')}</a>}
      </p>
    );
  }
  return (
    <>
      <header>
        <span aria-hidden="true">{t('book')}</span>
        <BookPicker />
      </header>
      <Panel key={open.id} open={open} />
    </>
  );
}

function Recipe({ open }: { open: Summary }) {
  const worth = useAnswer([open.generation], bookApi(open.id).worth);
  return <Awaited answer={worth}>{(known) => <Rebuild open={open} known={known} />}</Awaited>;
}
