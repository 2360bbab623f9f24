// A book's recipe as the texts of the form's fields, and back.
import type { Signal } from '@preact/signals';

import { monthOf, RATINGS, SPEEDS } from '../api/explorer';
import type {
  Build,
  Effort,
  Filter,
  Kit,
  Layout,
  Named,
  Side,
  StrategyName,
  Target,
} from '../api/generated';

export const DEPTH = 3;
export const BUDGET = 1500;

const nodesOf = (effort?: Effort | null) => (effort && 'nodes' in effort ? effort.nodes : null);
const depthOf = (effort?: Effort | null) => (effort && 'depth' in effort ? effort.depth : null);

const text = (value: string | number | null | undefined) => String(value ?? '');
const number = (text: string) => (text ? Number(text) : null);
/** Moves the decimal point, with no rounding error. */
const scaled = (value: number | null | undefined, places: number) =>
  typeof value === 'number' ? Number((value * 10 ** places).toPrecision(12)) : null;
const centipawns = (pawns: string) => (pawns ? Math.round(100 * Number(pawns)) : null);
const lines = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

export function answersOf(build: Partial<Build>, named: Named = {}) {
  const { limit = { entries: BUDGET }, device, filter = {} } = build;
  return {
    name: 'book',
    keys: 'computed',
    target: text(build.target),
    kit: text(build.kit ?? 'c'),
    size: text('entries' in limit ? limit.entries : limit.bytes[1]),
    unit: text('entries' in limit ? 'entries' : 'bytes'),
    format: text(build.format ?? 'array'),
    adapter: build.adapter ? 'yes' : '',
    side: text(build.side ?? 'black'),
    device: text(device?.name),
    deviceDepth: nodesOf(device?.effort) ? '' : text(depthOf(device?.effort) ?? DEPTH),
    deviceNodes: text(nodesOf(device?.effort)),
    learn: text(build.learn),
    model: text(named.model?.[0]),
    ratings: text(filter.ratings?.join()),
    speeds: text(filter.speeds?.join()),
    since: text(filter.since),
    until: text(filter.until),
    level: text(build.level),
    variety: text(scaled(build.variety, 2)),
    threshold: text(scaled(build.threshold, -2)),
    lineThreshold: text(scaled(build.line_threshold, -2)),
    nodes: text(nodesOf(build.effort)),
    depth: text(depthOf(build.effort)),
    strategy: text(build.strategy),
    banOpenings: text(build.ban_openings?.join('\n')),
    pinOpenings: text(build.pin_openings?.join('\n')),
  };
}

export type Answers = ReturnType<typeof answersOf>;

/** The attributes of the field that holds one answer. */
export const bound = <Texts extends Record<string, string>>(
  answers: Signal<Texts>,
  name: keyof Texts & string,
) => ({
  name,
  value: answers.value[name],
  onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
    (answers.value = { ...answers.value, [name]: currentTarget.value }),
});

export const filterOf = ({ ratings, speeds, since, until }: Answers) =>
  ({
    ratings: RATINGS.filter((band) => ratings.split(',').includes(String(band))),
    speeds: SPEEDS.filter((speed) => speeds.split(',').includes(speed)),
    since: monthOf(since, 'since'),
    until: monthOf(until, 'until'),
  }) satisfies Filter;

/** The effort that was typed, or else the kind that only the recipe can give. */
const effortOf = (typed: Effort, kept: Effort) =>
  [typed, kept].find((effort) => Object.values(effort)[0]) ?? null;

/** An empty field gives null, which is the default. */
function settingsOf(answers: Answers): Partial<Build> {
  const [size, format] = [Number(answers.size), answers.format as Layout];
  const effort = effortOf(
    { depth: Number(answers.deviceDepth) },
    { nodes: Number(answers.deviceNodes) },
  );
  return {
    side: answers.side as Side,
    format,
    limit: answers.unit === 'entries' ? { entries: size } : { bytes: [format, size] },
    kit: answers.kit as Kit,
    target: (answers.target as Target) || null,
    adapter: Boolean(answers.adapter),
    device: answers.device ? { name: answers.device, effort: effort ?? { depth: DEPTH } } : null,
    learn: answers.device ? number(answers.learn) : null,
    network: answers.model || null,
    filter: filterOf(answers),
    level: number(answers.level),
    variety: scaled(number(answers.variety), -2),
    threshold: centipawns(answers.threshold),
    line_threshold: centipawns(answers.lineThreshold),
    effort: effortOf({ nodes: Number(answers.nodes) }, { depth: Number(answers.depth) }),
    strategy: (answers.strategy as StrategyName) || null,
    ban_openings: lines(answers.banOpenings),
    pin_openings: lines(answers.pinOpenings),
  };
}

/**
 * What to ask of a build. Given the answers `before`, that is only what differs from them, so that
 * the recipe keeps all the rest, and also what the form has no field for.
 */
export function requestOf(answers: Answers, before?: Answers) {
  const old = before && settingsOf(before);
  const changed = Object.entries(settingsOf(answers)).filter(
    ([name, value]) => !old || JSON.stringify(value) !== JSON.stringify(old[name as keyof Build]),
  );
  const settings: Partial<Build> = Object.fromEntries(changed);
  if (answers.unit !== 'total') return { settings };
  delete settings.limit;
  return { settings, total_flash: Number(answers.size) };
}
