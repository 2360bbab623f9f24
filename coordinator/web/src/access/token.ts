// Trying a token, whether it was typed or came in the address.
import { kindOf, offline, tokenWanted } from '../api/client';
import { askOffer } from '../api/offer';
import { token, tokenOnTrial } from '../settings';
import { explain } from '../text/coordinator';
import { t } from '../text/translate';
import { tell } from '../ui/notices';

export function stopAsking(signedIn: boolean): void {
  tokenWanted.value?.answer?.(signedIn);
  tokenWanted.value = undefined;
}

/** A token replaces the one in use only once it is known to do. If it does not, this says why. */
export async function signIn(tried: string): Promise<string | undefined> {
  if (!/^[!-~]+$/.test(tried)) return t('tokenWrong');
  try {
    if (!(await askOffer(tried)).admin && tokenWanted.value?.admin) return t('tokenReads');
  } catch (error) {
    const isWrong = ['unauthenticated', 'denied'].includes(kindOf(error) ?? '');
    return isWrong ? t('tokenWrong') : explain(error).text;
  }
  token.value = tried;
  stopAsking(true);
  return undefined;
}

function takeFromAddress(): boolean {
  const [, before = '', given, after = ''] =
    /^(#|.*[?&])token=([^&]*)&?(.*)$/.exec(location.hash) ?? [];
  if (given === undefined) return false;
  // A plus sign in a token is itself, and not a space.
  const query = new URLSearchParams(`token=${given.replaceAll('+', '%2B')}`);
  tokenOnTrial.value = query.get('token') ?? '';
  history.replaceState(null, '', `${before}${after}`.replace(/[?&]$/, ''));
  return true;
}

async function holdTrial(): Promise<void> {
  const refusal = await signIn(tokenOnTrial.value);
  // A reload breaks the request off, which says nothing of the token.
  if (!offline.value) tokenOnTrial.value = '';
  if (refusal) tell(refusal, 'bad');
}

/** Signs in with the address's `token`, which leaves it before anything else reads the address. */
export async function followTokenInAddress(): Promise<void> {
  addEventListener('hashchange', () => takeFromAddress() && void holdTrial());
  if (takeFromAddress() || tokenOnTrial.value) await holdTrial();
}
