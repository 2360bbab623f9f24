// What would make a device miss an entry or play the wrong move. It follows every edit.
import { bookApi, type Summary, type Verified } from '../api/books';
import { useAnswer } from '../api/useAnswer';
import { LineButton } from '../board/LineButton';
import { phrase } from '../text/coordinator';
import { count } from '../text/numbers';
import { t, translated } from '../text/translate';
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
            <Findings key={group.kind} {...group} />
          ))}
        </>
      )}
    </Awaited>
  );
}

function Findings({ kind, fault, total, listed }: Verified['findings'][number]) {
  return (
    <details open={total <= 10}>
      <summary>
        <span class={`tag ${fault ? 'bad' : 'warn'}`}>{count(total)}</span>{' '}
        {translated(`finding_${kind}`, kind)}
      </summary>
      <table class="list">
        <tbody>
          {listed.map((found) => (
            <tr key={found.message}>
              <td class="key">
                <code>{found.key}</code>
              </td>
              <td class="wide">
                {found.text && <LineButton shown={found} />}
                <small>{phrase(found.message)}</small>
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
