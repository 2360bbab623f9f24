import { percent } from '../text/numbers';
import { t } from '../text/translate';

/** A move's weight, which can be typed, and the share of games that it gets for it. */
export function Weight(props: {
  san: string;
  weight: number;
  total: number;
  onChange: (weight: number) => void;
}) {
  return (
    <span class="weighing">
      <small aria-hidden="true">{t('weight')}</small>
      <input
        type="number"
        min={1}
        max={65535}
        required
        aria-label={t('weightOf', { move: props.san })}

        defaultValue={props.weight}
        onChange={({ currentTarget: field }) =>
          field.reportValidity() && props.onChange(field.valueAsNumber)
        }
      />
      <small>{t('ofGames', { share: percent(props.weight / props.total) })}</small>
    </span>
  );
}
