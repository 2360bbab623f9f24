// The book's lines, as a tree and as lists. Choosing one puts it on the board.
import { useSignal } from '@preact/signals';
import { COLORS } from 'chessops/types';
import type { ComponentChildren } from 'preact';

import type { Eval } from '../api/generated';
import { pathTo, play, wordsOf, type Node } from '../chess/tree';
import { count } from '../text/numbers';
import { Choices } from '../ui/Choices';
import { Icon } from '../ui/Icon';
import {
  color,
  cursor,
  opened,
  refuted,
  showColor,
  showLine,
  showRefutation,
  toggle,
} from './cursor';
import { entries, report, traps } from './data';
import {
  childrenOf,
  entryOf,
  firstBranches,
  mainLines,
  movesTo,
  nodeAt,
  trapOf,
  type Branch,
} from './lines';
import { Text } from './Text';
import { lossInWords, say, scoreOf, share } from './words';

/** How many rows a branch of the tree shows at first, and how many a list does. */
const [FIRST_BRANCHES, FIRST_ROWS] = [6, 20];
/** Deeper branches are not indented further, which leaves a phone room for them. */
const MOST_INDENTS = 8;

const unreached = entries.filter(({ reach }) => reach === 0);
const hasNames = entries.some(({ opening }) => opening);

/** Those that are about the side that is shown. */
const ofColor = <T extends { fen: string }>(items: T[]) =>
  items.filter(({ fen }) => fen.includes(color.value === 'white' ? ' w ' : ' b '));

/** The first of `items`, at least `first` of them, and a button for more. */
function Some<T>(props: { items: T[]; first: number; row: (item: T) => ComponentChildren }) {
  const asked = useSignal(0);
  const wanted = Math.max(props.first, asked.value);
  // The button would take the room of one row.
  const shown = wanted + 1 === props.items.length ? wanted + 1 : wanted;
  const left = props.items.length - shown;
  return (
    <>
      {props.items.slice(0, shown).map((item, place) => (
        <li key={place}>{props.row(item)}</li>
      ))}
      {left > 0 && (
        <li class="report-more">
          <button class="link" onClick={() => (asked.value = 2 * shown + FIRST_ROWS)}>
            {say('more', { n: count(left) })}
          </button>
        </li>
      )}
    </>
  );
}

function Row(props: {
  moves: string;
  name?: string | null;
  reach: number;
  score?: Eval | null;
  isCurrent: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}) {
  return (
    <button class="report-row" aria-current={props.isCurrent} onClick={props.onClick}>
      <span>
        <b>{props.moves || say('start')}</b> {props.children} <small>{props.name}</small>
      </span>
      <span>{share(props.reach)}</span>
      <span>{props.score && scoreOf(props.score)}</span>
    </button>
  );
}

function Twig({ branch, above, depth }: { branch: Branch; above?: Branch; depth: number }) {
  const { node, entry, kind, reach } = branch;
  const [moves, isOpen] = [movesTo(node, above?.node), opened.value.has(node)];
  const hasChildren = childrenOf(branch).length > 0;
  const [name, family] = [entry?.opening, `${above?.entry?.opening?.split(':')[0]}: `];
  return (
    <>
      <div class="report-twig">
        {hasChildren && (
          <button
            class="plain"
            aria-expanded={isOpen}
            aria-label={say('after', { moves })}
            onClick={() => toggle(node)}
          >
            <Icon name="forward" />
          </button>
        )}
        <Row
          moves={moves}
          name={name === above?.entry?.opening ? '' : name?.replace(family, '')}
          reach={reach}
          score={entry?.score}
          isCurrent={node === cursor.value}
          onClick={() => showLine(node)}
        >
          {kind !== 'entry' && <span class="tag dim">{say(kind)}</span>}
          {entry && trapOf(node) && <span class="tag warn">{say('trap')}</span>}{' '}
          {above && reach > 1.001 * above.reach && <span class="tag dim">{say('transposes')}</span>}
        </Row>
      </div>
      {isOpen && hasChildren && (
        <ul class={depth < MOST_INDENTS ? 'report-indented' : ''}>
          <Twigs branches={childrenOf(branch)} above={branch} depth={depth + 1} />
        </ul>
      )}
    </>
  );
}

