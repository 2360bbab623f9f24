// The preparation curve: what each further move adds, on unseen games and on those that chose it.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import type { AlmanacReport, Estimate } from '../api/generated';
import { points } from '../text/numbers';
import { t } from '../text/translate';

const HEIGHT = 220;
const MARGIN = { left: 44, right: 16, top: 26, bottom: 40 };

/** Round numbers from `low` to `high`. */
function ticks(low: number, high: number): number[] {
  const rough = (high - low) / 7;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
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

export function Curve({ almanac }: { almanac: AlmanacReport }) {
  const [element, width] = useWidth();
  const claimed = almanac.curve.map((score) => score - almanac.unprepared);
  const judged = almanac.held_out?.curve ?? [];
  const most = Math.max(1, claimed.length - 1, ...judged.map((one) => one.budget));
  const low = Math.min(0, ...judged.map((one) => one.low));
  const high = Math.max(0.01, ...claimed, ...judged.map((one) => one.high));
  const [across, down] = [width - MARGIN.left - MARGIN.right, HEIGHT - MARGIN.top - MARGIN.bottom];
  const x = (at: number) => MARGIN.left + (across * at) / most;
  const y = (gain: number) => MARGIN.top + (down * (high - gain)) / (high - low);
  const trace = (name: keyof Estimate) => judged.map((one) => `${x(one.budget)},${y(one[name])}`);
  return (
    <>
      <svg ref={element} class="curve" height={HEIGHT} role="img" aria-label={t('curve')}>
        <text x={12} y={13}>
          {t('gainAxis')}
        </text>
        {ticks(low, high).map((tick) => (
          <g key={tick}>
            <line class={tick ? 'grid' : 'axis'} x1={x(0)} x2={x(most)} y1={y(tick)} y2={y(tick)} />
            <text x={x(0) - 6} y={y(tick) + 4} text-anchor="end">
              {points(tick, high - low > 0.07 ? 0 : 1)}
            </text>
          </g>
        ))}
        {ticks(0, most)
          .filter(Number.isInteger)
          .map((tick) => (
            <text key={tick} x={x(tick)} y={y(low) + 16} text-anchor="middle">
              {tick}
            </text>
          ))}
        <text x={x(most / 2)} y={HEIGHT - 6} text-anchor="middle">
          {t('budgetAxis')}
        </text>
        <polygon class="band" points={[...trace('high'), ...trace('low').reverse()].join(' ')} />
        <polyline
          class="claimed"
          points={claimed.map((gain, n) => `${x(n)},${y(gain)}`).join(' ')}
        />
        <polyline class="judged" points={trace('gain').join(' ')} />
      </svg>
      <ul class="legend">
        <li class="claimed">{t('curveForecast')}</li>
        {judged[0] && <li class="judged">{t('curveMeasured')}</li>}
      </ul>
    </>
  );
}
