import { useSignal } from '@preact/signals';

import { addressOf, view, VIEWS } from './address';
import { needsToken, offline } from './api/client';
import { Edit } from './edit/Edit';
import { Explore } from './explore/Explore';
import { Prepare } from './prepare/Prepare';
import { language, theme, token } from './settings';
import { t } from './text/translate';
import { Dialog } from './ui/Dialog';
import { IconButton } from './ui/Icon';
import { dismiss, notice } from './ui/notices';
import { Watch } from './watch/Watch';

const PAGES = { explore: Explore, prepare: Prepare, edit: Edit, watch: Watch };

const SHORTCUTS = [
  ['← →', 'keyStep'],
  ['↑ ↓', 'keyEnds'],
  ['Shift ↑ ↓', 'keyVariation'],
  ['M', 'keyType'],
  ['Ctrl V', 'keyPaste'],
  ['F', 'flip'],
  ['A', 'keyAct'],
  ['Shift A', 'addAlternative'],
  ['Ctrl Z', 'undo'],
  ['Ctrl Y', 'redo'],
  ['Ctrl S', 'save'],
] as const;

export function App() {
  const helping = useSignal(false);
  const Page = PAGES[view.value];
  return (
    <>
      <header class="top">
        <h1>Tabiya</h1>
        <nav>
          {VIEWS.map((name) => (
            <a key={name} href={addressOf(name)} aria-current={name === view.value && 'page'}>
              {t(name)}
            </a>
          ))}
        </nav>
        <div class="switches">
          <IconButton icon="keys" label={t('shortcuts')} onClick={() => (helping.value = true)} />
          <button
            class="plain"
            title={t('otherLanguage')}
            onClick={() => (language.value = language.value === 'ru' ? 'en' : 'ru')}
          >
            {language.value === 'ru' ? 'EN' : 'RU'}
          </button>
          <IconButton
            icon="theme"
            label={t('otherTheme')}
            onClick={() => (theme.value = theme.value === 'dark' ? 'light' : 'dark')}
          />
        </div>
      </header>
      {offline.value && <p class="banner bad">{t('offline')}</p>}
      <Page key={token.value} />
      <div class="notices" role="status">
        {notice.value && (
          <p class={notice.value.bad ? 'bad' : ''}>
            <span>{notice.value.text}</span>
            <IconButton icon="close" label={t('close')} onClick={dismiss} />
          </p>
        )}
      </div>
      {needsToken.value && <TokenDialog />}
      {helping.value && (
        <Dialog title={t('shortcuts')} onClose={() => (helping.value = false)}>
          <dl class="shortcuts">
            {SHORTCUTS.map(([keys, what]) => (
              <div key={keys}>
                <dt>
                  {keys.split(' ').map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{t(what)}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}

function TokenDialog() {
  const typed = useSignal('');
  const close = () => (needsToken.value = '');
  const submit = (event: Event) => {
    event.preventDefault();
    token.value = typed.value.trim();
    close();
  };
  return (
    <Dialog title={t('token')} onClose={close}>
      <form class="stack" onSubmit={submit}>
        <p>{t(needsToken.value === 'denied' ? 'tokenDenied' : 'tokenNeeded')}</p>
        <input
          type="password"
          aria-label={t('token')}
          pattern="\s*[!-~]+\s*"
          required
          autofocus
          onInput={(event) => (typed.value = event.currentTarget.value)}
        />
        <button class="primary">{t('signIn')}</button>
      </form>
    </Dialog>
  );
}
