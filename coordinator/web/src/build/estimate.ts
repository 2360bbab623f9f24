// What a build will come to, before it is started.
import type { Answers } from './answers';

// Fitted to the builds under "Benchmarks" in docs/web.md.
/** The nodes that a build searches for each entry, in shortest searches. */
const SEARCHES = { optimised: 13, staged: 4 };
const NODES_A_SECOND = 650_000;
/** What each entry takes besides its searches. */
const ENTRY_SECONDS = 0.03;

/** About what the lookup code takes of a total. */
const PROBE_BYTES = 2000;

export const entryBytes = ({ format }: Answers) => (format === 'packed' ? 4 : 8);

export function entriesOf(answers: Answers): number {
  const { size, unit } = answers;
  if (unit === 'entries') return Number(size);
  const bytes = Number(size) - (unit === 'total' ? PROBE_BYTES : 0);
  return Math.max(0, Math.floor(bytes / entryBytes(answers)));
}

/** By default a book of a quarter of the size has searches twice as long. */
const usualNodes = (entries: number) =>
  12_000 * 2 ** Math.max(0, Math.floor(Math.log2(1500 / entries) / 2));

/** The seconds that a build takes if the store has none of its searches, where that can be told. */
export function secondsOf(answers: Answers, cores: number): number | undefined {
  const entries = entriesOf(answers);
  if (!(entries >= 1) || (answers.depth && !answers.nodes)) return undefined;
  const isStaged = answers.strategy === 'staged';
  const nodes = Number(answers.nodes) || (isStaged ? 200_000 : usualNodes(entries));
  const searches = answers.strategy === 'almanac' ? 0 : SEARCHES[isStaged ? 'staged' : 'optimised'];
  return (entries * (ENTRY_SECONDS + (searches * nodes) / NODES_A_SECOND)) / cores;
}
