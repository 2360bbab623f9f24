// Takes the player's games, chosen or dropped anywhere on the page.
import { useSignal } from '@preact/signals';
import { COLORS, type Color } from 'chessops/types';
import { useEffect, useRef } from 'preact/hooks';

import { runId } from '../address';
import { startReview } from '../api/review';
import { pgnOf } from '../repertoire/pgn';
import { chosenName, shelf } from '../repertoire/shelf';
import { t } from '../text/translate';
import { Form } from '../ui/Form';
import { attempt } from '../ui/notices';
import { lastReview, repertoireFor } from './last';
import { playersOf } from './players';

/** The most names that are offered. */
const OFFERED = 6;

function useDrop(take: (files: File[]) => unknown): void {
  const latest = useRef(take);
  latest.current = take;
  useEffect(() => {
    const listen = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      if (event.type === 'drop') latest.current([...event.dataTransfer.files]);
    };
    const listening = new AbortController();
    for (const type of ['dragover', 'drop'] as const) addEventListener(type, listen, listening);
    return () => listening.abort();
  }, []);
}

export function ReviewForm() {
  const card = useRef<HTMLElement>(null);
  const [files, player, offered] = [useSignal<File[]>([]), useSignal(''), useSignal<string[]>([])];
  const isTyped = useRef(false);
  const picked = useSignal<Partial<Record<Color, string>>>({});
  const last = lastReview.value;
  const repertoires = COLORS.flatMap(
    (side) => repertoireFor(side, picked.value[side], chosenName.value, last?.against[side]) ?? [],
  );

  const take = (chosen: File[]) =>
    attempt(async () => {
      if (!chosen[0]) return;
      files.value = chosen;
      card.current?.scrollIntoView({ block: 'nearest' });
      if (!isTyped.current) player.value = '';
      const sides = repertoires.map(({ side }) => side);
      const names = await playersOf(chosen, last?.player ?? '', sides);
      if (files.value !== chosen || isTyped.current) return;
      player.value = names[1] ? '' : (names[0] ?? '');
      offered.value = names[1] ? names.slice(0, OFFERED) : [];
    });
  useDrop(take);

  const submit = async () => {
    const name = player.value.trim();
    const { id, submitted } = await startReview(
      repertoires.map(pgnOf).join('\n'),
      name,
      files.value,
    );
    const against = Object.fromEntries(repertoires.map(({ side, name }) => [side, name]));
    lastReview.value = { run: { id, submitted }, player: name, against };
    runId.value = 0;
    [files.value, offered.value, isTyped.current] = [[], [], false];
  };

  return (
    <section class="card" ref={card} aria-label={t('reviewGames')}>
      <Form action={t('reviewGames')} disabled={!files.value[0]} onSubmit={submit}>
        <label class="drop">
          <b>{files.value.map(({ name }) => name).join(', ') || t('yourGames')}</b>
          <span class="dim">{t('yourGamesHint')}</span>
          <input
            class="unseen"
            type="file"
            multiple
            aria-label={t('yourGames')}
            accept=".pgn,.txt,.zst,.gz,.bz2,.zip"
            onChange={({ currentTarget: field }) => {
              void take([...(field.files ?? [])]);
              field.value = '';
            }}
          />
        </label>
        {files.value[0] && (
          <label>
            {t('yourName')}
            <input
              required
              value={player.value}
              onInput={({ currentTarget: field }) => {
                [player.value, isTyped.current] = [field.value, field.value !== ''];
              }}
            />
          </label>
        )}
        {offered.value[0] && (
          <div class="row kept-names">
            <span class="dim">{t('whichIsYou')}</span>
            {offered.value.map((name) => (
              <button key={name} type="button" class="link" onClick={() => (player.value = name)}>
                {name}
              </button>
            ))}
          </div>
        )}
        <div class="pairs">
          {COLORS.map((side) => (
            <Against
              key={side}
              side={side}
              name={repertoires.find((one) => one.side === side)?.name}
              onChoose={(name) => (picked.value = { ...picked.value, [side]: name })}
            />
          ))}
        </div>
      </Form>
    </section>
  );
}

function Against(props: { side: Color; name?: string; onChoose: (name: string) => unknown }) {
  const { side, name, onChoose } = props;
  const names = shelf.value.filter((one) => one.side === side).map((one) => one.name);
  return (
    <div class="field">
      <label for={`against-${side}`}>{t(`against_${side}`)}</label>
      <select
        id={`against-${side}`}
        disabled={!name}
        value={name ?? ''}
        onChange={({ currentTarget: field }) => onChoose(field.value)}
      >
        {!name && <option value="">{t('noneKept')}</option>}
        {names.map((one) => (
          <option key={one} value={one}>
            {one}
          </option>
        ))}
      </select>
    </div>
  );
}
