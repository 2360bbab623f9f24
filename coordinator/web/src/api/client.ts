// Requests to the coordinator that served the page.
import { signal } from '@preact/signals';

import { token } from '../settings';
import { t } from '../text/translate';

/** Why the user is asked for a token, if they are. */
export const needsToken = signal<'' | 'unauthenticated' | 'denied'>('');
export const offline = signal(false);

/** A refusal, with the coordinator's own words. */
export class ApiError extends Error {
  constructor(
    readonly kind: string,
    message: string,
  ) {
    super(message);
  }
}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.peek();
  const headers = sent ? { authorization: `Bearer ${sent}` } : undefined;
  const response = await fetch(`api/${path}`, { ...init, headers }).catch((cause: unknown) => {
    if (init.signal?.aborted) throw cause;
    offline.value = true;
    throw new ApiError('offline', t('offline'));
  });
  offline.value = false;
  if (response.ok) return response;

  const text = await response.text();
  const isJson = response.headers.get('content-type') === 'application/json';
  const { kind, error } = (isJson ? JSON.parse(text) : {}) as { kind?: string; error?: string };
  // Only what the user asks for by hand cannot be aborted, and is worth asking for another token.
  const isRefused = kind === 'unauthenticated' || (kind === 'denied' && !init.signal);
  if (isRefused && sent === token.peek()) needsToken.value = kind;
  const plain = response.status === 413 ? t('tooLarge') : text || response.statusText;
  throw new ApiError(kind ?? 'other', error ?? plain);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await request(path, { signal })).json() as Promise<T>;
}

export async function post<T>(path: string, body: object = {}, signal?: AbortSignal): Promise<T> {
  const init = { method: 'POST', body: body instanceof Blob ? body : JSON.stringify(body), signal };
  return (await request(path, init)).json() as Promise<T>;
}

/** Hands a file to the user. A plain link could not carry the token. */
export function download(name: string, content: Blob): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
