// All the repertoires and the progress in them, as one file for another browser.
import { COLORS } from 'chessops/types';
import { State } from 'ts-fsrs';

import { download } from '../api/client';
import { tidied, type Repertoire } from '../repertoire/repertoire';
import { freeName, named, shelf, shelve } from '../repertoire/shelf';
import { t } from '../text/translate';
import { cards, dueOf, keyOf, seenOf, type Card } from './cards';

const VERSION = 1;

interface Backup {
  version: number;
  repertoires: Repertoire[];
  cards: Card[];
}

export function downloadBackup(): void {
  const all = Object.values(cards.value);
  const backup: Backup = { version: VERSION, repertoires: shelf.value, cards: all };
  download('tabiya-repertoires.json', new Blob([JSON.stringify(backup)]));
}

const hasName = ({ name, side }: Repertoire) => name.trim() && COLORS.includes(side);

function isSound(card: Card): boolean {
  const { stability, difficulty, reps, lapses, state } = card.memory;
  return (
    [card.fen, card.uci].every((text) => typeof text === 'string') &&
    [dueOf(card), seenOf(card), reps, lapses].every(Number.isFinite) &&
    stability > 0 &&
    difficulty >= 1 &&
    state in State
  );
}

function parse(text: string): Backup | undefined {
  try {
    const backup = JSON.parse(text) as Backup;
    const isWhole =
      backup.version === VERSION &&
      backup.repertoires.every(hasName) &&
      backup.cards.every(isSound);
    return isWhole ? { ...backup, repertoires: backup.repertoires.map(tidied) } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Adds all of a backup or, if it is damaged, nothing. A repertoire that differs from the one of its
 * name comes beside it, and of two cards the later is kept. Gives the number of its repertoires.
 */
export async function restoreBackup(file: File): Promise<number> {
  const backup = parse(await file.text());
  if (!backup) throw new Error(t('notABackup', { name: file.name }));
  for (const one of backup.repertoires.reverse()) {
    const isHere = JSON.stringify(named(one.name)?.lines) === JSON.stringify(one.lines);
    if (!isHere) shelve({ ...one, name: freeName(one.name) });
  }
  const all = { ...cards.value };
  for (const card of backup.cards) {
    const key = keyOf(card.fen, card.uci);
    if (!all[key] || seenOf(all[key]) < seenOf(card)) all[key] = card;
  }
  cards.value = all;
  return backup.repertoires.length;
}
