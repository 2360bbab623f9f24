// Takes the player's games, chosen or dropped anywhere on the page.
import { useEffect, useRef } from 'preact/hooks';

import { runId } from '../address';
import { startReview } from '../api/review';
import { t } from '../text/translate';
import { Field, filesIn, Form, textOf } from '../ui/Form';
import type { Source } from './source';

/** Enough of a file to tell whose games it holds. */
const SAMPLE_BYTES = 1 << 20;

async function commonestName(file: File): Promise<string> {
  const counts = new Map<string, number>();
  for (const [, name = ''] of (await file.slice(0, SAMPLE_BYTES).text()).matchAll(
    /\[(?:White|Black) "(.+?)"\]/g,
  )) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? '';
}

export function ReviewForm({ source }: { source: Source }) {
  const card = useRef<HTMLElement>(null);
  const field = (name: string) => card.current?.querySelector<HTMLInputElement>(`[name=${name}]`);
  const suggest = async () => {
    const [file, player] = [field('games')?.files?.[0], field('player')];
    if (file && player && !player.value) player.value = await commonestName(file);
  };
  useEffect(() => {
    const take = (event: DragEvent) => {
      const games = field('games');
      if (!games || !event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      if (event.type !== 'drop') return;
      games.files = event.dataTransfer.files;
      card.current?.scrollIntoView({ block: 'nearest' });
      void suggest();
    };
    const listening = new AbortController();
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, take, listening);
    return () => listening.abort();
  }, []);
  const submit = async (fields: FormData) => {
    const [file] = filesIn(fields, 'games');
    if (file)
      runId.value = (
        await startReview(await source.pgn(), textOf(fields, 'player'), source.side, file)
      ).id;
  };
  return (
    <section class="card" ref={card}>
      <Form action={t('reviewGames')} disabled={!source.repertoire?.moves.size} onSubmit={submit}>
        <Field
          label={t('yourGames')}
          name="games"
          type="file"
          required
          accept=".pgn,.zst,.gz,.bz2,.zip"
          onChange={suggest}
        />
        <Field label={t('yourName')} name="player" required />
      </Form>
    </section>
  );
}
