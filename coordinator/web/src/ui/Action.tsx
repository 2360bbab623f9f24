import type { ComponentChildren } from 'preact';

import { attempt } from './notices';
import { isUnderWay, once } from './once';

/** A button that does its work once, however often it is pressed meanwhile. `id` names the work. */
export function Action(props: {
  id: string;
  class?: string;
  work: () => unknown;
  children: ComponentChildren;
}) {
  return (
    <button
      type="button"
      class={props.class}
      aria-disabled={isUnderWay(props.id)}
      onClick={() => attempt(() => once(props.id, props.work))}
    >
      {props.children}
    </button>
  );
}
