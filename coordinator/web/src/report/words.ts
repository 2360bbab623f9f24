// The report's own words, in English and in Russian. Backticks mark what is typed or is a file.
import type { Eval } from '../api/generated';
import { language } from '../settings';
import { count, evaluation, percent } from '../text/numbers';

const WORDS = {
  // The head
  titleWhite: ['Opening book for White', 'Дебютная книга за белых'],
  titleBlack: ['Opening book for Black', 'Дебютная книга за чёрных'],
  titleBoth: ['Opening book for both sides', 'Дебютная книга за обе стороны'],
  written: ['In the folder {folder}, written on {date}', 'В папке {folder}, файл от {date}'],
  otherLanguage: ['По-русски', 'In English'],
  otherTheme: ['Switch the theme', 'Сменить тему'],
  worth: ['What it is worth', 'Что она даёт'],
  elo: ['{n} Elo', '{n} Эло'],
  eloNote: [
    'Rating points over playing with no book. This is the build’s forecast; a match measures it.',
    'Прибавка к рейтингу против игры без книги. Это прогноз сборки; измерить её можно матчем.',
  ],
  unmeasured: ['Not measured', 'Не измерено'],
  unmeasuredNote: [
    'A build of this kind makes no forecast. A match measures what the book is worth.',
    'Такая сборка не даёт прогноза. Пользу книги можно измерить матчем.',
  ],
  level: ['Rating {n}', 'Рейтинг {n}'],
  levelNote: [
    'It opens as people of this rating do, with their small mistakes.',
    'Книга играет дебют как люди с таким рейтингом, с их небольшими ошибками.',
  ],
  flash: ['What it costs in flash', 'Флеш-память'],
  bytes: ['{n} bytes', '{n} Б'],
  flashNote: [
    '{total} bytes with the C code that reads it{adapter}, on {chip}. A look-up needs {stack} bytes of stack.',
    '{total} Б вместе с кодом на C, который её читает{adapter}, на {chip}. Для поиска нужно {stack} Б стека.',
  ],
  adapter: [' and the Micro-Max adapter', ', и адаптером Micro-Max'],
  length: ['Book moves a game', 'Книжных ходов за партию'],
  lengthNote: [
    'On average, before the device thinks for itself. Moves in the book: {n}.',
    'В среднем, прежде чем устройство начнёт думать само. Ходов в книге: {n}.',
  ],
  loss: ['Pawns lost in a move', 'Потеря за ход, в пешках'],
  lossNote: [
    'On average, against the engine’s best move in the build’s searches.',
    'В среднем, по сравнению с лучшим ходом движка при сборке.',
  ],
  unchecked: ['Not checked', 'Не проверено'],
  uncheckedNote: ['No engine checked these moves.', 'Движок эти ходы не проверял.'],
  next: ['What to do next', 'Что дальше'],
  measure: ['Measure it.', 'Измерьте.'],
  measureHow: [
    'Have your engine play with it and without it: Match on Tabiya’s page, or `tabiya match`.',
    'Пусть ваш движок сыграет с книгой и без неё: «Матч» на странице Tabiya или `tabiya match`.',
  ],
  change: ['Change what you dislike.', 'Исправьте, что не нравится.'],
  changeHow: [
    'Look through the lines below, and open the editor with `tabiya edit book_session.json`.',
    'Просмотрите варианты ниже и откройте редактор: `tabiya edit book_session.json`.',
  ],
  ship: ['Put it into your firmware.', 'Добавьте в прошивку.'],
  shipHow: [
    'The steps are in `README.md` beside the book, or in `TABIYA.md` if you downloaded it.',
    'Порядок действий описан в `README.md` рядом с книгой, а в скачанном архиве — в `TABIYA.md`.',
  ],

  // The board
  moves: ['Moves', 'Ходы'],
  first: ['To the start', 'В начало'],
  back: ['Previous move', 'Предыдущий ход'],
  forward: ['Next move', 'Следующий ход'],
  last: ['To the end', 'В конец'],
  start: ['The starting position.', 'Начальная позиция.'],
  played: ['The book plays {move} in {share} of games.', 'Книга играет {move} в {share} партий.'],
  scored: ['Its score is {score} pawns.', 'Оценка в пешках: {score}.'],
  mates: ['It mates in {n}.', 'Книга ставит мат в {n}.'],
  isMated: ['It is mated in {n}.', 'Книга получает мат в {n}.'],
  isBest: ['The engine found nothing better.', 'Движок не нашёл хода лучше.'],
  loses: [
    'It is {pawns} pawns worse than the best move.',
    'Это на {pawns} пешки хуже лучшего хода.',
  ],
  losesGame: ['It throws the game away.', 'Этот ход упускает партию.'],
  leftToDevice: [
    'The book leaves {move} to the device, which finds it by itself.',
    'Ход {move} в книгу не внесён: устройство найдёт его само.',
  ],
  answers: ['The book answers {moves}.', 'Ответ книги: {moves}.'],
  arrows: [
    'Arrows show the likeliest replies that the book is ready for.',
    'Стрелки — самые вероятные ответы, к которым книга готова.',
  ],
  or: [' or ', ' или '],
  noMove: [
    'The book has no move here, so the device thinks for itself.',
    'Здесь у книги нет хода, и устройство думает само.',
  ],
  notTheBooks: ['{move} is not the book’s move.', '{move} — не книжный ход.'],
  refuting: [
    'This is the best play against {move}. {found} of people are expected to find its first move.',
    'Это лучшая игра против {move}. Её первый ход, по прогнозу, найдут {found} людей.',
  ],
  showRefutation: ['Show the refutation', 'Показать опровержение'],

  // The lists
  lists: ['The book', 'Книга'],
  side: ['Side', 'Сторона'],
  white: ['As White', 'За белых'],
  black: ['As Black', 'За чёрных'],
  tree: ['Tree', 'Дерево'],
  main: ['Main lines', 'Главное'],
  traps: ['Traps', 'Ловушки'],
  gaps: ['Gaps', 'Пробелы'],
  unreached: ['Unreached', 'Недостижимые'],
  line: ['Line', 'Вариант'],
  games: ['Games', 'Партии'],
  score: ['Score', 'Оценка'],
  treeNote: [
    '“Games” is the share of all games that come to a move, by any move order. “Score” is the engine’s, in pawns; above zero, the book’s side is ahead.',
    '«Партии» — доля всех партий, которые доходят до хода при любом порядке ходов. «Оценка» — в пешках, по движку; выше нуля — лучше у стороны книги.',
  ],
  trapsNote: [
    'These moves are worse than the engine’s best, and are played because people tend to go wrong after them. Choose one, and step through its refutation. Scores are in pawns, for the book’s side.',
    'Эти ходы хуже лучшего хода движка, но люди после них часто ошибаются. Выберите ход и пройдите его опровержение. Оценки — в пешках, за сторону книги.',
  ],
  gapsNote: [
    'The likeliest positions in which the book has no move, with the share of all games that leave it there.',
    'Самые вероятные позиции, где у книги нет хода, и доля всех партий, которые там из неё выходят.',
  ],
  unreachedNote: [
    'These moves are in the book, but no game is expected to come to them.',
    'Эти ходы есть в книге, но, по прогнозу, ни одна партия до них не дойдёт.',
  ],
  noNames: [
    'The lines have no names. To get them, add Lichess’s list of openings with `tabiya ingest`, and build again.',
    'У вариантов нет названий. Чтобы они появились, добавьте список дебютов Lichess через `tabiya ingest` и соберите книгу заново.',
  ],
  nothing: ['There are none.', 'Таких нет.'],
  more: ['Show more ({n})', 'Показать ещё ({n})'],
  after: ['Lines after {moves}', 'Варианты после {moves}'],
  trap: ['trap', 'ловушка'],
  gap: ['no book move', 'нет хода'],
  device: ['left to the device', 'ход устройства'],
  transposes: ['also by another order', 'есть перестановка'],
  trapFigures: [
    '{found} find the refutation, {line}, and the score is then {score}. After people’s replies it averages {mean}.',
    'Опровержение {line} находят {found}, и тогда оценка {score}. В среднем после ответов людей она равна {mean}.',
  ],

  // The details
  expect: ['What to expect', 'Чего ожидать'],
  conceded: [
    'By the build’s searches, no line gives away more than {most} pawns against best play. Far longer ones may find more, but seldom over {error} pawns more in a move.',
    'По расчётам сборки, ни один вариант не теряет при лучшей игре соперника больше {most} пешки. Гораздо более долгий анализ может найти больше, но редко более чем на {error} пешки за ход.',
  ],
  varied: [
    'Someone who repeats their moves meets about {n} different games. The second moves that bring this about are forecast to cost {elo} Elo.',
    'Тот, кто повторяет свои ходы, получит примерно {n} разных партии. Нужные для этого вторые ходы стоят, по прогнозу, {elo} Эло.',
  ],
  repeats: [
    'Someone who repeats their moves gets the same game, and so can repeat a win. A book with more variety makes that harder.',
    'Тот, кто повторяет свои ходы, получит ту же партию и сможет повторить победу. С более разнообразной книгой это труднее.',
  ],
  deviceMoves: [
    'Positions in which the move is left to {device}: {n}.',
    'Позиций, где ход оставлен устройству {device}: {n}.',
  ],
  fromDeviceGames: [
    'It learnt from real devices’ games (games: {games}, moves changed: {n}), for a forecast {elo} Elo.',
    'Учтены партии настоящих устройств (партий: {games}, изменено ходов: {n}); прогноз: {elo} Эло.',
  ],
  fromOwnGames: [
    'It learnt by playing with the device (games: {games}, moves changed: {n}), for a forecast {elo} Elo.',
    'Учтены пробные партии с устройством (партий: {games}, изменено ходов: {n}); прогноз: {elo} Эло.',
  ],
  depth: ['How long it lasts', 'Надолго ли её хватает'],
  depthNote: [
    'The share of games that get so many moves from the book.',
    'Доля партий, в которых книга даёт столько ходов.',
  ],
  depthRow: ['Moves: {n}', 'Ходов: {n}'],
  curve: ['What less flash would give', 'Что даст меньший объём'],
  curveNote: [
    'Book moves a game, if only the likeliest moves were kept.',
    'Книжных ходов за партию, если оставить только самые вероятные ходы.',
  ],
  made: ['How it was made', 'Как она собрана'],
  hybrid: [
    'Its moves were chosen by people’s games and an engine together.',
    'Ходы выбраны по партиям людей и оценкам движка.',
  ],
  engine: ['Its moves were chosen by an engine.', 'Ходы выбраны по оценкам движка.'],
  almanac: [
    'Its moves were chosen by the results of people’s games.',
    'Ходы выбраны по результатам партий людей.',
  ],
  staged: [
    'Its moves were chosen by an engine, in stages.',
    'Ходы выбраны движком, этап за этапом.',
  ],
  byLevel: [
    'Its moves were chosen by how often people play them.',
    'Ходы выбраны по тому, как часто их делают люди.',
  ],
  engineWas: ['The engine was {engine}.', 'Движок: {engine}.'],
  fromGames: [
    'Shares of games are estimated from {n} games and {model}. `tabiya evaluate` measures them on other games.',
    'Доли партий оценены по партиям ({n}) и {model}. Измерить их на других партиях можно командой `tabiya evaluate`.',
  ],
  fromModel: [
    'Shares of games are estimated by {model}. `tabiya evaluate` measures them on real games.',
    'Доли партий оценены по {model}. Измерить их на настоящих партиях можно командой `tabiya evaluate`.',
  ],
  builtInModel: ['the built-in model of people’s moves', 'встроенной модели ходов людей'],
  namedModel: ['{name}, a model of people’s moves', 'модели ходов людей {name}'],
  array: ['In flash it is a plain array.', 'Во флеш-памяти она лежит простым массивом.'],
  packed: ['In flash it is packed.', 'Во флеш-памяти она лежит в сжатом виде.'],
  symbol: [
    'In C it is `tabiya_book_{name}`, and it can share a firmware with other named books.',
    'В коде на C она называется `tabiya_book_{name}` и может быть в одной прошивке с другими именованными книгами.',
  ],
  focus: [
    'It prepares for particular opponents (games: {games}{player}), and all other games weigh as much as {worth} of theirs. Of {moves} moves that were set aside, the two together guess {both}, their games alone {focus}, and the others alone {store}.',
    'Она готовится к определённым соперникам (партий: {games}{player}); вес всех прочих партий в пересчёте на их партии: {worth}. Из отложенных ходов ({moves}) те и другие вместе угадывают {both}, только их партии — {focus}, только прочие — {store}.',
  ],
  player: [', player: {name}', ', игрок: {name}'],
  edits: [
    'It takes the edits of {book} (pins: {pins}, bans: {bans}, weights: {weights}).',
    'Учтены правки книги {book} (закреплений: {pins}, запретов: {bans}, весов: {weights}).',
  ],
  again: [
    'The settings that build it again are in `recipe.toml`.',
    'Настройки для повторной сборки записаны в `recipe.toml`.',
  ],
} satisfies Record<string, [english: string, russian: string]>;

