// What the editor's buttons and keys do. They take turns, so that quick clicks keep their order.
import { signal } from '@preact/signals';

import { goTo } from '../address';
import { bookApi, uploadBook, type Upload } from '../api/books';
import { argumentsOf, download, kindOf } from '../api/client';
import type { Checked, ConfigureBook, EditBook, Line, Outcome, Summary } from '../api/generated';
import { line } from '../chess/game';
import { layout } from '../settings';
import { said } from '../text/coordinator';
import { lossOf } from '../text/loss';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { attempt, tell } from '../ui/notices';
import { adopt, book, refresh } from './book';

type Api = ReturnType<typeof bookApi>;

/** An edit that waits for the user to accept its warnings. */
export const warning = signal<{ asked: EditBook; outcome: Outcome } | undefined>(undefined);
/** A file that was not written, since it holds a newer book. */
export const spared = signal<{ name?: string; file: string } | undefined>(undefined);
/** How many actions are under way. */
export const pending = signal(0);

let last: Promise<void> = Promise.resolve();

function inTurn(work: (api: Api, open: Summary) => Promise<unknown>): Promise<void> {
  const id = book.value?.id;
  pending.value += 1;
  last = last.then(async () => {
    const open = book.value;
    if (open && open.id === id) await attempt(() => work(bookApi(id), open).catch(catchUp));
    pending.value -= 1;
  });
  return last;
}

async function catchUp(error: unknown): Promise<never> {
  if (kindOf(error) === 'conflict') await refresh();
  throw error;
}

export const edit = (asked: EditBook) =>
  inTurn(async (api, before) => {
    const outcome = await api.edit(asked);
    adopt(outcome.book);
    if (outcome.applied) tellChecked(newsOf(outcome, asked, before), outcome);
    else warning.value = { asked: { ...asked, revision: outcome.book.revision }, outcome };
  });

function newsOf({ added, removed, stranded, book }: Outcome, asked: EditBook, before: Summary) {
  const gone = removed.total + (asked.prune ? stranded.total : 0);
  const what = added.total === 1 ? (added.listed[0]?.text ?? '') : count(added.total);
  const news = [
    added.total > 0 && t('entriesAdded', { what }),
    gone > 0 && t('entriesRemoved', { n: count(gone) }),
  ];
  return (
    news.filter(Boolean).join(' ') || t(book.revision === before.revision ? 'noChange' : 'editKept')
  );
}

/** News is good only if the engine has seen every new move. */
function tellChecked(news: string, { unchecked, engine_error }: Checked, isBad = false): void {
  if (unchecked === 0) return tell(news, isBad ? 'warn' : 'good');
  const cause = engine_error ? said(engine_error, t('error_job')) : undefined;
  tell(
    `${news} ${t('unchecked', { n: count(unchecked) })} ${cause?.text ?? ''}`,
    'warn',
    cause?.detail,
  );
}

export const checkMoves = () =>
  inTurn(async (api) => {
    const checked = await api.check();
    adopt(checked.book);
    const losses = checked.losses.slice(0, 5).map((loss) => `${loss.text}: ${lossOf(loss)}`);
    const more = checked.losses.length - losses.length;
    if (more > 0) losses.push(t('andMore', { n: more }));
    tellChecked(
      losses.join(' ') || (checked.unchecked ? '' : t('allSound')),
      checked,
      losses.length > 0,
    );
  });

export function addLines(lines: Line[], alternative: boolean): void {
  if (book.value) void edit({ change: { add: { lines, side: book.value.side, alternative } } });
}

export const addLine = (alternative: boolean) => addLines([line.value], alternative);

export const configure = (settings: ConfigureBook) =>
  inTurn(async (api) => adopt(await api.configure(settings)));

export const travel = (way: 'undo' | 'redo') =>
  inTurn(async (api, open) => {
    if (open[way] === 0)
      return tell(t(way === 'redo' ? 'noRedo' : open.generation ? 'noUndoPastFile' : 'noUndo'));
    const now = await api.travel(way, open.revision);
    adopt(now);
    return tell(t(way === 'undo' ? 'undone' : 'redone', { n: count(now.entries) }));
  });

export const downloadFile = (name: string) => inTurn((api) => fetchFile(api, name));

async function fetchFile(api: Api, name: string): Promise<void> {
  const response = await api.file(name);
  download(name, await response.blob());
  const lost = Number(response.headers.get('tabiya-lost'));
  if (lost > 0) tell(t('lost', { name, n: count(lost) }), 'warn');
  else tell(t('downloaded', { name }));
}

export const downloadAll = () =>
  inTurn(async (api, open) => {
    const name = `${open.name.replace(/\.\w+$/, '')}.zip`;
    download(name, await api.zip(layout.value));
    tell(t('downloaded', { name }));
  });

/** Writes the book's own file or an export beside it. An upload has no folder, and is downloaded. */
export const save = (name?: string, overwrite = false) =>
  inTurn(async (api, open) => {
    if (!open.has_file) return fetchFile(api, name ?? open.name);
    try {
      const { paths, loss } = await api.save(name, overwrite);
      await refresh();
      const [news, lost] = [
        t('wrote', { path: paths.join(', ') }),
        loss && said(loss, t('someLost')),
      ];
      return lost ? tell(`${news} ${lost.text}`, 'warn', lost.detail) : tell(news);
    } catch (error) {
      const file = argumentsOf(error, 'editor-newer-file')?.name;
      if (typeof file !== 'string') throw error;
      spared.value = { name, file };
    }
  });

export const closeBook = () => inTurn((api) => api.close().then(refresh));

export async function openBook(name: string, files: Upload, tab?: string): Promise<void> {
  const { id, copy } = await uploadBook(name, files);
  goTo('edit', { book: id, tab });
  if (copy > 1) tell(t('freshCopy', { name }));
}