function Twigs(props: { branches: Branch[]; above?: Branch; depth: number }) {
  const path = new Set<Node>(pathTo(cursor.value));
  const onBoard = props.branches.findIndex(({ node }) => path.has(node));
  return (
    <Some
      items={props.branches}
      first={Math.max(FIRST_BRANCHES, onBoard + 1)}
      row={(branch) => <Twig branch={branch} above={props.above} depth={props.depth} />}
    />
  );
}

function List<T>({ items, row }: { items: T[]; row: (item: T) => ComponentChildren }) {
  if (!items.length) return <li class="empty">{say('nothing')}</li>;
  return <Some items={items} first={FIRST_ROWS} row={row} />;
}

function LineRow({ node, reach }: { node: Node; reach: number }) {
  const named = pathTo(node).findLast((one) => entryOf(one));
  const [root] = pathTo(node);
  return (
    <Row
      moves={node.parent ? movesTo(node) : root.fen}
      name={named && entryOf(named)?.opening}
      reach={reach}
      score={entryOf(node)?.score}
      isCurrent={node === cursor.value}
      onClick={() => showLine(node)}
    />
  );
}

function TrapRow({ trap }: { trap: (typeof traps)[number] }) {
  const node = play(nodeAt(trap.fen, wordsOf(trap.line).slice(0, -1)), trap.uci);
  const figures = {
    found: share(trap.found),
    line: trap.refutation,
    score: scoreOf(trap.eval),
    mean: scoreOf({ cp: trap.expected_cp }),
  };
  return (
    <>
      <Row
        moves={movesTo(node)}
        name={entryOf(node)?.opening}
        reach={trap.reach}
        score={entryOf(node)?.score}
        isCurrent={node === refuted.value}
        onClick={() => showRefutation(node)}
      />
      <p class="report-note">
        {lossInWords(trap.loss_cp)} {say('trapFigures', figures)}
      </p>
    </>
  );
}

const TABS = {
  tree: () => <Twigs branches={firstBranches(color.value)} depth={0} />,
  main: () => <List items={mainLines(color.value)} row={(branch) => <LineRow {...branch} />} />,
  traps: () => <List items={ofColor(traps)} row={(trap) => <TrapRow trap={trap} />} />,
  gaps: () => (
    <List
      items={ofColor(report.gaps)}
      row={({ fen, line, reach }) => <LineRow node={nodeAt(fen, wordsOf(line))} reach={reach} />}
    />
  ),
  unreached: () => (
    <List
      items={ofColor(unreached)}
      row={({ fen, uci }) => <LineRow node={play(nodeAt(fen), uci)} reach={0} />}
    />
  ),
};
type Tab = keyof typeof TABS;

export function Lists() {
  const tab = useSignal<Tab>('tree');
  const tabs: Tab[] = ['tree', 'main'];
  if (report.outlook) tabs.push('traps');
  tabs.push('gaps');
  if (unreached[0]) tabs.push('unreached');
  const Rows = TABS[tab.value];
  return (
    <section class="card report-lists">
      {report.side === 'both' && (
        <header>
          <Choices
            label={say('side')}
            all={COLORS}
            chosen={[color.value]}
            name={say}
            onChoose={showColor}
          />
        </header>
      )}
      <Choices
        class="tabs"
        label={say('lists')}
        all={tabs}
        chosen={[tab.value]}
        name={(one) => (one === 'traps' ? `${say(one)} ${count(ofColor(traps).length)}` : say(one))}
        onChoose={(one) => (tab.value = one)}
      />
      <p class="report-note">{say(`${tab.value === 'main' ? 'tree' : tab.value}Note`)}</p>
      <div class="report-row report-columns" aria-hidden>
        <span>{say('line')}</span>
        <span>{say('games')}</span>
        <span>{tab.value !== 'gaps' && say('score')}</span>
      </div>
      <ul key={tab.value + color.value} aria-label={say(tab.value)}>
        <Rows />
      </ul>
      {!hasNames && (
        <p class="report-note">
          <Text word="noNames" />
        </p>
      )}
    </section>
  );
}
