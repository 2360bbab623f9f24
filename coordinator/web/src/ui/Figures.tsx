export interface Figure {
  name: string;
  value: string;
  /** What qualifies it, such as its interval. */
  note?: string | false;
  /** What it means. */
  hint?: string;
}

export function Figures({ all }: { all: (Figure | false | null | undefined)[] }) {
  const shown = all.filter((one) => !!one);
  return (
    <dl class={`figures ${shown.some(({ hint }) => hint) ? 'explained' : ''}`}>
      {shown.map(({ name, value, note, hint }) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <b>{value}</b> {note}
          </dd>
          {hint && <dd class="hint">{hint}</dd>}
        </div>
      ))}
    </dl>
  );
}