export type Word = keyof typeof WORDS;
export type Values = Record<string, string | number>;

/** A text's parts, of which every second one was between backticks. Values only ever are text. */
export const partsOf = (word: Word, values: Values = {}) =>
  WORDS[word][language.value === 'ru' ? 1 : 0]
    .split('`')
    .map((part) => part.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name])));

export const say = (word: Word, values?: Values) => partsOf(word, values).join('');

export const pawns = (centipawns: number) => count(centipawns / 100, 2);

/** No loss short of a mate comes to this. */
const MATE_CP = 5000;

export function lossInWords(centipawns: number): string {
  if (centipawns <= 0) return say('isBest');
  return centipawns < MATE_CP ? say('loses', { pawns: pawns(centipawns) }) : say('losesGame');
}

/** The report's scores are all for the book's side, and stay so. */
export const scoreOf = (score: Eval) => evaluation(score, 'white');

const LEAST_SHARE = 0.00001;

/** With two figures that count, as most of a large book is played in under 1% of games. */
export function share(part: number): string {
  if (part > 0 && part < LEAST_SHARE) return `<${percent(LEAST_SHARE, 3)}`;
  return percent(part, part >= 0.1 || !part ? 0 : part >= 0.01 ? 1 : part >= 0.001 ? 2 : 3);
}
