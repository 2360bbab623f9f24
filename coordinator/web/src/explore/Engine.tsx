// The engine's best lines. Their room is kept while there are none, so that nothing below jumps.
import { useEffect, useState } from 'preact/hooks';

import type { EngineLine, Explored } from '../api/generated';
import { cursor, hovered, playMoves } from '../chess/game';
import { count, duration, evaluation } from '../text/numbers';
import { t } from '../text/translate';
import { analyse, analysing, spent } from './analysis';

const SHOWN = 3;

/** The deepest search's lines, and then the other moves of a wider one. */
function linesOf({ analysis, alternatives }: Explored): EngineLine[] {
  const all = [...(analysis?.lines ?? []), ...alternatives];
  return all.filter((line) => all.find(({ uci }) => uci[0] === line.uci[0]) === line);
}

export function Engine({ explored }: { explored?: Explored }) {
  const [analysis, turn] = [explored?.analysis, cursor.value.position.turn];
  const lines = explored ? linesOf(explored).slice(0, SHOWN) : [];
  const best = lines[0];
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
      <div class="lines">
        {lines.map((variation) => (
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
        {!lines[SHOWN - 1] && <p class="dim">{t('analyseHint')}</p>}
      </div>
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
