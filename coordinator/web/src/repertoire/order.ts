// Which moves to learn first.
import { countGames } from '../api/explorer';
import { lineTo, pathTo, type Node } from '../chess/tree';
import { outlineOf, teaches, type Repertoire } from './repertoire';

/** With no games, a move counts as one of so many, and so short lines come first. */
const USUAL_CHOICES = 4;

/** Sorts by reach: the product of the shares of the moves on the way that are not ours to know. */
export async function likeliestFirst(repertoire: Repertoire): Promise<Repertoire> {
  const outline = outlineOf(repertoire);
  const nodes = [...new Set(outline.ends.flatMap(pathTo))];
  const counts = await countGames(nodes.map(lineTo));
  const reached = new Map<Node | undefined, { games: number; reach: number }>();
  for (const [place, node] of nodes.entries()) {
    const games = counts[place] ?? 0;
    const before = reached.get(node.parent);
    const share =
      before && !teaches(outline, node) ? (games + 1) / (before.games + USUAL_CHOICES) : 1;
    reached.set(node, { games, reach: (before?.reach ?? 1) * Math.min(share, 0.999) });
  }
  const reachOf = (node: Node) => reached.get(node)?.reach ?? 0;
  const ends = [...outline.ends].sort((a, b) => reachOf(b) - reachOf(a));
  return { ...repertoire, lines: ends.map(lineTo) };
}
