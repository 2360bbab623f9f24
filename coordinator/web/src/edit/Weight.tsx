import { count, percent } from '../text/numbers';
import { t } from '../text/translate';

/** A move's weight, which can be typed, and the share of games that it gets for it. */
export function Weight(props: {
  san: string;
  weight: number;
  total: number;
  onChange: (weight: number) => void;
}) {
  return (
    <>
      <input
        type="number"
        min={1}
        max={65535}
        required
        aria-label={t('weightOf', { move: props.san })}
        title={t('weightHint', { total: count(props.total) })}
        defaultValue={props.weight}
        onChange={({ currentTarget: field }) =>
          field.reportValidity() && props.onChange(field.valueAsNumber)
        }
      />
      <small>{percent(props.weight / props.total)}</small>
    </>
  );
}
