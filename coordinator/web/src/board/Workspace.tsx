// The board with its controls, beside a view's own panels.
import type { ComponentChildren } from 'preact';

import { clear, cursor, flip, step } from '../chess/game';
import { enterPgn, enterText } from '../chess/input';
import { t } from '../text/translate';
import { FileButton } from '../ui/FileButton';
import { IconButton } from '../ui/Icon';
import { attempt, tell } from '../ui/notices';
import { Board, type Arrow } from './Board';

export function Workspace(props: { arrows: Arrow[]; children: ComponentChildren }) {
  return (
    <main class="workspace">
      <div class="table">
        <Board arrows={props.arrows} />
        <Controls />
      </div>
      <div class="panels">{props.children}</div>
    </main>
  );
}

const copy = (text: string) =>
  attempt(async () => {
    await navigator.clipboard.writeText(text);
    tell(t('copied'));
  });

function Controls() {
  const { parent, children, fen } = cursor.value;
  return (
    <div class="controls">
      <div class="steps">
        <IconButton icon="first" label={t('first')} idle={!parent} onClick={step.first} />
        <IconButton icon="back" label={t('back')} idle={!parent} onClick={step.back} />
        <IconButton
          icon="forward"
          label={t('forward')}
          idle={!children[0]}
          onClick={step.forward}
        />
        <IconButton icon="last" label={t('last')} idle={!children[0]} onClick={step.last} />
        <IconButton icon="flip" label={t('flip')} onClick={flip} />
        <IconButton icon="remove" label={t('clear')} onClick={clear} />
      </div>
      <div class="row tight">
        <MoveField />
        <FileButton
          label={t('openPgn')}
          accept=".pgn,.txt"
          onChoose={(file) => void attempt(() => enterPgn(file))}
        />
        <button class="plain" title={t('copyFen')} onClick={() => copy(fen)}>
          FEN
        </button>
        <IconButton icon="link" label={t('copyLink')} onClick={() => copy(location.href)} />
      </div>
    </div>
  );
}

function MoveField() {
  const enter = (field: HTMLInputElement, text: string) =>
    attempt(async () => {
      await enterText(text);
      if (field.value === text) field.value = '';
    });
  return (
    <input
      id="move-field"
      class="grow"
      placeholder={t('moveField')}
      aria-label={t('moveField')}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      onKeyDown={({ key, currentTarget: field }) => {
        if (key === 'Enter') void enter(field, field.value);
        if (key === 'Escape') field.blur();
        if (key === 'ArrowLeft' && !field.value) step.back();
        if (key === 'ArrowRight' && !field.value) step.forward();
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
