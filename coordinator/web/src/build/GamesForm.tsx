import { goTo } from '../address';
import { storedGames } from '../api/offer';
import { startRunOn } from '../api/runs';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Field, filesIn, Form } from '../ui/Form';

export function GamesForm() {
  const submit = async (fields: FormData) => {
    let run = 0;
    for (const file of filesIn(fields, 'games'))
      run = (await startRunOn('ingest', file, (sources) => ({ sources }))).id;
    goTo('watch', { run });
  };
  return (
    <Form action={t('addToStore')} onSubmit={submit}>
      <p>
        {t('storeHas', { n: count(storedGames.value ?? 0) })} {t('gamesHint')}
      </p>
      <Field
        label={t('gameFiles')}
        name="games"
        type="file"
        multiple
        required
        accept=".pgn,.zst,.gz,.bz2,.zip,.tsv"
      />
    </Form>
  );
}
