import { useEffect, useState } from 'preact/hooks';

import type { Explored } from '../api/generated';
import type { Arrow } from '../board/Board';
import { Workspace } from '../board/Workspace';
import { cursor, hovered, playMoves } from '../chess/game';
import { bookArrows, useProbe } from '../edit/book';
import { count, duration, evaluation } from '../text/numbers';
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
    <Workspace
      arrows={[...bookArrows(probe), ...arrows]}
      title={<OpeningName explored={explored.data} />}
    >
      <Engine explored={explored.stale ? undefined : explored.data} />
      <section class="card">
        <Filters />
        <MoveTable explored={explored} probe={probe} />
      </section>
    </Workspace>
  );
}

function Engine({ explored }: { explored?: Explored }) {
  const [analysis, turn] = [explored?.analysis, cursor.value.position.turn];
  const best = analysis?.lines[0];
  return (
    <section class="card engine" aria-label={t('engine')}>
      <header>
        {best && <strong class="verdict">{evaluation(best, turn)}</strong>}
        <span class="dim grow">
          {analysing.value ? (
            <Searching {...analysing.value} />
          ) : analysis ? (
            t('engineDepth', { name: analysis.engine, depth: analysis.depth })
          ) : (
            explored && t('notAnalysed')
          )}
        </span>
        <button disabled={cursor.value.position.isEnd()} onClick={analysing.value?.stop ?? analyse}>
          {t(analysing.value ? 'stop' : spent.has(cursor.value.fen) ? 'deeper' : 'analyse')}
        </button>
      </header>
      {analysis?.lines.slice(0, 3).map((variation) => (
        <button
          key={variation.line}
          class="pv"
          onClick={() => playMoves(variation.uci.slice(0, 1))}
          onMouseEnter={() => (hovered.value = variation.uci[0] ?? '')}
          onMouseLeave={() => (hovered.value = '')}
        >
          <b>{evaluation(variation, turn)}</b> {variation.line}
        </button>
      ))}
    </section>
  );
}

function Searching({ nodes, since }: { nodes: number; since: number }) {
  const [now, setNow] = useState(since);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const text = t('analysing', {
    nodes: count(nodes),
    time: duration(Math.floor((now - since) / 1000)),
  });
  return (
    <>
      <progress aria-label={t('engine')} /> {text}
    </>
  );
}
