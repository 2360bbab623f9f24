import { get, post, request } from './client';

export interface Run {
  id: number;
  operation: string;
  state: 'queued' | 'running' | 'done' | 'failed' | 'cancelled';
  submitted: string;
  finished: string | null;
  stage: {
    number: number;
    name: string;
    unit: string;
    done: number;
    total: number | null;
    eta_seconds: number | null;
  } | null;
  notes: string[];
  error: { message: string } | null;
}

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

export const listRuns = (signal: AbortSignal) => get<Run[]>('runs', signal);
export const steerRun = (run: Run, verb: 'cancel' | 'retry') => post(`runs/${run.id}/${verb}`);
export const showStatus = (signal: AbortSignal) => get<Status>('status', signal);
export const listSchedules = (signal: AbortSignal) => get<Schedule[]>('schedules', signal);
export const listReleases = (signal: AbortSignal) => get<Release[]>('releases', signal);
export const promote = (release: Release) => post(`${pathOf(release)}/promote`);

export const showRelease = (release: Release, signal: AbortSignal) =>
  get<{ diff: Difference[] }>(pathOf(release), signal);

export const releaseFile = async (release: Release, name: string) =>
  (await request(`${pathOf(release)}/files/${encodeURIComponent(name)}`)).blob();
