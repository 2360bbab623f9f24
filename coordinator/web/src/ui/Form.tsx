// A form that is sent once, and that keeps what was typed if that fails.
import { useSignal } from '@preact/signals';
import type { ComponentChildren, InputHTMLAttributes } from 'preact';

import { Failure } from './Message';

export function Form(props: {
  action: string;
  disabled?: boolean;
  onSubmit: (fields: FormData) => Promise<unknown>;
  children: ComponentChildren;
}) {
  const [busy, failure] = [useSignal(false), useSignal<unknown>(undefined)];
  const submit = async (form: HTMLFormElement) => {
    if (busy.value) return;
    [busy.value, failure.value] = [true, undefined];
    await props.onSubmit(new FormData(form)).catch((error: unknown) => (failure.value = error));
    busy.value = false;
  };
  return (
    <form
      class="stack form"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {props.children}
      {failure.value !== undefined && <Failure error={failure.value} />}
      <footer>
        <button class="primary" disabled={props.disabled} aria-disabled={busy.value}>
          {props.action}
        </button>
      </footer>
    </form>
  );
}

export function Field({ label, ...input }: { label: string } & InputHTMLAttributes) {
  return (
    <label>
      {label}
      <input {...input} />
    </label>
  );
}

/** `options` are values with their names. */
export function Select(props: {
  label: string;
  name: string;
  options: string[][];
  first?: string;
}) {
  return (
    <div class="field">
      <label for={`select-${props.name}`}>{props.label}</label>
      <select id={`select-${props.name}`} name={props.name}>
        {props.options.map(([value, name]) => (
          <option
            key={value}
            value={value}
            ref={(self) => void (self && (self.defaultSelected = value === props.first))}
          >
            {name ?? value}
          </option>
        ))}
      </select>
    </div>
  );
}

export const textOf = (fields: FormData, name: string) => String(fields.get(name) ?? '').trim();

/** Undefined if the field is empty. */
export const numberIn = (fields: FormData, name: string) =>
  textOf(fields, name) ? Number(textOf(fields, name)) : undefined;

export const filesIn = (fields: FormData, name: string) =>
  fields.getAll(name).filter((file): file is File => file instanceof File && file.name !== '');
