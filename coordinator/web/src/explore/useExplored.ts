import { filter } from '../address';
import { explore } from '../api/explorer';
import { storedGames } from '../api/offer';
import { useAnswer } from '../api/useAnswer';
import { line } from '../chess/game';
import { analysed } from './analysis';

/** What the store knows of the position on the board. */
export function useExplored() {
  return useAnswer([line.value, filter.value, analysed.value, storedGames.value], (signal) =>
    explore(line.value, filter.value, signal),
  );
}
