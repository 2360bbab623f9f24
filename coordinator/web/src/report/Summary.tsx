// The top of the report: which book it is, what it is worth and costs, and what to do next.
import { language, theme } from '../settings';
import { count, signed } from '../text/numbers';
import { inEnglish, worded } from '../text/wording';
import { IconButton } from '../ui/Icon';
import { entries, report } from './data';
import { Parts, Text } from './Text';
import { pawns, say } from './words';

const TITLES = { white: 'titleWhite', black: 'titleBlack', both: 'titleBoth' } as const;
const CHIPS: Record<string, string> = {
  'cortex-m0': 'Cortex-M0',
  'cortex-m4': 'Cortex-M4',
  avr: 'AVR',
};
const STEPS = ['measure', 'change', 'ship'] as const;

export const title = () => [report.name ?? [], say(TITLES[report.side])].flat().join(' · ');

/** The same recipe gives the same bytes anywhere, so the folder and the date are the file's own. */
function whereAndWhen(): string | undefined {
  const folder = location.protocol === 'file:' && location.pathname.split('/').at(-2);
  if (!folder) return undefined;
  const date = new Date(document.lastModified);
  return say('written', {
    // Unlike decodeURIComponent, this takes a name that is not UTF-8.
    folder: new URLSearchParams(`n=${folder.replace(/[+&]/g, encodeURIComponent)}`).get('n') ?? '',
    date: date.toLocaleDateString(language.value, { dateStyle: 'long' }),
  });
}

/** Σ reach × loss / Σ reach, over the entries that an engine checked. */
function meanLoss(): number | undefined {
  let [played, lost] = [0, 0];
  for (const { reach, loss } of entries) {
    if (loss === null) continue;
    played += reach;
    lost += reach * loss;
  }
  return played ? lost / played : undefined;
}

function Figure({ name, value, note }: { name: string; value: string; note: string }) {
  return (
    <div class="card">
      <dt>{name}</dt>
      <dd>
        <b>{value}</b> {note}
      </dd>
    </div>
  );
}

function worth(): { value: string; note: string } {
  const { level, outlook } = report;
  if (level) return { value: say('level', { n: level }), note: say('levelNote') };
  if (outlook) return { value: say('elo', { n: signed(outlook.elo) }), note: say('eloNote') };
  return { value: say('unmeasured'), note: say('unmeasuredNote') };
}

export function Summary() {
  const [isRussian, loss] = [language.value === 'ru', meanLoss()];
  return (
    <>
      <header class="report-head">
        <div>
          <h1>{title()}</h1>
          <p class="dim">{whereAndWhen()}</p>
        </div>
        <button class="plain" onClick={() => (language.value = isRussian ? 'en' : 'ru')}>
          {say('otherLanguage')}
        </button>
        <IconButton
          icon="theme"
          label={say('otherTheme')}
          onClick={() => (theme.value = theme.value === 'dark' ? 'light' : 'dark')}
        />
      </header>
      <dl class="report-figures">
        <Figure name={say('worth')} {...worth()} />
        <Figure
          name={say('flash')}
          value={say('bytes', { n: count(report.bytes) })}
          note={say('flashNote', {
            total: count(report.total_bytes),
            adapter: report.adapter ? say('adapter') : '',
            chip: CHIPS[report.target] ?? report.target,
            stack: count(report.stack_bytes),
          })}
        />
        <Figure
          name={say('length')}
          value={count(report.book_moves_per_game, 1)}
          note={say('lengthNote', { n: count(report.entries) })}
        />
        <Figure
          name={say('loss')}
          value={loss === undefined ? say('unchecked') : pawns(loss)}
          note={say(loss === undefined ? 'uncheckedNote' : 'lossNote')}
        />
      </dl>
      {report.warnings.map((warning, place) => (
        <p key={place} class="card report-warning">
          <Parts parts={(worded(warning) ?? inEnglish(warning)).split(/`([^`]*)`/)} />
        </p>
      ))}
      <section class="card report-text">
        <h2>{say('next')}</h2>
        <ol class="report-next">
          {STEPS.map((step) => (
            <li key={step}>
              <b>{say(step)}</b> <Text word={`${step}How`} />
            </li>
          ))}
        </ol>
      </section>
    </>
  );
}
