// Keys that work anywhere outside a field. Letters go by their place, so any layout has them.
import { view } from './address';
import { flip, step } from './chess/game';
import { enterText } from './chess/input';
import { addLine, save, travel } from './edit/actions';
import { analyse } from './explore/analysis';
import { attempt } from './ui/notices';

function actionOf(event: KeyboardEvent): (() => unknown) | undefined {
  const editing = view.value === 'edit';
  if (event.ctrlKey || event.metaKey) {
    const keys: Record<string, () => unknown> = {
      KeyZ: () => travel(event.shiftKey ? 'redo' : 'undo'),
      KeyY: () => travel('redo'),
      KeyS: () => save(),
    };
    return editing ? keys[event.code] : undefined;
  }
  const keys: Record<string, (() => unknown) | undefined> = {
    ArrowLeft: step.back,
    ArrowRight: step.forward,
    ArrowUp: event.shiftKey ? () => step.aside(-1) : step.first,
    ArrowDown: event.shiftKey ? () => step.aside(1) : step.last,
    Home: step.first,
    End: step.last,
    KeyF: flip,
    KeyM: () => document.getElementById('move-field')?.focus(),
    KeyA: editing ? () => addLine(event.shiftKey) : analyse,
  };
  return keys[event.code];
}

const isOnBoard = () => view.value !== 'watch' && !document.querySelector('dialog[open]');

/** Whether the field that has the focus has a use for the key. */
function isForField({ target, code, ctrlKey, metaKey }: KeyboardEvent): boolean {
  const isCommand = ctrlKey || metaKey;
  if (target instanceof HTMLSelectElement) return !isCommand && !/Left|Right/.test(code);
  return (
    target instanceof HTMLInputElement &&
    target.type !== 'file' &&
    !(isCommand && (code === 'KeyS' || !target.value))
  );
}

export function listenToKeys(): void {
  addEventListener('keydown', (event) => {
    const action = isOnBoard() && !isForField(event) && !event.altKey && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  addEventListener('paste', (event) => {
    const text = event.clipboardData?.getData('text');
    const inField = event.target instanceof HTMLInputElement;
    if (text && isOnBoard() && !inField) void attempt(() => enterText(text));
  });
}
