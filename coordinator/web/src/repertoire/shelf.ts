// The repertoires that this browser keeps, each under a name of its own.
import { kept } from '../storage';
import type { Repertoire } from './repertoire';

export const shelf = kept<Repertoire[]>('localStorage', 'repertoires', []);

/** The one that this tab has open. */
export const chosenName = kept('sessionStorage', 'chosenRepertoire', '');

export const named = (name: string) => shelf.value.find((one) => one.name === name);

/** Puts it in the place of the one that is called `oldName`, or else first. */
export function shelve(repertoire: Repertoire, oldName = repertoire.name): void {
  shelf.value = named(oldName)
    ? shelf.value.map((one) => (one.name === oldName ? repertoire : one))
    : [repertoire, ...shelf.value];
}

export function discard({ name }: Repertoire): void {
  shelf.value = shelf.value.filter((one) => one.name !== name);
}

/** `wanted`, with a number if it is taken. */
export function freeName(wanted: string): string {
  let name = wanted;
  for (let number = 2; named(name); number += 1) name = `${wanted} (${number})`;
  return name;
}
