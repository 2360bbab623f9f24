// What the editor's buttons and keys do.
import { signal } from '@preact/signals';

import { goTo } from '../address';
import { uploadBook, type Upload } from '../api/books';
import { argumentsOf, download } from '../api/client';
import type { Checked, ConfigureBook, EditBook, Line, Outcome, Summary } from '../api/generated';
import { clear, line } from '../chess/game';
import { layout } from '../settings';
import { said } from '../text/coordinator';
import { lossOf } from '../text/loss';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { tell } from '../ui/notices';
import { adopt, book, close, refresh } from './book';
import { inTurn, type Turn } from './turns';

/** The edits that wait for the user to accept their warnings. Each outcome names its book. */
export const warnings = signal<{ asked: EditBook; outcome: Outcome }[]>([]);
/** A file that was not written, since it holds a newer book. */
export const spared = signal<{ meant: Summary; name?: string; file: string } | undefined>(
  undefined,
);

export const edit = (asked: EditBook, meant?: Summary) =>
  inTurn(
    [asked],
    async ({ api, open, say }) => {
      const outcome = await api.edit(asked);
      adopt(outcome.book);
      if (outcome.applied) return sayChecked(say, newsOf(outcome, asked, open), outcome);
      const held = { asked: { ...asked, revision: outcome.book.revision }, outcome };
      warnings.value = [...warnings.value, held];
    },
    { meant },
  );

function newsOf({ added, removed, stranded, book }: Outcome, asked: EditBook, before: Summary) {
  const { change, prune } = asked;
  const gone = removed.total + (prune ? stranded.total : 0);
  const what = added.total === 1 ? (added.listed[0]?.text ?? '') : count(added.total);
  const news = [
    added.total > 0 && t('entriesAdded', { what }),
    gone > 0 && t('entriesRemoved', { n: count(gone) }),
  ].filter(Boolean);
  if (news[0]) return news.join(' ');
  if (book.revision === before.revision) return t('release' in change ? 'noSuchEdit' : 'noChange');
  if ('weigh' in change) return t('weightSet', { n: count(change.weigh.weight) });
  if ('release' in change) return t(book.weights < before.weights ? 'weightLifted' : 'editLifted');
  return t('add' in change || 'fill' in change ? 'onlyPinned' : 'lineRemoved');
}

/** News is good only if the engine has seen every new move. */
function sayChecked(say: Turn['say'], news: string, checked: Checked, isBad = false): void {
  const { unchecked, engine_error } = checked;
  if (unchecked === 0) return say(news, isBad ? 'warn' : 'good');
  const cause = engine_error ? said(engine_error, t('error_job')) : undefined;
  say(
    `${news} ${t('unchecked', { n: count(unchecked) })} ${cause?.text ?? ''}`,
    'warn',
    cause?.detail,
  );
}

export const checkMoves = () =>
  inTurn(['check'], async ({ api, say }) => {
    const checked = await api.check();
    adopt(checked.book);
    const losses = checked.losses.slice(0, 5).map((loss) => `${loss.text}: ${lossOf(loss)}`);
    const more = checked.losses.length - losses.length;
    if (more > 0) losses.push(t('andMore', { n: more }));
    const news = losses.join(' ') || (checked.unchecked ? '' : t('allSound'));
    sayChecked(say, news, checked, losses.length > 0);
  });

export function addLines(lines: Line[], alternative: boolean): void {
  if (book.value) void edit({ change: { add: { lines, side: book.value.side, alternative } } });
}

export const addLine = (alternative: boolean) => addLines([line.value], alternative);

export const configure = (settings: ConfigureBook) =>
  inTurn([settings], async ({ api }) => adopt(await api.configure(settings)));

export const travel = (way: 'undo' | 'redo') =>
  inTurn(
    [way],
    async ({ api, open, say }) => {
      if (open[way] === 0)
        return say(t(way === 'redo' ? 'noRedo' : open.generation ? 'noUndoPastFile' : 'noUndo'));
      const now = await api.travel(way, open.revision);
      adopt(now);
      return say(t(way === 'undo' ? 'undone' : 'redone', { n: count(now.entries) }));
    },
    { repeats: true },
  );

export const downloadFile = (name: string) =>
  inTurn(['download', name], (turn) => fetchFile(turn, name));

async function fetchFile({ api, say }: Turn, name: string): Promise<void> {
  const response = await api.file(name);
  download(name, await response.blob());
  const lost = Number(response.headers.get('tabiya-lost'));
  if (lost > 0) say(t('lost', { name, n: count(lost) }), 'warn');
  else say(t('downloaded', { name }));
}

export function downloadAll(): Promise<void> {
  const chosen = layout.value;
  return inTurn(['download'], async ({ api, open, say }) => {
    const name = `${open.name.replace(/\.\w+$/, '')}.zip`;
    download(name, await api.zip(chosen));
    say(t('downloaded', { name }));
  });
}

/** Writes the book's own file or an export beside it. An upload has no folder, and is downloaded. */
export const save = (name?: string, overwrite = false, meant?: Summary) =>
  inTurn(
    ['save', name, overwrite],
    async (turn) => {
      const { api, open, say } = turn;
      if (!open.has_file) return fetchFile(turn, name ?? open.name);
      try {
        const { paths, loss } = await api.save(name, overwrite);
        await refresh();
        const news = t('wrote', { path: paths.join(', ') });
        const lost = loss && said(loss, t('someLost'));
        return lost ? say(`${news} ${lost.text}`, 'warn', lost.detail) : say(news);
      } catch (error) {
        const file = argumentsOf(error, 'editor-newer-file')?.name;
        if (typeof file !== 'string') throw error;
        spared.value = { meant: open, name, file };
      }
    },
    { meant },
  );

export const closeBook = (meant: Summary) =>
  inTurn(
    ['close'],
    async () => {
      if (book.peek()?.id === meant.id) clear();
      await close(meant.id);
      tell(t('closed', { name: meant.name }));
    },
    { meant },
  );

export async function openBook(name: string, files: Upload, tab?: string): Promise<void> {
  const { id, copy } = await uploadBook(name, files);
  goTo('edit', { book: id, tab });
  if (copy > 1) tell(t('freshCopy', { name }));
}
