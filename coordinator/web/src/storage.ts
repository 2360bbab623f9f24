// JSON that the browser keeps. Where it forbids that or is full, things last as long as the page.
export type Scope = 'localStorage' | 'sessionStorage';

/** The version of all that is kept in this way. */
const VERSION = 1;

export function load<T>(scope: Scope, name: string): T | undefined {
  try {
    return (
      (JSON.parse(window[scope].getItem(`tabiya.${name}.${VERSION}`) ?? 'null') as T) ?? undefined
    );
  } catch {
    return undefined;
  }
}

/** Says whether the browser took it. */
export function keep(scope: Scope, name: string, value: unknown): boolean {
  try {
    window[scope].setItem(`tabiya.${name}.${VERSION}`, JSON.stringify(value ?? null));
    return true;
  } catch {
    return false;
  }
}
