// The state that the address holds, so that a link or a reload shows the same thing.
import { batch, effect, signal } from '@preact/signals';
import type { Color } from 'chessops/types';

import { MAX_BUDGET } from './api/almanac';
import { RATINGS, SPEEDS, type Filter } from './api/explorer';
import { cursor, orientation, showLine } from './chess/game';
import { lineTo, type Line } from './chess/tree';
import { attempt } from './ui/notices';

export const VIEWS = ['explore', 'prepare', 'edit', 'watch'] as const;
export type View = (typeof VIEWS)[number];

export const DEFAULT_BUDGET = 10;

export const view = signal<View>('explore');
export const filter = signal<Filter>({ ratings: [], speeds: [] });
export const bookId = signal('');
/** What Prepare prepares: a side, a number of instructions, and the position to start from. */
export const side = signal<Color>('white');
export const budget = signal(DEFAULT_BUDGET);
export const origin = signal<Line>({ moves: '' });

/** The address of the present state, in `shown`. */
export function addressOf(shown: View): string {
  const line = lineTo(cursor.value);
  const { ratings, speeds, since, until } = filter.value;
  const fields = {
    book: bookId.value,
    fen: line.fen,
    play: line.moves.replaceAll(' ', ','),
    flip: orientation.value === 'black' && '1',
    ratings: ratings.join(),
    speeds: speeds.join(),
    since,
    until,
    side: side.value === 'black' && side.value,
    budget: budget.value !== DEFAULT_BUDGET && String(budget.value),
    fromFen: origin.value.fen,
    from: origin.value.moves.replaceAll(' ', ','),
  };
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) if (value) query.set(name, value);
  const text = query.toString().replaceAll('%2C', ',').replaceAll('%2F', '/');
  return `#/${shown}${text && `?${text}`}`;
}

function read(): void {
  const [path, text] = location.hash.split('?');
  const query = new URLSearchParams(text);
  const field = (name: string) => query.get(name) || undefined;
  const list = (name: string) => field(name)?.split(',') ?? [];
  const line = (fen: string, moves: string) => ({ fen: field(fen), moves: list(moves).join(' ') });
  const asked = Number.parseInt(field('budget') ?? '');
  batch(() => {
    view.value = VIEWS.find((name) => path === `#/${name}`) ?? 'explore';
    bookId.value = field('book') ?? bookId.value;
    orientation.value = field('flip') ? 'black' : 'white';
    filter.value = {
      ratings: RATINGS.filter((band) => list('ratings').includes(String(band))),
      speeds: SPEEDS.filter((speed) => list('speeds').includes(speed)),
      since: field('since'),
      until: field('until'),
    };
    side.value = field('side') === 'black' ? 'black' : 'white';
    budget.value = asked >= 0 ? Math.min(asked, MAX_BUDGET) : DEFAULT_BUDGET;
    origin.value = line('fromFen', 'from');
    void attempt(() => showLine(line('fen', 'play')));
  });
}

export function followAddress(): void {
  read();
  addEventListener('hashchange', read);
  effect(() => {
    const address = addressOf(view.value);
    try {
      history.replaceState(null, '', address);
    } catch {
      // Safari limits how often this may be done, and the next move catches up.
    }
  });
}
