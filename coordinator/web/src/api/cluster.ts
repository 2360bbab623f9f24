import type { Line } from '../chess/tree';
import { act, fetchFile, get } from './client';
import type { Run } from './runs';

export interface Status {
  engine: string | null;
  workers: { name: string; slots: number; jobs: number; done: number; failed: number }[];
  queue: { waiting: number; leased: number; error: string | null };
  jobs_per_second: number;
  set_aside: { job: string; task: string; run: number; failures: string[] }[];
}

export interface Schedule {
  recipe: string;
  schedule: string | null;
  time_zone: string;
  next: string | null;
  run: Run | null;
  error: string | null;
}

export type ChangeKind = 'added' | 'removed' | 'changed';

export interface Release {
  recipe: string;
  number: number;
  published: string;
  entries: number;
  book_moves_per_game: number;
  score: number | null;
  score_interval: [number, number] | null;
  against: number | null;
  held_back: string | null;
  changes: Partial<Record<ChangeKind, number>>;
  files: string[];
  current: boolean;
}

export interface Difference {
  kind: ChangeKind;
  fen: string;
  line: string;
  before: string[];
  after: string[];
  reach: number;
  why: string;
}

const pathOf = ({ recipe, number }: Release) => `releases/${encodeURIComponent(recipe)}/${number}`;

export const showStatus = (signal: AbortSignal) => get<Status>('status', signal);
export const listSchedules = (signal: AbortSignal) => get<Schedule[]>('schedules', signal);
export const listReleases = (signal: AbortSignal) => get<Release[]>('releases', signal);
export const promote = (release: Release) => act(`${pathOf(release)}/promote`);

export const showRelease = (release: Release, signal: AbortSignal) =>
  get<{ diff: Difference[] }>(pathOf(release), signal);

export const releaseRoots = async (release: Release, signal: AbortSignal) =>
  (await get<{ roots: Line[] }>(`${pathOf(release)}/files/book_keys.json`, signal)).roots;

export const releaseFile = (release: Release, name: string) =>
  fetchFile(`${pathOf(release)}/files/${encodeURIComponent(name)}`);

export const releaseZip = (release: Release) => fetchFile(`${pathOf(release)}/zip`);
