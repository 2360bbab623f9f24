import '@lichess-org/chessground/assets/chessground.base.css';
import '@lichess-org/chessground/assets/chessground.brown.css';
import '@lichess-org/chessground/assets/chessground.cburnett.css';
import './style/theme.css';
import './style/controls.css';
import './style/board.css';
import './style/views.css';

import { render } from 'preact';

import { followAddress } from './address';
import { App } from './App';
import { followBook } from './edit/book';
import { listenToKeys } from './shortcuts';

followAddress();
followBook();
listenToKeys();
render(<App />, document.body);
