// Typed and pasted text: moves, a FEN or PGN.
import { batch } from '@preact/signals';
import { INITIAL_FEN } from 'chessops/fen';

import { readPgn } from '../api/explorer';
import type { Game, Message } from '../api/generated';
import { said } from '../text/coordinator';
import { t } from '../text/translate';
import { tell } from '../ui/notices';
import { inLatin } from './cyrillic';
import { cursor, go, goPlayed, nextOf, showGame, step } from './game';
import { addMovetext } from './movetext';
import { pathTo, play, rootAt, wordsOf, type Node } from './tree';

/** Tells the user of the games of a PGN that had to be left out. */
export function tellSkipped([first, ...more]: Message[]): void {
  if (!first) return;
  const { text, detail } = said(first, t('gameSkipped'));
  tell(more[0] ? `${text} (${t('andMore', { n: more.length })})` : text, 'warn', detail);
}

export async function readGames(content: Blob): Promise<Game[]> {
  const games = await readPgn(content);
  tellSkipped(games[0]?.skipped ?? []);
  return games;
}

export async function enterPgn(content: Blob): Promise<void> {
  showGame(await readGames(content), 0);
}

export async function enterText(typed: string): Promise<void> {
  const text = inLatin(typed.trim());
  if (/^([\w~]+\/){2,}/.test(text)) return go(rootAt(text.replaceAll('_', ' ')));
  if (wordsOf(text).length === 0) return;
  const start = startOf(text);
  if (start) return goPlayed(addMoves(start, text));
  const games = await readGames(new Blob([text]));
  batch(() => {
    showGame(games, 0);
    step.last();
    go(cursor.value);
  });
}

/** Adds all of the moves or, if one is illegal, none. */
function addMoves(start: Node, text: string): Node {
  const add = (node: Node) =>
    /[({$*]|1-0|0-1|1\/2/.test(text) ? addMovetext(node, text) : wordsOf(text).reduce(play, node);
  add(rootAt(start.fen));
  return add(start);
}

/** The move that `text` goes on from, or nothing if it is a game of its own. */
function startOf(text: string): Node | undefined {
  if (/^\s*\[\w+\s+"/m.test(text)) return undefined;
  const [, number, dots] = /^(?:\{[^}]*\}\s*)*(\d+)\s*(\.\s?\.\.|…|\.)/.exec(text) ?? [];
  const fits = (node: Node) => {
    try {
      return Boolean(addMoves(rootAt(node.fen), text));
    } catch {
      return false;
    }
  };
  if (!number)
    return fits(cursor.value) || wordsOf(text).length === 1 || !fits(rootAt())
      ? cursor.value
      : undefined;

  const line: Node[] = pathTo(cursor.value);
  for (const node of line) if (node === line.at(-1)) line.push(...[nextOf(node) ?? []].flat());
  const numbered = line.filter(({ position }) => position.fullmoves === Number(number));
  // People also write "3. a6" for Black's third move.
  const turns = numbered.filter(({ position }) => dots === '.' || position.turn === 'black');
  const start = turns.find(fits) ?? turns[0];
  if (number === '1' && dots === '.' && (!start || start.fen === INITIAL_FEN || !fits(start)))
    return undefined;
  if (!start) throw new Error(t('noSuchMove', { number }));
  return start;
}
