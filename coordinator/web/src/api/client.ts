// Requests to the coordinator that served the page.
import { effect, signal } from '@preact/signals';

import { token } from '../settings';
import type { Kind, Message } from './generated';
import { hasCode, type Code } from './messages';
import { postFile } from './upload';

export const offline = signal(false);

/** A question to the user, who is to sign in or give up. */
export const tokenWanted = signal<
  { admin: boolean; answer?: (signedIn: boolean) => void } | undefined
>(undefined);

/** The coordinator's kinds of error, and the page's own. */
type ErrorKind = Kind | 'offline' | 'broke_off' | 'too_large' | 'queue' | 'recipe' | 'other';

/** A refusal, with the coordinator's message. */
export class ApiError extends Error {
  constructor(
    readonly kind: ErrorKind,
    readonly reason: Message = '',
  ) {
    super(kind);
  }
}

export const kindOf = (error: unknown) => (error instanceof ApiError ? error.kind : undefined);

/** The arguments of an error's message, if it has that code. */
export const argumentsOf = (error: unknown, code: Code) =>
  error instanceof ApiError && hasCode(error.reason, code) ? error.reason.args : undefined;

export const needsAdmin = (error: unknown) => Boolean(argumentsOf(error, 'needs-other-token'));

/** With `onSent`, the body is a file, and that hears what share of it has gone. */
type Asked = RequestInit & { onSent?: (share: number) => void };

/** One try. The page's own questions are asked again by whoever asks them. */
export async function request(path: string, init: Asked, bearer = token.peek()) {
  const headers = {
    'tabiya-messages': 'coded',
    ...(bearer && { authorization: `Bearer ${bearer}` }),
    ...(init.headers as Record<string, string>),
  };
  const sent = init.onSent
    ? postFile(`api/${path}`, init.body as Blob, headers, init.onSent)
    : fetch(`api/${path}`, { ...init, headers });
  const response = await sent.catch((cause: unknown) => {
    if (init.signal?.aborted && init.signal.reason?.name !== 'TimeoutError') throw cause;
  });
  const isJson = response?.headers.get('content-type') === 'application/json';
  // A proxy answers for a coordinator that is down, in words of its own.
  offline.value = !response || (response.status >= 502 && !isJson);
  if (!response || offline.peek()) throw new ApiError('offline');
  if (response.ok) return response;
  if (!isJson)
    throw new ApiError(response.status === 413 ? 'too_large' : 'other', `HTTP ${response.status}`);
  const { kind, error } = (await response.json()) as { kind: Kind; error: Message };
  throw new ApiError(kind, error);
}

const posting = (body: object): RequestInit => ({
  method: 'POST',
  body: body instanceof Blob ? body : JSON.stringify(body),
});

export async function get<T>(path: string, signal: AbortSignal): Promise<T> {
  return (await request(path, { signal })).json() as Promise<T>;
}

export async function post<T>(path: string, body: object, signal: AbortSignal): Promise<T> {
  return (await request(path, { ...posting(body), signal })).json() as Promise<T>;
}

function online(): Promise<void> {
  let stop: () => void;
  const back = new Promise<void>((resolve) => {
    stop = effect(() => void (offline.value || resolve()));
  });
  return back.then(() => stop());
}

function signedIn(admin: boolean): Promise<boolean> {
  const earlier = tokenWanted.peek()?.answer;
  return new Promise((resolve) => {
    const answer = (done: boolean) => [earlier, resolve].forEach((one) => one?.(done));
    tokenWanted.value = { admin, answer };
  });
}

/**
 * A request that the user made. It waits for a lost coordinator, and for a token that allows it.
 * What may be done only `once` is not sent again when it is unknown whether it arrived.
 */
export async function insist(path: string, init: Asked = {}, once = false): Promise<Response> {
  // A loss that the page has yet to notice is found out by a request that can be repeated.
  if (once) await insist('offer');
  for (;;) {
    await online();
    try {
      return await request(path, init);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.kind === 'offline' && once) throw new ApiError('broke_off');
      const needsToken = needsAdmin(error) || error.kind === 'unauthenticated';
      if (needsToken ? !(await signedIn(needsAdmin(error))) : error.kind !== 'offline') throw error;
    }
  }
}

export async function act<T>(
  path: string,
  body: object = {},
  { once = false, ...init }: { once?: boolean } & Pick<Asked, 'signal' | 'onSent'> = {},
): Promise<T> {
  return (await insist(path, { ...posting(body), ...init }, once)).json() as Promise<T>;
}

export const fetchFile = async (path: string) => (await insist(path)).blob();

/** Hands a file to the user. A plain link could not carry the token. */
export function download(name: string, content: Blob): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
