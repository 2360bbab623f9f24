import { addressOf, bookId, tab } from '../address';
import type { Summary } from '../api/generated';
import { Workspace } from '../board/Workspace';
import { MoveTable } from '../explore/MoveTable';
import { OpeningName } from '../explore/OpeningName';
import { useExplored } from '../explore/useExplored';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { Failure } from '../ui/Message';

import { Alerts } from './Alerts';
import { book, bookArrows, books, isClosed, trouble, useProbe } from './book';
import { BookList } from './BookList';
import { ClosedBook } from './ClosedBook';
import { Gaps } from './Gaps';
import { Here } from './Here';
import { OpenForm } from './OpenForm';
import { Toolbar } from './Toolbar';
import { waiting } from './turns';
import { Verify } from './Verify';

import { Worth } from './Worth';

const TABS = ['worth', 'entries', 'lines', 'gaps', 'marks', 'games', 'verify'] as const;

export function Edit() {
  if (book.value) return <Editor key={book.value.id} open={book.value} />;
  const isLoading = !trouble.value && !isClosed.value && (bookId.value || !books.value);
  return (
    <main class="single">
      {trouble.value !== undefined && <Failure error={trouble.value} class="banner" />}
      {isClosed.value && (
        <section class="card">
          <ClosedBook />
        </section>
      )}
      {isLoading ? (
        <p class="empty">{t('working')}</p>
      ) : (
        <section class="card">
          <h2>{t('openBook')}</h2>
          <OpenForm />
          <p class="aside">
            <a href={addressOf('build')}>{t('orBuild')}</a>
          </p>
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
    marks: open.pins + open.bans + open.weights,
  };
  const shown = TABS.find((one) => one === tab.value) ?? 'entries';
  const name = (one: typeof shown) => `${t(one)} ${counts[one] ? count(counts[one]) : ''}`.trim();
  const panels = {
    worth: <Worth open={open} />,
    entries: <BookList key="entries" open={open} name="entries" />,
    lines: <BookList key="lines" open={open} name="lines" />,
    marks: <BookList key="marks" open={open} name="marks" />,
    gaps: <Gaps open={open} />,
    games: <MoveTable explored={explored} probe={probe} />,
    verify: <Verify open={open} />,
  };
  return (
    <div class="editor" aria-busy={waiting.value.length > 0}>
      <Toolbar open={open} />
      <Alerts open={open} />
      <Workspace
        arrows={bookArrows(probe)}
        title={<OpeningName explored={explored.data} />}
        footer={<Here open={open} probe={probe} />}
      >
        <section class="card">
          <Choices
            class="tabs"
            label={t('book')}
            all={TABS}
            chosen={[shown]}
            name={name}
            onChoose={(one) => (tab.value = one)}
          />
          {panels[shown]}
        </section>
      </Workspace>
    </div>
  );
}
