import type { Color } from 'chessops/types';

import { addressOf, budget, origin, repertoireKind, side, tab } from '../address';
import { storedGames } from '../api/offer';
import { describe } from '../chess/tree';
import { book } from '../edit/book';
import { BookPicker } from '../edit/BookPicker';
import { Filters } from '../explore/Filters';
import { NoGames } from '../explore/NoGames';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { Field } from '../ui/Form';
import { Failure } from '../ui/Message';
import { attempt } from '../ui/notices';
import { Practice } from './Practice';
import { Review } from './Review';
import { chooseFile, chosenFile, KINDS, useSource, type Source } from './source';

export function Drill() {
  const source = useSource();
  const settings = <Settings source={source} />;
  return tab.value === 'review' ? (
    <Review source={source}>{settings}</Review>
  ) : (
    <Practice repertoire={source.repertoire} side={source.side}>
      {settings}
    </Practice>
  );
}

function Settings({ source }: { source: Source }) {
  const { kind, repertoire, error, isLoading } = source;
  const details = {
    almanac: (
      <p>
        {t('almanacOf', { n: budget.value, from: describe(origin.value) || t('start') })}{' '}
        <a href={addressOf('prepare')}>{t('changeInPrepare')}</a>
      </p>
    ),
    book: book.value ? <BookPicker /> : <a href={addressOf('edit')}>{t('noBookYet')}</a>,
    file: (
      <Field
        label={chosenFile.value?.name ?? t('repertoireFile')}
        type="file"
        accept=".pgn"
        onChange={({ currentTarget: { files } }) =>
          attempt(() => files?.[0] && chooseFile(files[0]))
        }
      />
    ),
  };
  return (
    <section class="card">
      <Choices
        class="tabs"
        label={t('drill')}
        all={['practise', 'review'] as const}
        chosen={[tab.value === 'review' ? 'review' : 'practise']}
        name={t}
        onChoose={(one) => (tab.value = one)}
      />
      <div class="stack form">
        <div class="row">
          <Choices
            label={t('repertoire')}
            all={KINDS}
            chosen={[kind]}
            name={t}
            onChoose={(one) => (repertoireKind.value = one)}
          />
          {(kind !== 'book' || book.value?.side === 'both') && (
            <Choices<Color>
              label={t('side')}
              all={['white', 'black']}
              chosen={[source.side]}
              name={t}
              onChoose={(colour) => (side.value = colour)}
            />
          )}
        </div>
        {details[kind]}
        {error && <Failure error={error} />}
        {isLoading && <p class="dim">{t('working')}</p>}
        {repertoire?.moves.size === 0 && <p class="warn">{t('nothingToDrill')}</p>}
      </div>
      {storedGames.value === 0 ? <NoGames /> : <Filters />}
    </section>
  );
}
