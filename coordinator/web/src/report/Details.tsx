// The foot of the report: what to expect of the book, and how it was made.
import type { LearningReport, Outlook } from '../api/generated';
import { count, percent, points } from '../text/numbers';
import { entries, report } from './data';
import { Text } from './Text';
import { pawns, say, share, type Values, type Word } from './words';

type Sentence = [Word, Values?];

/** The parts of the book whose size and length are shown. */
const PARTS = [1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1];
/** Longer games than the last with this share get no bar. */
const LEAST_SHARE = 0.001;

function lesson(word: Word, learnt: LearningReport | null): Sentence[] {
  if (!learnt) return [];
  const { games, new_entries, elo } = learnt;
  return [[word, { games: count(games), n: count(new_entries), elo: points(elo / 100) }]];
}

function expected(outlook: Outlook): Sentence[] {
  const { different_games, variety_elo, device } = outlook;
  const sentences: Sentence[] = [
    ['conceded', { most: pawns(outlook.conceded_cp), error: pawns(outlook.loss_error_cp) }],
    different_games > 1.001
      ? ['varied', { n: count(different_games, 1), elo: count(Math.max(0, variety_elo), 1) }]
      : ['repeats'],
  ];
  if (device) sentences.push(['deviceMoves', { device, n: count(outlook.device_moves) }]);
  return sentences
    .concat(lesson('fromDeviceGames', outlook.from_device_games))
    .concat(lesson('fromOwnGames', outlook.from_own_games));
}

function made(): Sentence[] {
  const { engine, games, name, focus } = report;
  const model = report.model ? say('namedModel', { name: report.model }) : say('builtInModel');
  const sentences: Sentence[] = [[report.level ? 'byLevel' : report.strategy]];
  if (engine) sentences.push(['engineWas', { engine }]);
  sentences.push([games ? 'fromGames' : 'fromModel', { n: count(games), model }]);
  if (focus) {
    const values = {
      games: count(focus.games),
      player: focus.player ? say('player', { name: focus.player }) : '',
      worth: count(focus.store_worth, focus.store_worth % 1 ? 2 : 0),
      moves: count(focus.held_out_moves),
      both: percent(focus.both.first_guess, 1),
      focus: percent(focus.focus_alone.first_guess, 1),
      store: percent(focus.store_alone.first_guess, 1),
    };
    sentences.push(['focus', values]);
  }
  for (const edits of report.edits ?? []) sentences.push(['edits', edits]);
  sentences.push([report.format]);
  if (name) sentences.push(['symbol', { name }]);
  return [...sentences, ['again']];
}

function Sentences({ title, all }: { title: Word; all: Sentence[] }) {
  return (
    <section class="card report-text">
      <h2>{say(title)}</h2>
      <ul>
        {all.map(([word, values], place) => (
          <li key={place}>
            <Text word={word} values={values} />
          </li>
        ))}
      </ul>
    </section>
  );
}

interface Bar {
  name: string;
  value: number;
  figure: string;
}

function Bars({ title, all }: { title: 'depth' | 'curve'; all: Bar[] }) {
  const most = Math.max(...all.map(({ value }) => value)) || 1;
  return (
    <section class="card report-text">
      <h2>{say(title)}</h2>
      <p class="dim">{say(`${title}Note`)}</p>
      <dl class="report-bars">
        {all.map(({ name, value, figure }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <i style={{ width: `${(80 * value) / most}%` }} /> {figure}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function depth(): Bar[] {
  const shares = report.games_by_book_moves;
  return shares
    .slice(0, shares.findLastIndex((part) => part >= LEAST_SHARE) + 1)
    .map((value, n) => ({ name: say('depthRow', { n }), value, figure: share(value) }));
}

/** Book moves a game, were the book cut down to its likeliest entries. */
function curve(): Bar[] {
  const sizes = new Set(PARTS.map((part) => Math.ceil(part * report.entries)));
  return [...sizes].map((size) => {
    const value = entries.slice(0, size).reduce((sum, { reach }) => sum + reach, 0);
    const name = say('bytes', { n: count((size * report.bytes) / report.entries) });
    return { name, value, figure: count(value, 1) };
  });
}

export function Details() {
  return (
    <div class="report-details">
      <Bars title="depth" all={depth()} />
      <Bars title="curve" all={curve()} />
      {report.outlook && <Sentences title="expect" all={expected(report.outlook)} />}
      <Sentences title="made" all={made()} />
    </div>
  );
}
