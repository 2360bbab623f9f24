// Work that goes on in the coordinator, and what it leaves.
import { act, fetchFile, get, insist, request } from './client';
import type {
  Build,
  BuildBook,
  BuildReport,
  Ingest,
  Limit,
  Match,
  MatchBook,
  Overview,
  RebuildRecipe,
  Review,
  Run,
  Side,
  Source,
} from './generated';

/** What the page can start. The coordinator takes a book's `settings` as plain JSON. */
interface Operations {
  'books-build': BuildBook & { settings: Partial<Build> };
  'books-match': MatchBook & { settings: Omit<Match, 'books'> };
  ingest: Ingest;
  'rebuild-recipe': RebuildRecipe;
  review: Review;
}

/** The coordinator copies a run's side and limit from its request, as plain JSON. */
export type ListedRun = Overview & { about: { side: Side | null; limit: Limit | null } };

export const listRuns = (signal: AbortSignal) => get<ListedRun[]>('runs', signal);
export const showRun = (id: number, signal: AbortSignal) => get<Run>(`runs/${id}`, signal);
export const steerRun = (id: number, verb: 'cancel' | 'retry') => act(`runs/${id}/${verb}`);
export const runOutput = <T>(id: number, signal: AbortSignal) =>
  get<T>(`runs/${id}/output`, signal);
export const runFile = (id: number, name: string) => fetchFile(`runs/${id}/files/${name}`);
export const runReport = async (id: number, signal: AbortSignal) =>
  (await request(`runs/${id}/files/report.html`, { signal })).text();
export const runZip = (id: number) => fetchFile(`runs/${id}/zip`);

/** A run's output as a script is given it, with its messages in words. */
export const runOutputInWords = async (id: number): Promise<unknown> =>
  (await insist(`runs/${id}/output`, { headers: { 'tabiya-messages': 'words' } })).json();

/** The file has its warnings in words. The output has their codes, but also every file. */
export async function buildReport(id: number, signal: AbortSignal): Promise<BuildReport> {
  const report = await get<BuildReport>(`runs/${id}/files/report.json`, signal);
  if (report.warnings.length === 0) return report;
  const output = await runOutput<{ report: BuildReport }>(id, signal);
  return { ...report, warnings: output.report.warnings };
}

export const startRun = <Name extends keyof Operations>(
  name: Name,
  input: Operations[Name],
  query = '',
) => act<Run>(`operations/${name}${query}`, input, { once: true });

/** Starts an operation with one of the user's files as its only source. */
export async function startRunOn<Name extends keyof Operations>(
  name: Name,
  file: File,
  inputOf: (sources: Source[]) => Operations[Name],
  onSent?: (share: number) => void,
) {
  const { id } = await act<{ id: string }>('uploads', file, { onSent });
  return startRun(name, inputOf([{ name: file.name, location: 'stdin' }]), `?upload=${id}`);
}
