import { t } from '../text/translate';
import { Dialog } from './Dialog';

/** Asks before something that cannot be undone. */
export function Confirm(props: {
  title: string;
  text: string;
  /** The button that leaves things as they are. */
  keep?: string;
  onConfirm: () => unknown;
  onClose: () => void;
}) {
  const confirm = () => {
    props.onClose();
    props.onConfirm();
  };
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <p>{props.text}</p>
      <footer>
        <button autofocus onClick={props.onClose}>
          {props.keep ?? t('cancel')}
        </button>
        <button class="danger" onClick={confirm}>
          {props.title}
        </button>
      </footer>
    </Dialog>
  );
}
