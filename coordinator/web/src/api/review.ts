import { act } from './client';
import type { Review, Run } from './generated';

/** `repertoire` is PGN, and may have chapters for both colours. */
export async function startReview(repertoire: string, player: string, files: File[]) {
  const uploads: string[] = [];
  for (const file of files) uploads.push((await act<{ id: string }>('uploads', file)).id);
  const games = files.map(({ name }) => ({ name, location: 'stdin' as const }));
  const asked: Review = { repertoire, player, games };
  return act<Run>(`operations/review?upload=${uploads.join()}`, asked, { once: true });
}
