import type { Explored } from '../api/explorer';
import type { Arrow } from '../board/Board';
import { Notation } from '../board/Notation';
import { Workspace } from '../board/Workspace';
import { cursor, hovered, playMoves } from '../chess/game';
import { bookArrows, useProbe } from '../edit/book';
import { evaluation } from '../text/numbers';
import { t } from '../text/translate';
import { analyse, analysing, spent } from './analysis';
import { Filters } from './Filters';
import { MoveTable } from './MoveTable';
import { OpeningName } from './OpeningName';
import { useExplored } from './useExplored';

export function Explore() {
  const [explored, probe] = [useExplored(), useProbe()];
  const analysis = explored.stale ? undefined : explored.data?.analysis;
  const best = analysis?.lines[0]?.uci[0];
  const arrows: Arrow[] = best ? [{ uci: best, brush: 'engine' }] : [];
  return (
    <Workspace arrows={[...bookArrows(probe), ...arrows]}>
      <section class="card">
        <OpeningName explored={explored.data} />
        <Notation />
      </section>
      <Engine explored={explored.data} stale={explored.stale} />
      <section class="card">
        <Filters />
        <MoveTable explored={explored} probe={probe} />
      </section>
    </Workspace>
  );
}

function Engine({ explored, stale }: { explored?: Explored; stale: boolean }) {
  const analysis = explored?.analysis;
  const turn = explored?.fen.includes(' w ') ? 'white' : 'black';
  const best = analysis?.lines[0];
  const label = analysing.value ? 'analysing' : spent.has(cursor.value.fen) ? 'deeper' : 'analyse';
  return (
    <section class="card engine" aria-label={t('engine')}>
      <header>
        {best && <strong class="verdict">{evaluation(best, turn)}</strong>}
        <span class="dim grow">
          {analysis
            ? t('engineDepth', { name: analysis.engine, depth: analysis.depth })
            : t('notAnalysed')}
        </span>
        <button
          aria-disabled={analysing.value}
          disabled={cursor.value.position.isEnd()}
          onClick={analyse}
        >
          {t(label)}
        </button>
      </header>
      {analysis?.lines.slice(0, 3).map((variation) => (
        <button
          key={variation.line}
          class="pv"
          onClick={() => stale || playMoves(variation.uci.slice(0, 1))}
          onMouseEnter={() => (hovered.value = variation.uci[0] ?? '')}
          onMouseLeave={() => (hovered.value = '')}
        >
          <b>{evaluation(variation, turn)}</b> {variation.line}
        </button>
      ))}
    </section>
  );
}
