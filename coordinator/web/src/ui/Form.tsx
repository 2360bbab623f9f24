// A form that is sent once, and that keeps what was typed if that fails.
import { useSignal } from '@preact/signals';
import type {
  ComponentChildren,
  InputHTMLAttributes,
  SelectHTMLAttributes,
  TextareaHTMLAttributes,
} from 'preact';
import { useId } from 'preact/hooks';

import { Failure } from './Message';
import { isUnderWay, once } from './once';

export function Form(props: {
  action: string;
  /** Names the work, so that the form cannot ask for it again before it is done. */
  id?: string;
  disabled?: boolean;
  /** What to know before pressing the button. */
  note?: string;
  onSubmit: (fields: FormData, form: HTMLFormElement) => Promise<unknown>;
  children: ComponentChildren;
}) {
  const failure = useSignal<unknown>(undefined);
  const id = props.id ?? props.action;
  const submit = (form: HTMLFormElement) =>
    once(id, () => {
      failure.value = undefined;
      return props.onSubmit(new FormData(form), form);
    }).catch((error: unknown) => (failure.value = error));
  return (
    <form
      class="stack form"
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {props.children}
      <footer>
        {failure.value !== undefined && <Failure error={failure.value} />}
        {props.note && <p class="dim grow">{props.note}</p>}
        <button class="primary" disabled={props.disabled} aria-disabled={isUnderWay(id)}>
          {props.action}
        </button>
      </footer>
    </form>
  );
}

/** A group of fields that answer one question. */
export function Question(props: { title: string; children: ComponentChildren }) {
  return (
    <fieldset class="question">
      <legend>{props.title}</legend>
      <div class="stack">{props.children}</div>
    </fieldset>
  );
}

interface Labelled {
  label: string;
  /** Explains the field, and stands under it. */
  hint?: string;
}

function Frame(props: Labelled & { control: (attributes: object) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.control({ id, 'aria-describedby': props.hint && `${id}-hint` })}
      {props.hint && <small id={`${id}-hint`}>{props.hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & InputHTMLAttributes) {
  return <Frame label={label} hint={hint} control={(own) => <input {...own} {...input} />} />;
}

export function Lines({ label, hint, ...area }: Labelled & TextareaHTMLAttributes) {
  const control = (own: object) => <textarea rows={2} spellcheck={false} {...own} {...area} />;
  return <Frame label={label} hint={hint} control={control} />;
}

/** `options` are values with their names. */
export function Select(props: Labelled & SelectHTMLAttributes & { options: string[][] }) {
  const { label, hint, options, ...select } = props;
  const control = (own: object) => (
    <select {...own} {...select}>
      {options.map(([value, name]) => (
        <option key={value} value={value}>
          {name ?? value}
        </option>
      ))}
    </select>
  );
  return <Frame label={label} hint={hint} control={control} />;
}

export const textOf = (fields: FormData, name: string) => String(fields.get(name) ?? '').trim();

/** Undefined if the field is empty. */
export const numberIn = (fields: FormData, name: string) =>
  textOf(fields, name) ? Number(textOf(fields, name)) : undefined;

export const filesIn = (fields: FormData, name: string) =>
  fields.getAll(name).filter((file): file is File => file instanceof File && file.name !== '');
