// The token: asking for it, trying it, and forgetting it.
import { useSignal } from '@preact/signals';

import { kindOf, tokenWanted } from '../api/client';
import { askOffer, lockedOut, offer } from '../api/offer';
import { token } from '../settings';
import { explain } from '../text/coordinator';
import { t } from '../text/translate';
import { Dialog } from '../ui/Dialog';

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
  const close = (signedIn: boolean) => {
    tokenWanted.value?.answer?.(signedIn);
    tokenWanted.value = undefined;
  };
  // A token replaces the one in use only once it is known to do.
  const submit = async (event: Event) => {
    event.preventDefault();
    const tried = typed.value.trim();
    try {
      if (!/^[!-~]+$/.test(tried)) return void (refusal.value = t('tokenWrong'));
      if (!(await askOffer(tried)).admin && admin) return void (refusal.value = t('tokenReads'));
      token.value = tried;
      close(true);
    } catch (error) {
      const isWrong = ['unauthenticated', 'denied'].includes(kindOf(error) ?? '');
      refusal.value = isWrong ? t('tokenWrong') : explain(error).text;
    }
  };
  return (
    <Dialog title={t('token')} onClose={() => close(false)}>
      <form class="stack" onSubmit={submit}>
        <p>{t(admin ? 'tokenDenied' : 'tokenNeeded')}</p>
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
