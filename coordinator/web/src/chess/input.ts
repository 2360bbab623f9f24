// Typed and pasted text: moves, a FEN or PGN.
import { readPgn } from '../api/explorer';
import { cursor, go, playMoves, showGame, step } from './game';
import { parseMove, rootAt, wordsOf } from './tree';

export async function enterPgn(content: Blob): Promise<void> {
  showGame(await readPgn(content), 0);
}

export async function enterText(typed: string): Promise<void> {
  const text = typed.trim();
  const words = wordsOf(text);
  if (/^([\w~]+\/){2,}/.test(text)) return go(rootAt(text.replaceAll('_', ' ')));
  if (words.length === 1 || (!/^1\./.test(text) && arePlayable(words))) return playMoves(words);
  if (words.length === 0) return;
  await enterPgn(new Blob([text]));
  step.last();
}

function arePlayable(words: string[]): boolean {
  const position = cursor.value.position.clone();
  return words.every((word) => {
    const move = parseMove(position, word);
    if (move) position.play(move);
    return move;
  });
}
