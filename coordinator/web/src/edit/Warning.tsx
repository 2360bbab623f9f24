// What an edit would do that the user may not mean.
import type { EditBook, Outcome, Sample } from '../api/generated';
import { said } from '../text/coordinator';
import { lossOf } from '../text/loss';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';
import { Message } from '../ui/Message';
import { edit, warnings } from './actions';
import { titleById } from './book';

export function Warning({ asked, outcome }: { asked: EditBook; outcome: Outcome }) {
  const { losses, stranded, removed, unreachable, unchecked, engine_error } = outcome;
  const close = () => (warnings.value = warnings.value.filter((one) => one.outcome !== outcome));
  const accept = (prune: boolean) => () => {
    close();
    void edit({ ...asked, accept: true, prune }, outcome.book);
  };
  return (
    <Dialog title={t('warning', { name: titleById(outcome.book) })} onClose={close}>
      <div class="stack">
        {losses[0] && (
          <section>
            <h3 class="bad">{t('losingMoves')}</h3>
            <ul>
              {losses.map((loss) => (
                <li key={loss.text}>
                  {loss.text} <small>{lossOf(loss)}</small>
                </li>
              ))}
            </ul>
          </section>
        )}
        {unchecked > 0 && (
          <section>
            <h3 class="warn">{t('unchecked', { n: count(unchecked) })}</h3>
            {engine_error && <Message {...said(engine_error, t('error_job'))} />}
          </section>
        )}
        <Lines
          title={t('unreachableEntries', { n: count(unreachable.total) })}
          sample={unreachable}
        />
        <Lines title={t('goingEntries', { n: count(removed.total) })} sample={removed} />
        <Lines title={t('strandedEntries', { n: count(stranded.total) })} sample={stranded} />
      </div>
      <footer>
        <button autofocus onClick={close}>
          {t('cancel')}
        </button>
        {stranded.total > 0 && <button onClick={accept(false)}>{t('keepStranded')}</button>}
        <button class="danger" onClick={accept(stranded.total > 0)}>
          {t(stranded.total > 0 ? 'removeStranded' : 'addAnyway')}
        </button>
      </footer>
    </Dialog>
  );
}

function Lines({ title, sample }: { title: string; sample: Sample }) {
  const shown = sample.listed.slice(0, 6);
  if (!shown[0]) return null;
  return (
    <section>
      <h3>{title}</h3>
      <ul>
        {shown.map(({ text }) => (
          <li key={text}>{text}</li>
        ))}
        {sample.total > shown.length && (
          <li class="dim">{t('andMore', { n: count(sample.total - shown.length) })}</li>
        )}
      </ul>
    </section>
  );
}
