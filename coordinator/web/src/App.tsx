import { useSignal } from '@preact/signals';

import { SignInButton, TokenDialog } from './access/SignIn';
import { addressOf, view, VIEWS } from './address';
import { offline, tokenWanted } from './api/client';
import { lockedOut } from './api/offer';
import { Build } from './build/Build';
import { Drill } from './drill/Drill';
import { Edit } from './edit/Edit';
import { Questions } from './edit/Questions';
import { Explore } from './explore/Explore';
import { Prepare } from './prepare/Prepare';
import { language, theme } from './settings';
import { t } from './text/translate';
import { Dialog } from './ui/Dialog';
import { IconButton } from './ui/Icon';
import { Message } from './ui/Message';
import { dismiss, notice } from './ui/notices';
import { Watch } from './watch/Watch';

const PAGES = {
  explore: Explore,
  prepare: Prepare,
  drill: Drill,
  build: Build,
  edit: Edit,
  watch: Watch,
};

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
      <div class="page">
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
            <SignInButton />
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
        {offline.value && (
          <p class="banner bad" role="alert">
            {t('error_offline')}
          </p>
        )}
        {lockedOut.value ? <main class="empty">{t('tokenNeeded')}</main> : <Page />}
      </div>
      <div class="notices" role="status">
        {notice.value && (
          <div class={notice.value.tone}>
            <div>
              <Message {...notice.value} />
            </div>
            <IconButton icon="close" label={t('close')} onClick={dismiss} />
          </div>
        )}
      </div>
      <Questions />
      {tokenWanted.value && <TokenDialog admin={tokenWanted.value.admin} />}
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
