// The state that the address holds, so that Back, a link or a reload shows the same thing.
import { batch, effect, signal, untracked } from '@preact/signals';
import type { Color } from 'chessops/types';

import { MAX_BUDGET } from './api/almanac';
import { monthOf, RATINGS, SPEEDS, type ChosenFilter } from './api/explorer';
import type { Line } from './api/generated';
import { cursor, hasOnlyStepped, orientation, restore } from './chess/game';
import { treeText } from './chess/movetext';
import { lineTo } from './chess/tree';
import { attempt } from './ui/notices';

export const VIEWS = ['explore', 'prepare', 'drill', 'build', 'edit', 'watch'] as const;
export type View = (typeof VIEWS)[number];

export const DEFAULT_BUDGET = 10;

export const view = signal<View>('explore');
/** The part of the view that is shown, and the run that it is about. */
export const tab = signal('');
export const runId = signal(0);
export const filter = signal<ChosenFilter>({ ratings: [], speeds: [] });
export const bookId = signal('');
/** What Prepare prepares: a side, a number of instructions, and the position to start from. */
export const side = signal<Color>('white');
export const budget = signal(DEFAULT_BUDGET);
export const origin = signal<Line>({ moves: '' });

export interface Within {
  tab?: string;
  run?: number;
  book?: string;
}

function fieldsOf(within: Within) {
  const line = lineTo(cursor.value);
  const { ratings, speeds, since, until } = filter.value;
  return {
    book: within.book ?? bookId.value,
    tab: within.tab,
    run: within.run && String(within.run),
    fen: line.fen,
    tree: treeText(cursor.value),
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
}

/** The address of the present state, in `shown`. */
export function addressOf(shown: View, within: Within = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fieldsOf(within))) if (value) query.set(name, value);
  const text = query.toString().replace(/%(2C|2F|28|29)/g, decodeURIComponent);
  return `#/${shown}${text && `?${text}`}`;
}

export function goTo(shown: View, within: Within = {}): void {
  location.hash = addressOf(shown, within);
}

/** Whether the state has just come from the address, so that it is no new step for Back. */
let isRead = false;
/** The address that was last read or written. Any other is about to be read. */
let known = '';

function read(): void {
  const [path, text] = location.hash.split('?');
  const query = new URLSearchParams(text);
  const field = (name: string) => query.get(name) || undefined;
  const list = (name: string) => field(name)?.split(',') ?? [];
  const line = (fen: string, moves: string) => ({ fen: field(fen), moves: list(moves).join(' ') });
  const asked = Number.parseInt(field('budget') ?? '');
  [isRead, known] = [true, location.hash];
  batch(() => {
    view.value = VIEWS.find((name) => path === `#/${name}`) ?? 'explore';
    tab.value = field('tab') ?? '';
    runId.value = Math.max(0, Number.parseInt(field('run') ?? '') || 0);
    bookId.value = field('book') ?? bookId.value;
    orientation.value = field('flip') ? 'black' : 'white';
    filter.value = {
      ratings: RATINGS.filter((band) => list('ratings').includes(String(band))),
      speeds: SPEEDS.filter((speed) => list('speeds').includes(speed)),
      since: monthOf(field('since') ?? '', 'since'),
      until: monthOf(field('until') ?? '', 'until'),
    };
    side.value = field('side') === 'black' ? 'black' : 'white';
    budget.value = asked >= 0 ? Math.min(asked, MAX_BUDGET) : DEFAULT_BUDGET;
    origin.value = line('fromFen', 'from');
    void attempt(() => restore(line('fen', 'play'), field('tree')));
  });
  isRead = false;
}

export function followAddress(): void {
  read();
  addEventListener('hashchange', read);
  let before: Record<string, unknown> | undefined;
  effect(() => {
    const within = { tab: tab.value, run: runId.value };
    const [address, now] = [addressOf(view.value, within), fieldsOf(within)];
    // Back passes over what is done by degrees, and over the book that the page chose by itself.
    const minor = ['flip', 'budget', before?.book ? '' : 'book'];
    if (untracked(hasOnlyStepped)) minor.push('play', 'tree');
    const isStep = Object.entries(now).some(
      ([name, value]) => before && value !== before[name] && !minor.includes(name),
    );
    before = now;
    if (location.hash !== known) return;
    try {
      history[isStep && !isRead ? 'pushState' : 'replaceState'](null, '', address);
      known = location.hash;
    } catch {
      // Safari limits how often this may be done, and the next move catches up.
    }
  });
}
