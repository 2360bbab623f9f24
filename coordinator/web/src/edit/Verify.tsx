// What would make a device miss an entry or play the wrong move. It follows every edit.
import { bookApi } from '../api/books';
import type { Findings, Summary } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { LineButton } from '../board/LineButton';

import { count } from '../text/numbers';
import { t, translated } from '../text/translate';
import { inEnglish, worded } from '../text/wording';
import { Awaited } from '../ui/Awaited';

export function Verify({ open }: { open: Summary }) {
  const verified = useAnswer([open.id, open.revision], bookApi(open.id).verify);
  return (
    <Awaited answer={verified}>
      {({ ok, entries, reachable, findings }) => (
        <>
          <header>
            <b class={ok ? 'good' : 'bad'}>{t(ok ? 'verifyOk' : 'verifyFaults')}</b>
            <span class="dim">
              {t('reachable', { n: count(reachable), total: count(entries) })}
            </span>
          </header>
          {findings.map((group) => (
            <Group key={group.kind} {...group} />
          ))}
        </>
      )}
    </Awaited>
  );
}

function Group({ kind, fault, total, listed }: Findings) {
  return (
    <details open={total <= 10}>
      <summary>
        <span class={`tag ${fault ? 'bad' : 'warn'}`}>{count(total)}</span>{' '}
        {translated(`finding_${kind}`, kind)}
      </summary>
      <table class="list">
        <tbody>
          {listed.map((found, place) => (
            <tr key={place}>
              <td class="key">
                <code>{found.key}</code>
              </td>
              <td class="wide">
                {found.text && <LineButton shown={found} />}
                <small>
                  {kind === 'alternatives'
                    ? t('alsoPlays', { moves: inEnglish(found.message) })
                    : worded(found.message)}
                </small>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {total > listed.length && (
        <p class="empty">{t('andMore', { n: count(total - listed.length) })}</p>
      )}
    </details>
  );
}
