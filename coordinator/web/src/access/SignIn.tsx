// The token: asking for it, and forgetting it.
import { useSignal } from '@preact/signals';

import { tokenWanted } from '../api/client';
import { lockedOut, offer } from '../api/offer';
import { token } from '../settings';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';
import { signIn, stopAsking } from './token';

export function SignInButton() {
  const mayDoMore = lockedOut.value || offer.value?.admin === false;
  return (
    <>
      {mayDoMore && (
        <button class="plain" onClick={() => (tokenWanted.value = { admin: !lockedOut.value })}>
          {t('signIn')}
        </button>
      )}
      {token.value && (
        <button class="plain" onClick={() => (token.value = '')}>
          {t('signOut')}
        </button>
      )}
    </>
  );
}

export function TokenDialog({ admin }: { admin: boolean }) {
  const [typed, refusal] = [useSignal(''), useSignal('')];
  const submit = async (event: Event) => {
    event.preventDefault();
    refusal.value = (await signIn(typed.value.trim())) ?? '';
  };
  return (
    <Dialog title={t('token')} onClose={() => stopAsking(false)}>
      <form class="stack" onSubmit={submit}>
        <p>{t(admin ? 'tokenDenied' : 'tokenNeeded')}</p>
        <p class="dim">{t('tokenPrinted')}</p>
        <input
          type="password"
          aria-label={t('token')}
          required
          autofocus
          onInput={(event) => (typed.value = event.currentTarget.value)}
        />
        {refusal.value && (
          <p class="bad" role="alert">
            {refusal.value}
          </p>
        )}
        <button class="primary">{t('signIn')}</button>
      </form>
    </Dialog>
  );
}
