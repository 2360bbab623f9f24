// A sitting at the drill: what is asked, what the board shows, and how the last answer went.
import { useEffect, useState } from 'preact/hooks';

import { inLatin } from '../chess/cyrillic';
import { pathTo, play, rootAt, wordsOf, type Node } from '../chess/tree';
import type { Question, Repertoire } from '../repertoire/repertoire';
import { grade } from './cards';
import { nextQuestion, planOf } from './plan';

/** Long enough to see a move land, and to see that a line has ended. */
const MOVE_MS = 350;
const LINE_MS = 800;
/** The other questions that come between a miss and its return. */
const BETWEEN = 3;

interface State {
  /** Nothing once the work is done. */
  question?: Question;
  shown: Node;
  /** Set once the question is missed, with the wrong move if one was played. */
  miss?: { move?: Node };
  /** The last answer, if it was right at once. */
  right?: Node;
  /** What the player has asked for beyond the day's work. */
  extra: Question[];
  recent: Question[];
  /** Whether each question was answered right when it first came. */
  results: Map<Question, boolean>;
}

/** A line begins just before the opponent's move, so that the player sees it made. */
const leadIn = ({ node }: Question) => node.parent ?? node;

function begin(repertoire: Repertoire, extra: Question[] = []): State {
  const question = nextQuestion(planOf(repertoire), extra, []);
  const shown = question ? leadIn(question) : rootAt();
  return { question, shown, extra, recent: [], results: new Map() };
}

export function useSession(repertoire: Repertoire) {
  const [state, setState] = useState(() => begin(repertoire));
  const { question, shown, miss } = state;
  const asked = question?.node === shown ? question : undefined;

  useEffect(() => {
    if (!question || asked) return undefined;
    const way = pathTo(question.node);
    const next = way.find(({ parent }) => parent === shown);
    const step = () => setState((now) => ({ ...now, shown: next ?? leadIn(question) }));
    const timer = setTimeout(step, next ? MOVE_MS : LINE_MS);
    return () => clearTimeout(timer);
  }, [question, shown]);

  const resultsWith = (one: Question, isRight: boolean) =>
    new Map(state.results).set(one, state.results.get(one) ?? isRight);

  const fail = (move?: Node) => {
    if (!asked) return;
    grade(asked, 'missed');
    setState({ ...state, miss: { move }, right: undefined, results: resultsWith(asked, false) });
  };

  const answer = (text: string) => {
    const [word] = wordsOf(inLatin(text));
    if (!asked || !word) return;
    const tried = play(rootAt(shown.fen), word);
    const played = asked.answers.find(({ uci }) => uci === tried.uci);
    if (!played) return fail(tried);
    if (!miss) grade(asked, 'right');
    const others = (all: Question[]) => all.filter((one) => one !== asked);
    const extra = others(state.extra);
    const recent = [...others(state.recent), asked].slice(-BETWEEN);
    setState({
      question: nextQuestion(planOf(repertoire), extra, recent, played),
      shown: played,
      right: miss ? undefined : played,
      extra,
      recent,
      results: resultsWith(asked, true),
    });
  };

  const goOn = (extra: Question[]) => setState(begin(repertoire, extra));
  return { ...state, asked, answer, reveal: () => fail(), goOn };
}

export type Session = ReturnType<typeof useSession>;
