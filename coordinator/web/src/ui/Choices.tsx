/** A row of buttons, of which those in `chosen` are pressed. */
export function Choices<T extends string | number>(props: {
  label: string;
  all: readonly T[];
  chosen: readonly T[];
  name: (value: T) => string;
  onChoose: (value: T) => unknown;
  class?: string;
}) {
  return (
    <div class={props.class ?? 'choices'} role="group" aria-label={props.label}>
      {props.all.map((value) => (
        <button
          key={value}
          type="button"
          aria-pressed={props.chosen.includes(value)}
          onClick={() => props.onChoose(value)}
        >
          {props.name(value)}
        </button>
      ))}
    </div>
  );
}
