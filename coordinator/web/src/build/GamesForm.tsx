// Adding games: where to get them, and how each file fares.
import { storedGames } from '../api/offer';
import { listRuns, type ListedRun } from '../api/runs';
import { useAnswer } from '../api/useAnswer';
import { count, percent } from '../text/numbers';
import { t } from '../text/translate';
import { Field, filesIn, Form } from '../ui/Form';
import { Failure } from '../ui/Message';
import { AfterGames, GamesResult } from '../watch/GamesResult';
import { RunItem } from '../watch/Runs';
import { addGames, additions, type Addition } from './additions';

const SOURCES = [
  ['https://database.lichess.org/', 'gamesFromLichess'],
  ['https://github.com/lichess-org/chess-openings', 'namesFromLichess'],
] as const;

export function GamesForm() {
  const runs = useAnswer([], additions.value[0] && listRuns, { every: 500 }).data;
  const runOf = ({ run }: Addition) => runs?.find(({ id }) => id === run);
  const submit = (fields: FormData, form: HTMLFormElement) => {
    form.reset();
    return addGames(filesIn(fields, 'games'));
  };
  return (
    <>
      <Form id="games" action={t('addToStore')} onSubmit={submit}>
        <p>
          <b>{t('storeHas', { n: count(storedGames.value ?? 0) })}</b> {t('gamesHint')}
        </p>
        <ul class="sources dim">
          {SOURCES.map(([address, what]) => (
            <li key={what}>
              {t(what)}{' '}
              <a href={address} target="_blank" rel="noreferrer">
                {address.replace(/^https:\/\/|\/$/g, '')}
              </a>
            </li>
          ))}
        </ul>
        <Field
          label={t('gameFiles')}
          name="games"
          type="file"
          multiple
          required
          accept=".pgn,.zst,.gz,.bz2,.zip,.tsv"
        />
      </Form>
      <ul class="items" aria-label={t('addedFiles')}>
        {additions.value.map((one, place) => (
          <Added key={place} addition={one} run={runOf(one)} />
        ))}
      </ul>
      {additions.value.some((one) => runOf(one)?.state === 'done') && <AfterGames />}
    </>
  );
}

function Added({ addition: { name, sent, error }, run }: { addition: Addition; run?: ListedRun }) {
  if (run) return <RunItem run={run}>{run.state === 'done' && <GamesResult run={run} />}</RunItem>;
  return (
    <li>
      <b>{name}</b>
      {error ? (
        <Failure error={error} />
      ) : (
        <>
          <progress aria-label={name} value={sent} />
          <span class="dim">{t('sending', { share: percent(sent) })}</span>
        </>
      )}
    </li>
  );
}
