// Moves with their variations as text: as people type them, and as the address holds them.
import { parsePgn, type ChildNode, type PgnNodeData } from 'chessops/pgn';

import { pathTo, play, type Node } from './tree';

/** A larger tree would make an address that cannot be passed on. */
const MOST_SHARED = 300;

/** Adds moves in SAN, with variations and comments, after `start`. Gives the main line's end. */
export function addMovetext(start: Node, text: string): Node {
  const add = (parent: Node, moves: ChildNode<PgnNodeData>[]): Node =>
    moves.map(({ data, children }) => {
      const node = play(parent, data.san);
      node.comment = data.comments?.join(' ') ?? node.comment;
      return add(node, children);
    })[0] ?? parent;
  return add(start, parsePgn(text)[0]?.moves.children ?? []);
}

/** The tree around `node` as `e2e4(d2d4,d7d5)e7e5`, unless the way to `node` is all of it. */
export function treeText(node: Node): string | undefined {
  const path = pathTo(node);
  const all = [path[0]];
  for (const one of all) if (all.length <= MOST_SHARED) all.push(...one.children);
  if (all.length === path.length || all.length > MOST_SHARED) return undefined;
  const after = ({ children: [main, ...others] }: Node): string =>
    main
      ? `${main.uci}${others.map((one) => `(${one.uci},${after(one)})`).join('')},${after(main)}`
      : '';
  return after(path[0]).replace(/,(?=\)|$)|(?<=\)),/g, '');
}

export function addTreeText(root: Node, text: string): void {
  const open: Node[] = [];
  let at = root;
  for (const [word] of text.matchAll(/[()]|\w+/g)) {
    if (word === '(') open.push(at);
    at = word === '(' ? (at.parent ?? at) : word === ')' ? (open.pop() ?? at) : play(at, word);
  }
}
