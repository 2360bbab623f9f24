import { useSignal } from '@preact/signals';

import { addressOf } from '../address';
import { download } from '../api/client';
import { promote, releaseFile, showRelease, type Difference, type Release } from '../api/cluster';
import { useAnswer } from '../api/useAnswer';
import { showLine } from '../chess/game';
import { openBook } from '../edit/actions';
import { count, moment, percent } from '../text/numbers';
import { t } from '../text/translate';
import { Awaited } from '../ui/Awaited';
import { attempt } from '../ui/notices';
import { PAGE, Pager } from '../ui/Pager';

const SIGNS = [
  ['added', '+', 'good'],
  ['removed', '−', 'bad'],
  ['changed', '~', 'warn'],
] as const;

export function Releases({ releases }: { releases: Release[] }) {
  return (
    <>
      {releases.map((release) => (
        <ReleaseItem key={`${release.recipe}/${release.number}`} release={release} />
      ))}
    </>
  );
}

async function openInEditor(release: Release): Promise<void> {
  const [content, book_keys] = await Promise.all(
    ['book_session.json', 'book_keys.json'].map((name) => releaseFile(release, name)),
  );
  await openBook(`${release.recipe}-${release.number}.json`, { content, book_keys });
  location.hash = addressOf('edit');
}

function ReleaseItem({ release }: { release: Release }) {
  const isOpen = useSignal(false);
  const { recipe, number, published, entries, book_moves_per_game, score, held_back, current } =
    release;
  const fetchFile = (name: string) =>
    attempt(async () => download(name, await releaseFile(release, name)));
  return (
    <details class="release" onToggle={(event) => (isOpen.value = event.currentTarget.open)}>
      <summary>
        <b>
          {recipe} #{number}
        </b>{' '}
        {current && <span class="tag good">{t('current')}</span>}
        {held_back && !current && <span class="tag warn">{t('heldBack')}</span>}{' '}
        <span class="dim">
          {moment(published)} ·{' '}
          {t('releaseFigures', { entries: count(entries), moves: count(book_moves_per_game, 2) })}
          {score !== null && ` · ${t('releaseScore', { score: percent(score, 1) })}`}
        </span>{' '}
        {SIGNS.map(([kind, sign, tone]) => (
          <span key={kind} class={`change ${tone}`} title={t(kind)}>
            {sign}
            {count(release.changes[kind] ?? 0)}{' '}
          </span>
        ))}
      </summary>
      <div class="stack">
        {held_back && <p class="warn">{held_back}</p>}
        <div class="row">
          {release.files.map((name) => (
            <button key={name} class="link" onClick={() => fetchFile(name)}>
              {name}
            </button>
          ))}
        </div>
        <div class="row">
          <button onClick={() => attempt(() => openInEditor(release))}>{t('openInEditor')}</button>
          {!current && (
            <button onClick={() => attempt(() => promote(release))}>{t('promote')}</button>
          )}
        </div>
      </div>
      {isOpen.value && <Diff release={release} />}
    </details>
  );
}

function explore({ line, fen }: Difference): void {
  try {
    showLine(/^1\. /.test(line) ? { moves: line } : { fen, moves: '' });
  } catch {
    // The line starts from a root of its own.
    showLine({ fen, moves: '' });
  }
  location.hash = addressOf('explore');
}

function Diff({ release }: { release: Release }) {
  const offset = useSignal(0);
  const shown = useAnswer([], (signal) => showRelease(release, signal));
  const table = (diff: Difference[]) => (
    <table class="list" aria-label={t('changes')}>
      <thead>
        <tr>
          <th class="wide">{t('line')}</th>
          <th>{t('move')}</th>
          <th class="number">{t('reach')}</th>
        </tr>
      </thead>
      <tbody>
        {diff.slice(offset.value, offset.value + PAGE).map((one) => (
          <tr key={one.fen}>
            <td>
              <button class="line" onClick={() => explore(one)}>
                {one.line || t('position')}
                <small>{one.why}</small>
              </button>
            </td>
            <td class="change">
              <del class="bad">{one.before.join(', ')}</del>{' '}
              <ins class="good">{one.after.join(', ')}</ins>
            </td>
            <td class="number">{percent(one.reach, 2)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <Awaited answer={shown}>
      {({ diff }) => (
        <>
          {diff[0] ? table(diff) : <p class="empty">{t('noChanges')}</p>}
          <Pager offset={offset.value} total={diff.length} onMove={(to) => (offset.value = to)} />
        </>
      )}
    </Awaited>
  );
}
