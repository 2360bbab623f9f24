export interface Figure {
  name: string;
  value: string;
  /** What qualifies it, such as its interval. */
  note?: string | false;
}

export function Figures({ all }: { all: (Figure | false | null | undefined)[] }) {
  return (
    <dl class="figures">
      {all.map(
        (one) =>
          one && (
            <div key={one.name}>
              <dt>{one.name}</dt>
              <dd>
                <b>{one.value}</b> {one.note}
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
