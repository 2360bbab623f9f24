import type { Arrow } from '../board/Board';
import { Workspace } from '../board/Workspace';
import { bookArrows, useProbe } from '../edit/book';
import { Engine } from './Engine';
import { Filters } from './Filters';
import { MoveTable } from './MoveTable';
import { NoGames } from './NoGames';
import { OpeningName } from './OpeningName';
import { useExplored } from './useExplored';

export function Explore() {
  const [explored, probe] = [useExplored(), useProbe()];
  const analysis = explored.stale ? undefined : explored.data?.analysis;
  const best = analysis?.lines[0]?.uci[0];
  const arrows: Arrow[] = best ? [{ uci: best, brush: 'engine' }] : [];
  return (
    <Workspace
      arrows={[...bookArrows(probe), ...arrows]}
      title={<OpeningName explored={explored.data} />}
    >
      <Engine explored={explored.stale ? undefined : explored.data} />
      <section class="card">
        <Filters />
        <MoveTable explored={explored} probe={probe} />
      </section>
      {explored.data?.stored_games === 0 && (
        <section class="card">
          <NoGames />
        </section>
      )}
    </Workspace>
  );
}
