import { signal } from '@preact/signals';

import { bookId } from '../address';
import type { Summary } from '../api/books';
import { Notation } from '../board/Notation';
import { Workspace } from '../board/Workspace';
import { MoveTable } from '../explore/MoveTable';
import { OpeningName } from '../explore/OpeningName';
import { useExplored } from '../explore/useExplored';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { pending } from './actions';
import { book, bookArrows, books, trouble, useProbe } from './book';
import { BookList } from './BookList';
import { Gaps } from './Gaps';
import { Here } from './Here';
import { OpenForm } from './OpenForm';
import { Toolbar } from './Toolbar';
import { Verify } from './Verify';
import { Warning } from './Warning';

const TABS = ['entries', 'lines', 'gaps', 'marks', 'games', 'verify'] as const;
const tab = signal<(typeof TABS)[number]>('entries');

export function Edit() {
  if (book.value) return <Editor open={book.value} />;
  const isLoading = !trouble.value && (bookId.value || !books.value);
  return (
    <main class="single">
      {trouble.value && <p class="banner bad">{trouble.value}</p>}
      {isLoading ? (
        <p class="empty">{t('working')}</p>
      ) : (
        <section class="card">
          <h2>{t('openBook')}</h2>
          <OpenForm />
        </section>
      )}
    </main>
  );
}

function Editor({ open }: { open: Summary }) {
  const [explored, probe] = [useExplored(), useProbe()];
  const counts: Partial<Record<string, number>> = {
    entries: open.entries,
    lines: open.lines,
    marks: open.pins + open.bans,
  };
  const name = (one: typeof tab.value) =>
    `${t(one)} ${counts[one] ? count(counts[one]) : ''}`.trim();
  const panels = {
    entries: <BookList key="entries" open={open} name="entries" />,
    lines: <BookList key="lines" open={open} name="lines" />,
    marks: <BookList key="marks" open={open} name="marks" />,
    gaps: <Gaps open={open} />,
    games: <MoveTable explored={explored} probe={probe} />,
    verify: <Verify open={open} />,
  };
  return (
    <div class="editor" aria-busy={pending.value > 0}>
      <Toolbar open={open} />
      {open.foreign_keys && <p class="banner bad">{t('foreignKeys')}</p>}
      <Workspace arrows={bookArrows(probe)}>
        <section class="card">
          <OpeningName explored={explored.data} />
          <Notation />
          <Here open={open} probe={probe} />
        </section>
        <section class="card" key={open.id}>
          <Choices
            class="tabs"
            label={t('book')}
            all={TABS}
            chosen={[tab.value]}
            name={name}
            onChoose={(one) => (tab.value = one)}
          />
          {panels[tab.value]}
        </section>
      </Workspace>
      <Warning />
    </div>
  );
}
