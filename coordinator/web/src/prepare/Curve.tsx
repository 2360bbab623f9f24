// The preparation curve: the gain that each budget claims, and what it gains on unseen games.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import { budget } from '../address';
import type { Almanac, Estimate } from '../api/almanac';
import { count, percent, points } from '../text/numbers';
import { t } from '../text/translate';

const HEIGHT = 180;
const MARGIN = { left: 40, right: 16, top: 10, bottom: 22 };

/** Round numbers from `low` to `high`. */
function ticks(low: number, high: number): number[] {
  const rough = (high - low) / 7;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

/** The estimate at a budget, on the line between the two that were judged around it. */
function estimateAt(judged: Estimate[], at: number): Estimate | undefined {
  const below = judged.findLast((one) => one.budget <= at);
  const above = judged.find((one) => one.budget >= at) ?? below;
  if (!below || !above || below === above) return below;
  const share = (at - below.budget) / (above.budget - below.budget);
  const mix = (name: keyof Estimate) => below[name] + share * (above[name] - below[name]);
  return { budget: at, gain: mix('gain'), low: mix('low'), high: mix('high') };
}

function useWidth() {
  const element = useRef<SVGSVGElement>(null);
  const [width, setWidth] = useState(500);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([box]) => box && setWidth(box.contentRect.width));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}

export function Curve({ almanac }: { almanac: Almanac }) {
  const [element, width] = useWidth();
  const claimed = almanac.curve.map((score) => score - almanac.unprepared);
  const judged = almanac.held_out?.curve ?? [];
  const most = Math.max(1, claimed.length - 1);
  const low = Math.min(0, ...judged.map((one) => one.low));
  const high = Math.max(0.01, ...claimed, ...judged.map((one) => one.high));
  const [across, down] = [width - MARGIN.left - MARGIN.right, HEIGHT - MARGIN.top - MARGIN.bottom];
  const x = (at: number) => MARGIN.left + (across * at) / most;
  const y = (gain: number) => MARGIN.top + (down * (high - gain)) / (high - low);
  const trace = (name: keyof Estimate) => judged.map((one) => `${x(one.budget)},${y(one[name])}`);

  const at = Math.min(budget.value, most);
  const [gain, unseen] = [claimed[at] ?? 0, estimateAt(judged, at)];
  const isJudged = judged.some((one) => one.budget === at);
  const drag = (event: PointerEvent) => {
    if (event.buttons !== 1 || !element.current) return;
    const offset = event.clientX - element.current.getBoundingClientRect().left - MARGIN.left;
    budget.value = Math.max(0, Math.min(most, Math.round((most * offset) / across)));
  };

  return (
    <>
      <dl class="figures">
        <div>
          <dt class="claimed">{t('claimed')}</dt>
          <dd>
            <b>{points(gain)}</b> {percent(almanac.unprepared, 1)} →{' '}
            {percent(almanac.unprepared + gain, 1)}
          </dd>
        </div>
        {unseen && (
          <div>
            <dt class="judged">{t('heldOut')}</dt>
            <dd>
              <b>
                {isJudged || '≈'}
                {points(unseen.gain)}
              </b>{' '}
              {t('interval', { low: points(unseen.low), high: points(unseen.high) })}
            </dd>
          </div>
        )}
        <div>
          <dt>{t('games')}</dt>
          <dd>
            <b>{count(almanac.games)}</b>
          </dd>
        </div>
      </dl>
      <svg
        ref={element}
        class="curve"
        height={HEIGHT}
        role="img"
        aria-label={t('curve')}
        onPointerDown={drag}
        onPointerMove={drag}
      >
        {ticks(low, high).map((tick) => (
          <g key={tick}>
            <line class={tick ? 'grid' : 'axis'} x1={x(0)} x2={x(most)} y1={y(tick)} y2={y(tick)} />
            <text x={x(0) - 6} y={y(tick) + 4} text-anchor="end">
              {points(tick, high - low > 0.03 ? 0 : 1)}
            </text>
          </g>
        ))}
        {ticks(0, most)
          .filter(Number.isInteger)
          .map((tick) => (
            <text key={tick} x={x(tick)} y={HEIGHT - 5} text-anchor="middle">
              {tick}
            </text>
          ))}
        <polygon class="band" points={[...trace('high'), ...trace('low').reverse()].join(' ')} />
        <polyline class="judged" points={trace('gain').join(' ')} />
        <polyline
          class="claimed"
          points={claimed.map((gain, n) => `${x(n)},${y(gain)}`).join(' ')}
        />
        <line class="axis" x1={x(at)} x2={x(at)} y1={y(high)} y2={y(low)} />
        {unseen && <circle class="judged" cx={x(at)} cy={y(unseen.gain)} r={4} />}
        <circle class="claimed" cx={x(at)} cy={y(gain)} r={4} />
      </svg>
    </>
  );
}
