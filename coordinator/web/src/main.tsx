import '@lichess-org/chessground/assets/chessground.base.css';
import '@lichess-org/chessground/assets/chessground.brown.css';
import '@lichess-org/chessground/assets/chessground.cburnett.css';
import './style/theme.css';
import './style/controls.css';
import './style/board.css';
import './style/views.css';
import './style/player.css';

import { render } from 'preact';

import { followTokenInAddress } from './access/token';
import { followAddress } from './address';
import { followOffer } from './api/offer';
import { App } from './App';
import { keepGameOverReloads } from './chess/game';
import { followBook } from './edit/book';
import { listenToKeys } from './shortcuts';
import { ignoreSecondClicks } from './ui/clicks';

await followTokenInAddress();
keepGameOverReloads();
followAddress();
followOffer();
followBook();
listenToKeys();
ignoreSecondClicks();
render(<App />, document.body);
