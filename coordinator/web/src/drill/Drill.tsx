import { useEffect } from 'preact/hooks';

import { goTo, tab } from '../address';
import type { Repertoire } from '../repertoire/repertoire';
import { chosenName, named, shelf } from '../repertoire/shelf';
import { Review } from '../review/Review';
import { isForgetful } from '../storage';
import { count } from '../text/numbers';
import { t } from '../text/translate';
import { Choices } from '../ui/Choices';
import { attempt } from '../ui/notices';
import { carryOver, isCarriedOver } from './carryOver';
import { Contents } from './Contents';
import { mostPressing, planOf, workIn } from './plan';
import { Practice } from './Practice';
import { Sources } from './Sources';

const TABS = ['practise', 'repertoire', 'review'] as const;

export function Drill() {
  useEffect(() => void (isCarriedOver.value || attempt(carryOver)), []);
  const chosen = named(chosenName.value) ?? mostPressing(shelf.value) ?? shelf.value[0];
  const name = isCarriedOver.value ? chosen?.name : undefined;
  // It stays open once its work is done.
  useEffect(() => void (name && (chosenName.value = name)), [name]);
  if (!isCarriedOver.value) return <main class="empty">{t('working')}</main>;

  const part = TABS.find((one) => one === tab.value) ?? 'practise';
  const isAdding = tab.value === 'new' || (!chosen && part !== 'review');
  return (
    <div class="drill">
      {chosen && (
        <div class="drill-bar">
          <div class="row tight">
            <Picker chosen={chosen} />
            <button aria-pressed={isAdding} onClick={() => goTo('drill', { tab: 'new' })}>
              {t('addRepertoire')}
            </button>
          </div>
          <Choices
            class="tabs"
            label={t('drill')}
            all={TABS}
            chosen={isAdding ? [] : [part]}
            name={t}
            onChoose={(one) => goTo('drill', { tab: one })}
          />
        </div>
      )}
      {isForgetful.value && (
        <p class="banner bad" role="alert">
          {t('cannotKeep')}
        </p>
      )}
      {isAdding ? (
        <Sources />
      ) : !chosen || part === 'review' ? (
        <Review />
      ) : part === 'repertoire' ? (
        <Contents key={chosen.name} repertoire={chosen} />
      ) : (
        <Practice key={chosen} repertoire={chosen} />
      )}
    </div>
  );
}

function Picker({ chosen }: { chosen: Repertoire }) {
  const titleOf = (one: Repertoire) => {
    const n = workIn(planOf(one));
    return n ? `${one.name} · ${t('forToday', { n: count(n) })}` : one.name;
  };
  const choose = (name: string) => {
    chosenName.value = name;
    if (tab.value !== 'repertoire') goTo('drill');
  };
  return (
    <>
      <span class={`colour ${chosen.side}`} role="img" aria-label={t(chosen.side)} />
      <select
        class="grow"
        aria-label={t('yourRepertoires')}
        value={chosen.name}
        onChange={({ currentTarget: field }) => choose(field.value)}
      >
        {shelf.value.map((one) => (
          <option key={one.name} value={one.name}>
            {titleOf(one)}
          </option>
        ))}
      </select>
    </>
  );
}
