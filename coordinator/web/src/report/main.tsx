// `report.html`, which `build.js` makes into one file that needs no server.
import '@lichess-org/chessground/assets/chessground.base.css';
import '@lichess-org/chessground/assets/chessground.brown.css';
import '@lichess-org/chessground/assets/chessground.cburnett.css';
import '../style/theme.css';
import '../style/controls.css';
import '../style/board.css';
import './report.css';

import { effect } from '@preact/signals';
import { render } from 'preact';

import { language, theme } from '../settings';
import { step } from './cursor';
import { Details } from './Details';
import { Lists } from './Lists';
import { Position } from './Position';
import { Summary, title } from './Summary';

// A daemon keeps the report away from the page's storage, so the page's link says what it uses.
const asked = new URLSearchParams(location.hash.slice(1));
language.value = (['en', 'ru'] as const).find((one) => one === asked.get('lang')) ?? language.value;
theme.value = (['dark', 'light'] as const).find((one) => one === asked.get('theme')) ?? theme.value;

effect(() => {
  document.title = title();
});
addEventListener('keydown', ({ key, altKey, ctrlKey, metaKey }) => {
  if (altKey || ctrlKey || metaKey) return;
  if (key === 'ArrowLeft') step.back();
  if (key === 'ArrowRight') step.forward();
});
render(
  <main class="report">
    <Summary />
    <div class="report-chess">
      <Position />
      <Lists />
    </div>
    <Details />
  </main>,
  document.body,
);
