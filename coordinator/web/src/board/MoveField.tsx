import { attempt } from '../ui/notices';

/** A field for moves. It empties once they are taken, and then passes ← and → on. */
export function MoveField(props: {
  label: string;
  onEnter: (text: string) => unknown;
  onArrow?: (isForward: boolean) => void;
}) {
  const enter = (field: HTMLInputElement, text: string) =>
    attempt(async () => {
      await props.onEnter(text);
      if (field.value === text) field.value = '';
    });
  return (
    <input
      id="move-field"
      class="grow"
      placeholder={props.label}
      aria-label={props.label}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      onKeyDown={({ key, currentTarget: field }) => {
        if (key === 'Enter') void enter(field, field.value);
        if (key === 'Escape') field.blur();
        if (/^Arrow(Left|Right)/.test(key) && !field.value) props.onArrow?.(key === 'ArrowRight');
      }}
      onPaste={(event) => {
        // The field would lose a PGN's line ends.
        const text = event.clipboardData?.getData('text') ?? '';
        if (event.currentTarget.value) return;
        event.preventDefault();
        void enter(event.currentTarget, text);
      }}
    />
  );
}
