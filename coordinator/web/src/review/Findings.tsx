// What a review found, and what the player can do about it.
import { COLORS, type Color } from 'chessops/types';
import { useMemo } from 'preact/hooks';

import { goTo } from '../address';
import { download } from '../api/client';
import type { ReviewReport, Side, Weakness } from '../api/generated';
import { grade } from '../drill/cards';
import { isLeftToPlayer, outlineOf, questionAt } from '../repertoire/repertoire';
import { chosenName } from '../repertoire/shelf';
import { said } from '../text/coordinator';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Figures } from '../ui/Figures';
import { Message } from '../ui/Message';
import { departureOf } from './departure';
import { Games } from './Games';
import { repertoireFor } from './last';
import { Weaknesses } from './Weaknesses';

const SKIPPED = ['unreadable', 'not_covered'] as const;

export function Findings(props: { review: ReviewReport; against: Partial<Record<Color, string>> }) {
  const { review, against } = props;
  const { games, lapses, gaps } = review;
  const [white, black] = COLORS.map((side) => repertoireFor(side, against[side]));
  const keptFor = ({ color }: { color: Side }) => (color === 'white' ? white : black);
  const outlineFor = (one: { color: Side }) => [keptFor(one) ?? []].flat().map(outlineOf)[0];
  const departures = useMemo(
    () => games.map((game) => ({ game, ...departureOf(game, outlineFor(game)) })),
    [review, white, black],
  );
  const left = (kind: string) => count(departures.filter((one) => one.kind === kind).length);
  const isOpen = (gap: Weakness) => {
    const outline = outlineFor(gap);
    return outline !== undefined && isLeftToPlayer(outline, gap);
  };

  const forgotten = lapses.flatMap((lapse) => {
    const repertoire = keptFor(lapse);
    const question = repertoire && questionAt(outlineOf(repertoire), lapse);
    return question ? [{ question, name: repertoire.name }] : [];
  });
  const drill = () => {
    forgotten.forEach(({ question }) => grade(question, 'forgotten'));
    chosenName.value = forgotten[0]?.name ?? '';
    goTo('drill');
  };

  const shared = { games, repertoireOf: keptFor };
  return (
    <section class="card findings" aria-label={t('review')}>
      <div class="stack">
        <h2>{t('gamesOf', { player: review.player })}</h2>
        {COLORS.map((side) => {
          const n = games.filter(({ color }) => color === side).length;
          const name = against[side];
          return (
            n > 0 && (
              <p key={side} class="row tight">
                <span class={`colour ${side}`} />
                {t(`gamesAs_${side}`, { n: count(n) })} {name && t('heldAgainst', { name })}
              </p>
            )
          );
        })}
        <Skipped review={review} />
      </div>
      <Figures
        all={[
          { name: t('leftByYou'), value: left('youLeft') },
          { name: t('leftByThem'), value: left('theyLeft') },
          left('youChose') !== '0' && { name: t('leftByChoice'), value: left('youChose') },
          { name: t('leftByNobody'), value: left('stayedIn') },
        ]}
      />
      <footer>
        {forgotten[0] && (
          <button class="primary" onClick={drill}>
            {t('drillLapses')}
          </button>
        )}
        <button onClick={() => download('review.pgn', new Blob([review.pgn]))}>
          {t('downloadReview')}
        </button>
      </footer>
      <Weaknesses kind="lapses" all={lapses} {...shared} />
      <Weaknesses kind="unprepared" all={gaps.filter((gap) => !isOpen(gap))} {...shared} />
      <Weaknesses kind="ownChoices" all={gaps.filter(isOpen)} {...shared} />
      <Games departures={departures} />
    </section>
  );
}

function Skipped({ review: { skipped, warnings } }: { review: ReviewReport }) {
  const all = Object.values(skipped).reduce((sum, n) => sum + n, 0);
  const others = SKIPPED.reduce((rest, why) => rest - (skipped[why] ?? 0), all);
  const sentences = [
    ...SKIPPED.map((why) => skipped[why] && t(`leftOut_${why}`, { n: count(skipped[why]) })),
    others && t('leftOut_others', { n: count(others) }),
  ].filter(Boolean);
  return (
    <>
      {sentences[0] && <p class="dim">{sentences.join(' ')}</p>}
      {warnings[0] && (
        <details class="faults warn">
          <summary>{t('whatIsUnreadable')}</summary>
          {warnings.map((warning, place) => (
            <div key={place}>
              <Message {...said(warning, t('gameSkipped'))} />
            </div>
          ))}
        </details>
      )}
    </>
  );
}
