import { useSignal } from '@preact/signals';

import { download } from '../api/client';
import { promote, releaseFile, releaseZip } from '../api/cluster';
import type { ReleasesListed } from '../api/generated';
import { openBook } from '../edit/actions';
import { said } from '../text/coordinator';
import { count, moment, percent } from '../text/numbers';
import { t } from '../text/translate';
import { Message } from '../ui/Message';
import { attempt } from '../ui/notices';
import { Diff } from './Diff';

const SIGNS = [
  ['added', '+', 'good'],
  ['removed', '−', 'bad'],
  ['changed', '~', 'warn'],
] as const;

export function Releases({ releases }: { releases: ReleasesListed[] }) {
  return (
    <>
      {releases.map((release) => (
        <ReleaseItem key={`${release.recipe}/${release.number}`} release={release} />
      ))}
    </>
  );
}

async function openInEditor(release: ReleasesListed): Promise<void> {
  const [content, book_keys, report] = await Promise.all(
    ['book_session.json', 'book_keys.json', 'report.json'].map((name) =>
      releaseFile(release, name),
    ),
  );
  await openBook(`${release.recipe}-${release.number}.json`, { content, book_keys, report });
}

function ReleaseItem({ release }: { release: ReleasesListed }) {
  const isOpen = useSignal(false);
  const { recipe, number, published, entries, book_moves_per_game, score, held_back, current } =
    release;
  const [low, high] = release.score_interval?.map((end) => percent(end, 1)) ?? [];
  const fetchAll = () =>
    attempt(async () => download(`${recipe}-${number}.zip`, await releaseZip(release)));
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
          {low && high && ` (${t('interval', { low, high })})`}
        </span>{' '}
        {SIGNS.map(([kind, sign, tone]) => (
          <span key={kind} class={`change ${tone}`} title={t(kind)}>
            {sign}
            {count(release.changes[kind] ?? 0)}{' '}
          </span>
        ))}
      </summary>
      <div class="stack">
        {held_back && (
          <div class="warn">
            <Message {...said(held_back, t('heldBack'))} />
          </div>
        )}
        <div class="row">
          {release.files.map((name) => (
            <button key={name} class="link" onClick={() => fetchFile(name)}>
              {name}
            </button>
          ))}
        </div>
        <div class="row">
          <button class="primary" onClick={fetchAll}>
            {t('downloadAll')}
          </button>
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
