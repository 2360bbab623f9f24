// Keys that work anywhere outside a field. Letters go by their place, so any layout has them.
import { tab, view } from './address';
import { flip, step } from './chess/game';
import { enterText } from './chess/input';
import { addLine, save, travel } from './edit/actions';
import { analyse } from './explore/analysis';
import { attempt } from './ui/notices';

function actionOf(event: KeyboardEvent): (() => unknown) | undefined {
  const editing = view.value === 'edit';
  const toField = () => document.getElementById('move-field')?.focus();
  if (isPractising())
    return event.code === 'KeyM' && !event.ctrlKey && !event.metaKey ? toField : undefined;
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
    KeyM: toField,
    KeyA: editing ? () => addLine(event.shiftKey) : analyse,
  };
  return keys[event.code];
}

const isOnBoard = () => document.querySelector('.board') && !document.querySelector('dialog[open]');
/** A drill has a board of its own, on which the user only answers. */
const isPractising = () => view.value === 'drill' && !['review', 'repertoire'].includes(tab.value);

/** Whether the field that has the focus has a use for the key. */
function isForField({ target, code, ctrlKey, metaKey }: KeyboardEvent): boolean {
  const isCommand = ctrlKey || metaKey;
  if (target instanceof HTMLSelectElement) return !isCommand && !/Left|Right/.test(code);
  return (
    target instanceof HTMLInputElement &&
    !['file', 'checkbox'].includes(target.type) &&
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
    if (text && isOnBoard() && !isPractising() && !inField) void attempt(() => enterText(text));
  });
}
