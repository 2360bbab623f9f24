// Moves as they are typed on a Russian keyboard: с5, Кf3, Крe2, е:d5, О-О.

const PIECES: Record<string, string> = { Кр: 'K', К: 'N', Ф: 'Q', Л: 'R', С: 'B', В: 'B' };

/** Letters that look like the Latin ones, or that say their names. */
const LETTERS: Record<string, string> = {
  а: 'a',
  б: 'b',
  с: 'c',
  ц: 'c',
  д: 'd',
  е: 'e',
  ф: 'f',
  г: 'g',
  х: 'x',
  о: 'O',
};

function moveInLatin(word: string): string {
  // A capital before a rank, as in С5, is a pawn's file and no piece.
  const latin = word
    .replace(/Кр|[КФЛСВ](?![1-8](?![\p{L}:]))/gu, (piece) => PIECES[piece] ?? piece)
    .replace(/[а-я]/gi, (letter) => LETTERS[letter.toLowerCase()] ?? letter)
    .replace(':', 'x');
  return /[а-я]/i.test(latin) ? word : latin;
}

/** Tags and comments stay as they are, and so does a word that is no move. */
export const inLatin = (text: string) =>
  text.replace(/\{[^}]*\}|\[[^\]]*\]|;.*|([\p{L}\d:=]+)/gu, (whole, word?: string) =>
    word ? moveInLatin(word) : whole,
  );
