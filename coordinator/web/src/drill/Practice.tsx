// The page plays the opponent, and the player finds the repertoire's moves.
import { useSignal } from '@preact/signals';
import type { Color } from 'chessops/types';
import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

import { filter, goTo } from '../address';
import { useAnswer } from '../api/useAnswer';
import { Board } from '../board/Board';
import { MoveField } from '../board/MoveField';
import { showLine } from '../chess/game';
import { describe, lineTo, play, rootAt, type Node } from '../chess/tree';
import { count, moment } from '../text/numbers';
import { t } from '../text/translate';
import { Figures } from '../ui/Figures';
import { Failure } from '../ui/Message';
import { cardsOf, dueOf, grade, isForgetful } from './cards';
import { movesAt, type Repertoire } from './repertoire';
import { begin, reply } from './round';

/** Long enough to see one's own move land. */
const REPLY_MS = 300;

export function Practice(props: {
  repertoire?: Repertoire;
  side: Color;
  children: ComponentChildren;
}) {
  const { repertoire, side } = props;
  const at = useSignal<Node | undefined>(undefined);
  /** What was played instead of the move, or nothing if the player asked to see it. */
  const miss = useSignal<{ san?: string } | undefined>(undefined);
  const [rounds, missed] = [useSignal(0), useRef(new Set<string>())];
  const next = () => {
    at.value = repertoire && begin(repertoire, side, missed.current);
    missed.current = new Set();
    miss.value = undefined;
    rounds.value += 1;
  };
  useEffect(next, [repertoire]);

  const node = at.value;
  const isOurs = node?.position.turn === side;
  const answers = repertoire && node && isOurs ? movesAt(repertoire, node.fen) : [];
  const theirs = useAnswer(
    [rounds.value, node?.fen],
    repertoire && node && !isOurs
      ? (signal) => reply(repertoire, node, filter.value, signal)
      : undefined,
    { delay: REPLY_MS },
  );
  const drawn = theirs.stale ? undefined : theirs.data;
  useEffect(() => void (node && drawn?.uci && (at.value = play(node, drawn.uci))), [drawn]);
  const isOver = drawn !== undefined && !drawn.uci;

  const fail = (san?: string) => {
    if (!node || !answers[0]) return;
    if (!miss.value) grade(node.fen, answers, lineTo(node), true);
    missed.current.add(node.fen);
    miss.value = { san };
  };
  const answer = (word: string) => {
    if (!word.trim() && isOver) next();
    if (!node || !answers[0] || !word.trim()) return;
    const played = play(node, word.trim());
    if (!answers.includes(played.uci)) return fail(played.san);
    if (!miss.value) grade(node.fen, answers, lineTo(node), false);
    [at.value, miss.value] = [played, undefined];
  };
  const move = node ? answers.map((uci) => play(node, uci).san).join(', ') : '';
  const explore = (line: Node) => {
    showLine(lineTo(line));
    goTo('explore');
  };

  return (
    <main class="workspace">
      <div class="table">
        <div class="stage">
          <Board
            node={node ?? START}
            orientation={side}
            frozen={!answers[0]}
            arrows={miss.value ? answers.map((uci) => ({ uci, brush: 'green' })) : []}
            onMove={answer}
          />
        </div>
        <div class="row tight entry">
          <MoveField label={t('yourMove')} onEnter={answer} />
        </div>
      </div>
      <div class="panels">
        {node && repertoire && (
          <section class="card" aria-label={t('practise')}>
            <div class="stack">
              <p class={`sentence ${miss.value ? 'bad' : isOver ? 'good' : ''}`} aria-live="polite">
                {miss.value
                  ? t(miss.value.san ? 'wrongMove' : 'theMoveIs', {
                      san: miss.value.san ?? '',
                      move,
                    })
                  : isOver
                    ? t(missed.current.size ? 'lineMissed' : 'lineKnown')
                    : t(isOurs ? 'findMove' : 'opponentMoves')}
              </p>
              <p class="dim played">{describe(lineTo(node)) || t('start')}</p>
              {theirs.error && <Failure error={theirs.error} />}
              <div class="row">
                <button class={isOver ? 'primary' : ''} onClick={next}>
                  {t('nextLine')}
                </button>
                <button disabled={!answers[0] || Boolean(miss.value)} onClick={() => fail()}>
                  {t('showMove')}
                </button>
                <button onClick={() => explore(node)}>{t('exploreThis')}</button>
              </div>
            </div>
            <Progress repertoire={repertoire} />
          </section>
        )}
        {props.children}
      </div>
    </main>
  );
}

const START = rootAt();

function Progress({ repertoire }: { repertoire: Repertoire }) {
  const cards = cardsOf(repertoire);
  const [due, later] = [true, false].map((isDue) =>
    cards.filter((card) => (card.missed || dueOf(card) <= Date.now()) === isDue),
  );
  const soonest = later?.[0];
  return (
    <>
      <Figures
        all={[
          { name: t('cardsKnown'), value: count(later?.length ?? 0) },
          { name: t('cardsDue'), value: count(due?.length ?? 0) },
          { name: t('cardsNew'), value: count(Math.max(0, repertoire.moves.size - cards.length)) },
        ]}
      />
      {soonest && !due?.[0] && (
        <p class="aside">
          {t('nextReview', { time: moment(new Date(dueOf(soonest)).toISOString()) })}
        </p>
      )}
      {isForgetful.value && <p class="aside bad">{t('cannotKeep')}</p>}
    </>
  );
}
