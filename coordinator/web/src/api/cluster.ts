import { act, fetchFile, get } from './client';
import type {
  KeysNote,
  ReleaseId,
  ReleasesListed,
  ReleasesShown,
  Scheduled,
  Status,
} from './generated';

const pathOf = ({ recipe, number }: ReleaseId) =>
  `releases/${encodeURIComponent(recipe)}/${number}`;

export const showStatus = (signal: AbortSignal) => get<Status>('status', signal);
export const listSchedules = (signal: AbortSignal) => get<Scheduled[]>('schedules', signal);
export const listReleases = (signal: AbortSignal) => get<ReleasesListed[]>('releases', signal);
export const promote = (release: ReleaseId) => act(`${pathOf(release)}/promote`);

export const showRelease = (release: ReleaseId, signal: AbortSignal) =>
  get<ReleasesShown>(pathOf(release), signal);

export const releaseRoots = async (release: ReleaseId, signal: AbortSignal) =>
  (await get<KeysNote>(`${pathOf(release)}/files/book_keys.json`, signal)).roots;

export const releaseFile = (release: ReleaseId, name: string) =>
  fetchFile(`${pathOf(release)}/files/${encodeURIComponent(name)}`);

export const releaseZip = (release: ReleaseId) => fetchFile(`${pathOf(release)}/zip`);
