// A day's work in a repertoire: all that is due, and then a few new moves.
import { pathTo, type Node } from '../chess/tree';
import { outlineOf, type Question, type Repertoire } from '../repertoire/repertoire';
import { cardOf, dueOf, isDue } from './cards';
import { isToday } from './days';

export const NEW_A_DAY = 20;

export interface Plan {
  /** Misses first, and then the longest overdue. */
  due: Question[];
  /** The soonest due first. */
  known: Question[];
  unseen: Question[];
  /** Those of the unseen that are for today. */
  fresh: Question[];
  /** When the first known move falls due. */
  nextDue?: number;
}

export function planOf(repertoire: Repertoire): Plan {
  const all = [...outlineOf(repertoire).questions.values()];
  const unseen = all.filter((question) => !cardOf(question));
  const seen = all
    .flatMap((question) => [cardOf(question) ?? []].flat().map((card) => ({ question, card })))
    .sort((a, b) => Number(b.card.missed) - Number(a.card.missed) || dueOf(a.card) - dueOf(b.card));
  const known = seen.filter(({ card }) => !isDue(card));
  const begunToday = seen.filter(({ card }) => isToday(card.since ?? 0));
  return {
    due: seen.filter(({ card }) => isDue(card)).map(({ question }) => question),
    known: known.map(({ question }) => question),
    unseen,
    fresh: unseen.slice(0, Math.max(0, NEW_A_DAY - begunToday.length)),
    nextDue: known[0] && dueOf(known[0].card),
  };
}

export const workIn = ({ due, fresh }: Plan) => due.length + fresh.length;

/** The first of them that has moves due, or else new ones for today. */
export const mostPressing = (all: Repertoire[]) =>
  all.find((one) => planOf(one).due[0]) ?? all.find((one) => planOf(one).fresh[0]);

/**
 * What to ask after the move `played`: further down its line if any is as pressing. The `recent`
 * questions wait for the others, so that a miss is not asked again while it is still in sight.
 */
export function nextQuestion(plan: Plan, extra: Question[], recent: Question[], played?: Node) {
  const waiting = (all: Question[]) => all.filter((one) => !recent.includes(one));
  const overdue = recent.filter((one) => plan.due.includes(one));
  const group = [waiting(plan.due), plan.fresh, extra, overdue].find((one) => one[0]) ?? [];
  const depthOf = ({ node }: Question) => pathTo(node).length;
  const further = group.filter(({ node }) => played && pathTo(node).includes(played));
  return further.sort((a, b) => depthOf(a) - depthOf(b))[0] ?? group[0];
}
