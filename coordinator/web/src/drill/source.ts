// The repertoire that the address names.
import { signal } from '@preact/signals';
import type { Color } from 'chessops/types';
import { useMemo } from 'preact/hooks';

import { origin, repertoireKind, side } from '../address';
import { bookApi } from '../api/books';
import type { Game } from '../api/generated';
import { useAnswer } from '../api/useAnswer';
import { readGames } from '../chess/input';
import { book } from '../edit/book';
import { useAlmanac } from '../prepare/useAlmanac';
import { keep, load } from '../storage';
import { ofAlmanac, ofGames, repertoireOf, type Repertoire } from './repertoire';

export const KINDS = ['almanac', 'book', 'file'] as const;

export const chosenFile = signal(
  load<{ name: string; text: string; games: Game[] }>('localStorage', 'repertoire'),
);

export async function chooseFile(file: File): Promise<void> {
  const [games, text] = await Promise.all([readGames(file), file.text()]);
  chosenFile.value = { name: file.name, text, games };
  keep('localStorage', 'repertoire', chosenFile.value);
  const colour = /\[%repertoire (white|black)\]/.exec(text)?.[1];
  side.value = (colour as Color | undefined) ?? side.value;
}

export interface Source {
  kind: (typeof KINDS)[number];
  side: Color;
  repertoire?: Repertoire;
  error?: Error;
  isLoading: boolean;
  /** The repertoire as a review takes it. */
  pgn: () => Promise<string>;
}

export function useSource(): Source {
  const kind =
    KINDS.find((one) => one === repertoireKind.value) ?? (book.value ? 'book' : 'almanac');
  const [open, file] = [
    kind === 'book' ? book.value : undefined,
    kind === 'file' ? chosenFile.value : undefined,
  ];
  const colour = open && open.side !== 'both' ? open.side : side.value;
  const almanac = useAlmanac(kind === 'almanac');
  const rows = useAnswer([open?.id, open?.revision], open && bookApi(open.id).repertoire);
  const [advice, held] = [
    almanac.stale ? undefined : almanac.data,
    rows.stale ? undefined : rows.data,
  ];
  const repertoire = useMemo(() => {
    if (advice) return ofAlmanac(advice, origin.value, colour);
    return held
      ? repertoireOf(held.starts, held.moves, colour)
      : file && ofGames(file.games, colour);
  }, [advice, held, file, colour]);
  const pgn = async () =>
    open ? (await bookApi(open.id).file('book.pgn')).text() : (advice?.pgn ?? file?.text ?? '');
  return {
    kind,
    side: colour,
    repertoire,
    error: almanac.error ?? rows.error,
    isLoading: almanac.stale || rows.stale,
    pgn,
  };
}
