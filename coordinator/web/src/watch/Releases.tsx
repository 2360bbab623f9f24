import { useSignal } from '@preact/signals';

import { download } from '../api/client';
import { promote, releaseFile, releaseZip } from '../api/cluster';
import type { ReleasesListed } from '../api/generated';
import { openBook } from '../edit/actions';
import { said } from '../text/coordinator';
import { count, moment, percent } from '../text/numbers';
import { t } from '../text/translate';
import { Action } from '../ui/Action';
import { Confirm } from '../ui/Confirm';
import { Message } from '../ui/Message';
import { attempt, tell } from '../ui/notices';
import { once } from '../ui/once';
import { Diff } from './Diff';

const CHANGES = [
  ['added', 'good'],
  ['removed', 'bad'],
  ['changed', 'warn'],
] as const;

export function Releases({ releases }: { releases: ReleasesListed[] }) {
  return (
    <>
      {releases.map((release) => (
        <ReleaseItem key={`${release.recipe}/${release.number}`} release={release} all={releases} />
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

/** To make a release current in place of a later one holds all further rebuilds back. */
const isRollback = ({ recipe, number }: ReleasesListed, all: ReleasesListed[]) =>
  all.some(
    (one) => one.recipe === recipe && one.number > number && (one.current || one.rolled_back),
  );

function ReleaseItem({ release, all }: { release: ReleasesListed; all: ReleasesListed[] }) {
  const [isOpen, confirming] = [useSignal(false), useSignal(false)];
  const { recipe, number, published, entries, book_moves_per_game, score, held_back, current } =
    release;
  const [low, high] = release.score_interval?.map((end) => percent(end, 1)) ?? [];
  const id = `release ${recipe} ${number}`;
  const makeCurrent = async () => {
    await promote(release);
    tell(t('madeCurrent', { recipe, number }));
  };
  return (
    <details class="release" onToggle={(event) => (isOpen.value = event.currentTarget.open)}>
      <summary>
        <b>
          {recipe} #{number}
        </b>{' '}
        {current && <span class="tag good">{t('current')}</span>}
        {release.pinned && <span class="tag warn">{t('rebuildsHeld')}</span>}
        {release.rolled_back && <span class="tag">{t('rolledBack')}</span>}
        {held_back && !current && <span class="tag warn">{t('heldBack')}</span>}{' '}
        <span class="dim">
          {moment(published)} ·{' '}
          {t('releaseFigures', { entries: count(entries), moves: count(book_moves_per_game, 2) })}
          {score !== null && ` · ${t('releaseScore', { score: percent(score, 1) })}`}
          {low && high && ` (${t('interval', { low, high })})`}
        </span>{' '}
        {CHANGES.map(([kind, tone]) =>
          release.changes[kind] ? (
            <span key={kind} class={`change ${tone}`}>
              {t(kind)}: {count(release.changes[kind])}{' '}
            </span>
          ) : null,
        )}
      </summary>
      <div class="stack">
        {release.pinned && <p class="warn">{t('frozen')}</p>}
        {held_back && (
          <div class="warn">
            <Message {...said(held_back, t('heldBack'))} />
          </div>
        )}
        <div class="row">
          {release.files.map((name) => (
            <Action
              key={name}
              id={`${id} ${name}`}
              class="link"
              work={async () => download(name, await releaseFile(release, name))}
            >
              {name}
            </Action>
          ))}
        </div>
        <div class="row">
          <Action
            id={`download ${id}`}
            class="primary"
            work={async () => download(`${recipe}-${number}.zip`, await releaseZip(release))}
          >
            {t('downloadAll')}
          </Action>
          <Action id={`open ${id}`} work={() => openInEditor(release)}>
            {t('openInEditor')}
          </Action>
          {!current && (
            <Action
              id={`promote ${id}`}
              work={() => (isRollback(release, all) ? (confirming.value = true) : makeCurrent())}
            >
              {t('promote')}
            </Action>
          )}
        </div>
      </div>
      {confirming.value && (
        <Confirm
          title={t('rollBack')}
          text={t('rollBackWarning', { recipe, number })}
          onConfirm={() => attempt(() => once(`promote ${id}`, makeCurrent))}
          onClose={() => (confirming.value = false)}
        />
      )}
      {isOpen.value && <Diff release={release} />}
    </details>
  );
}
