// A build's settings as the texts of the form's fields, and back.
import type { ChosenFilter } from '../api/explorer';
import type { Build, Effort, Filter, Layout, Limit, Side } from '../api/generated';

export const DEPTH = 3;

export const nodesOf = (effort?: Effort | null) =>
  effort && 'nodes' in effort ? effort.nodes : undefined;
export const depthOf = (effort?: Effort | null) =>
  effort && 'depth' in effort ? effort.depth : undefined;

export const chosenOf = ({
  ratings = [],
  speeds = [],
  since,
  until,
}: Filter = {}): ChosenFilter => ({
  ratings,
  speeds,
  since: since ?? undefined,
  until: until ?? undefined,
});

export function textsOf(build: Partial<Build> & { limit: Limit }) {
  const { side = 'black', format = 'array', limit, device, variety } = build;
  return {
    side: String(side),
    format: String(format),
    size: String('entries' in limit ? limit.entries : limit.bytes[1]),
    unit: String('entries' in limit ? 'entries' : 'bytes'),
    device: device?.name ?? '',
    depth: nodesOf(device?.effort) ? '' : String(depthOf(device?.effort) ?? DEPTH),
    level: String(build.level ?? ''),
    threshold: String(build.threshold ?? ''),
    variety: typeof variety === 'number' ? String(Math.round(100 * variety)) : '',
    nodes: String(nodesOf(build.effort) ?? ''),
  };
}

type Texts = ReturnType<typeof textsOf>;

/** An empty field gives null, which is the default. With no depth, a device keeps its `effort`. */
export function settingsOf(texts: Texts, filter?: Filter, effort?: Effort): Partial<Build> {
  const number = (text: string) => (text ? Number(text) : null);
  const [size, format] = [Number(texts.size), texts.format as Layout];
  return {
    side: texts.side as Side,
    format,
    limit: texts.unit === 'bytes' ? { bytes: [format, size] } : { entries: size },
    effort: texts.nodes ? { nodes: Number(texts.nodes) } : null,
    threshold: number(texts.threshold),
    level: number(texts.level),
    variety: texts.variety ? Number(texts.variety) / 100 : null,
    device: texts.device
      ? { name: texts.device, effort: texts.depth ? { depth: Number(texts.depth) } : effort }
      : null,
    filter: filter && chosenOf(filter),
  };
}

/** Those of the settings `now` that differ from the ones `before`. */
export const changesOf = (before: Partial<Build>, now: Partial<Build>): Partial<Build> =>
  Object.fromEntries(
    Object.entries(now).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof Build]),
    ),
  );
