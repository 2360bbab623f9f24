// An earlier page kept cards and one PGN file, but no repertoires. They become repertoires, once.
import { COLORS } from 'chessops/types';

import { lineThen } from '../chess/tree';
import { draftOfPgn } from '../repertoire/draft';
import { outlineOf, tidied, type Repertoire } from '../repertoire/repertoire';
import { freeName, shelf, shelve } from '../repertoire/shelf';
import { kept, load } from '../storage';
import { t } from '../text/translate';
import { cardOf, cards } from './cards';

export const isCarriedOver = kept('localStorage', 'carriedOver', false);

const cardsIn = (repertoire: Repertoire) =>
  [...outlineOf(repertoire).questions.values()].flatMap((question) => cardOf(question) ?? []);

let carrying: Promise<void> | undefined;

export const carryOver = () => (carrying ??= carry());

async function carry(): Promise<void> {
  const add = (one: Repertoire) => shelve({ ...one, name: freeName(one.name) });
  const file = load<{ name: string; text: string }>('localStorage', 'repertoire');
  // If the file cannot be read, the moves that were learnt from it still come from their cards.
  const draft = file && (await draftOfPgn(file.name, new Blob([file.text])).catch(() => undefined));
  const [drilled] = draft?.sort((a, b) => cardsIn(b).length - cardsIn(a).length) ?? [];
  if (drilled) add(drilled);

  const placed = new Set(shelf.value.flatMap(cardsIn));
  const others = Object.values(cards.value).filter((card) => !placed.has(card));
  const lines = others.map(({ line, uci }) => lineThen(line, uci));
  for (const side of COLORS) {
    const learnt = tidied({ name: t(`learntAs_${side}`), side, lines });
    if (learnt.lines[0]) add(learnt);
  }
  isCarriedOver.value = true;
}
