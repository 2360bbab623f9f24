// A repertoire as PGN, with the marks by which Tabiya reads it back.
import { INITIAL_FEN } from 'chessops/fen';
import { ChildNode, makePgn, Node as PgnNode, type PgnNodeData } from 'chessops/pgn';

import { pathTo, type Node } from '../chess/tree';
import { outlineOf, teaches, type Repertoire } from './repertoire';

export function pgnOf(repertoire: Repertoire): string {
  const { name, side } = repertoire;
  const outline = outlineOf(repertoire);
  const written = new Set(outline.ends.flatMap(pathTo));
  const copy = <T extends PgnNode<PgnNodeData>>(from: Node, to: T): T => {
    for (const node of from.children.filter((child) => written.has(child))) {
      const isOpen = from.position.turn === side && !teaches(outline, node);
      const data = { san: node.san, comments: isOpen ? ['[#nobook]'] : [] };
      to.children.push(copy(node, new ChildNode(data)));
    }
    return to;
  };
  const chapter = (root: Node) => {
    const headers = new Map([
      ['Event', name],
      ['ChapterName', `${side === 'white' ? 'White' : 'Black'}: ${name}`],
      ['Orientation', side],
    ]);
    if (root.fen !== INITIAL_FEN) headers.set('SetUp', '1').set('FEN', root.fen);
    const comments = [`[#repertoire ${side}]`];
    return makePgn({ headers, comments, moves: copy(root, new PgnNode<PgnNodeData>()) });
  };
  return outline.roots.map(chapter).join('\n');
}
