// The files of games that this tab is adding. They go on while the user looks at another view.
import { signal } from '@preact/signals';

import { startRunOn } from '../api/runs';

export interface Addition {
  name: string;
  /** The share of the file that has been sent. */
  sent: number;
  /** The run that reads it, once it has all been sent. */
  run?: number;
  error?: unknown;
}

export const additions = signal<Addition[]>([]);

/** Sends the files one by one. One that fails does not stop the others. */
export async function addGames(files: File[]): Promise<void> {
  additions.value = files.map(({ name }) => ({ name, sent: 0 }));
  for (const [place, file] of files.entries()) {
    const note = (news: Partial<Addition>) =>
      (additions.value = additions.value.map((one, at) =>
        at === place ? { ...one, ...news } : one,
      ));
    await startRunOn(
      'ingest',
      file,
      (sources) => ({ sources }),
      (sent) => note({ sent }),
    ).then(
      ({ id }) => note({ run: id }),
      (error: unknown) => note({ error }),
    );
  }
}
