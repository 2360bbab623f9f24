// The book's entries, its lines, or its pins and bans, a page at a time.
import { signal } from '@preact/signals';
import { useEffect } from 'preact/hooks';

import { bookApi, type ListName } from '../api/books';
import type { EditChange, EditListed, Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { LineButton } from '../board/LineButton';
import { line } from '../chess/game';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { IconButton } from '../ui/Icon';
import { PAGE, Pager } from '../ui/Pager';
import { edit } from './actions';
import { MarkIcon } from './BookMarks';

const fresh = () => signal({ search: '', offset: 0 });
/** Each list keeps its own search while another is shown. */
const windows = { entries: fresh(), lines: fresh(), marks: fresh() };

function removal(name: ListName, { id, line }: EditListed): EditChange {
  if (id === null) return { release: line ?? { moves: '' } };
  return name === 'entries' ? { remove_entry: id } : { remove_line: id };
}

export function BookList({ open, name }: { open: Summary; name: ListName }) {
  const { search, offset } = windows[name].value;
  const move = (offset: number) => (windows[name].value = { search, offset });
  const page = useAnswer(
    [open.id, open.revision, search, offset],
    (signal) =>
      bookApi(open.id).list(name, { search, offset: `${offset}`, limit: `${PAGE}` }, signal),
    { delay: search ? 120 : 0 },
  );
  const isPastEnd = !page.stale && offset > 0 && page.data?.rows.length === 0;
  useEffect(() => void (isPastEnd && move(0)), [isPastEnd]);

  const row = (one: EditListed, revision: number) => (
    <tr
      key={one.id ?? one.text}
      aria-current={one.line?.moves === line.value.moves && one.line.fen === line.value.fen}
    >
      {one.key && (
        <td class="key">
          <code>{one.key}</code>
        </td>
      )}
      <td class="wide">
        <LineButton shown={one} ending={name !== 'lines'} />
      </td>
      <td class="marks">
        {one.weight !== undefined && (one.weight !== 1 || one.mark === 'weight') && (
          <small>{t('weighs', { n: one.weight })} </small>
        )}
        <MarkIcon mark={one.mark} checked={one.checked} loss_cp={one.loss_cp} />
      </td>
      <td>
        <IconButton
          icon={name === 'marks' ? 'close' : 'remove'}
          label={t(name === 'marks' ? 'releaseWhat' : 'removeWhat', { what: one.text ?? '' })}
          onClick={() => edit({ change: removal(name, one), revision })}
        />
      </td>
    </tr>
  );

  return (
    <>
      <header>
        {name === 'marks' ? (
          <p class="dim grow">{t('marksHint')}</p>
        ) : (
          <input
            class="grow"
            type="search"
            aria-label={t(name === 'entries' ? 'searchEntries' : 'searchLines')}
            placeholder={t('searchHint')}
            spellcheck={false}
            value={search}
            onInput={(event) =>
              (windows[name].value = { search: event.currentTarget.value, offset: 0 })
            }
          />
        )}
        <Pager offset={offset} total={page.data?.total ?? 0} onMove={move} />
      </header>
      <Awaited answer={page}>
        {({ rows, revision }) =>
          rows[0] ? (
            <table class="list" aria-label={t(name)}>
              <tbody>{rows.map((one) => row(one, revision))}</tbody>
            </table>
          ) : (
            <p class="empty">{t(search ? 'nothingFound' : 'nothingYet')}</p>
          )
        }
      </Awaited>
    </>
  );
}
