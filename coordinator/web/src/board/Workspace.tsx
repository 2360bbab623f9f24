// The board with its controls and its moves, beside a view's own panels.
import type { ComponentChildren } from 'preact';

import { clear, cursor, flip, hovered, orientation, playMoves, step } from '../chess/game';
import { enterPgn, enterText } from '../chess/input';
import { t } from '../text/translate';
import { FileButton } from '../ui/FileButton';
import { IconButton } from '../ui/Icon';
import { attempt, tell } from '../ui/notices';
import { Board, type Arrow } from './Board';
import { MoveField } from './MoveField';
import { Notation } from './Notation';

export function Workspace(props: {
  arrows: Arrow[];
  /** What stands above the moves, and below them. */
  title?: ComponentChildren;
  footer?: ComponentChildren;
  children: ComponentChildren;
}) {
  const pointed: Arrow[] = hovered.value ? [{ uci: hovered.value, brush: 'blue' }] : [];
  return (
    <main class="workspace">
      <div class="table">
        <div class="stage">
          <Board
            node={cursor.value}
            orientation={orientation.value}
            arrows={[...props.arrows, ...pointed]}
            onMove={(uci) => playMoves([uci])}
            onWheel={(isForward) => (isForward ? step.forward() : step.back())}
          />
          <Steps />
        </div>
        <Entry />
      </div>
      <div class="panels">
        <section class="card score">
          {props.title}
          <Notation />
          {props.footer}
        </section>
        {props.children}
      </div>
    </main>
  );
}

const copy = (text: string) =>
  attempt(async () => {
    if (!isSecureContext) throw new Error(t('cannotCopy', { text }));
    await navigator.clipboard.writeText(text);
    tell(t('copied'));
  });

function Steps() {
  const { parent, children } = cursor.value;
  return (
    <div class="steps" data-repeats>
      <IconButton icon="first" label={t('first')} idle={!parent} onClick={step.first} />
      <IconButton icon="back" label={t('back')} idle={!parent} onClick={step.back} />
      <IconButton icon="forward" label={t('forward')} idle={!children[0]} onClick={step.forward} />
      <IconButton icon="last" label={t('last')} idle={!children[0]} onClick={step.last} />
      <IconButton icon="flip" label={t('flip')} onClick={flip} />
      <IconButton icon="remove" label={t('clear')} onClick={clear} />
    </div>
  );
}

function Entry() {
  return (
    <div class="row tight entry">
      <MoveField
        label={t('moveField')}
        onEnter={enterText}
        onArrow={(isForward) => (isForward ? step.forward() : step.back())}
      />
      <FileButton
        label={t('openPgn')}
        accept=".pgn,.txt,.zip,.gz,.bz2,.zst"
        onChoose={(file) => void attempt(() => enterPgn(file))}
      />
      <button class="plain" title={t('copyFen')} onClick={() => copy(cursor.value.fen)}>
        FEN
      </button>
      <IconButton icon="link" label={t('copyLink')} onClick={() => copy(location.href)} />
    </div>
  );
}
