import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { t } from '../text/translate';
import { IconButton } from './Icon';

/** Open for as long as it is rendered. The browser keeps the focus in it and gives it back. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-label={props.title} onCancel={props.onClose}>
      <header>
        <h2>{props.title}</h2>
        <IconButton icon="close" label={t('close')} onClick={props.onClose} />
      </header>
      {props.children}
    </dialog>
  );
}
