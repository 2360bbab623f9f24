// The coordinator's stages, notes, reasons and commonest refusals in Russian. The first pattern
// that fits is used: $1 is a part of it as it is, and %1 a part that is translated in turn.
export const PHRASES_RU: [RegExp, string][] = [
  // Stages and their units
  [/^Reading games$/, 'Чтение партий'],
  [/^Sorting the games by opening$/, 'Сортировка партий по дебютам'],
  [/^Setting the named games apart$/, 'Отбор указанных партий'],
  [/^Choosing and checking moves(.*)$/, 'Выбор и проверка ходов'],
  [/^Checking the book's moves$/, 'Проверка ходов книги'],
  [/^Checking people's moves/, 'Проверка ходов людей'],
  [/^(Scoring the moves|Evaluating openings)$/, 'Оценка ходов'],
  [/^Learning from/, 'Обучение на партиях'],
  [/^Playing games to learn from$/, 'Учебные партии'],
  [/^First moves$/, 'Первые ходы'],
  [/^Stage (\d+)$/, 'Ступень $1'],
  [/^Surveying$/, 'Обзор позиций'],
  [/^Choosing the smoothing$/, 'Подбор сглаживания'],
  [/^Solving$/, 'Выбор ходов'],
  [/^Judging on unseen games$/, 'Проверка на новых партиях'],
  [/^Vetting$/, 'Поиск ловушек'],
  [/^(Asking the engine|analysing)$/i, 'Анализ движком'],
  [/^(Checking|Going through) the indexes$/, 'Просмотр индексов'],
  [/^Fitting the model$/, 'Обучение модели'],
  [/^playing against the current release$/, 'Матч с текущим выпуском'],

  [/^([^:]+) Elo against the current release$/, '$1 Эло против текущего выпуска'],
  [
    /^([^:]+) Elo against the current release in (\d+) rounds$/,
    '$1 Эло против текущего выпуска, туров: $2',
  ],
  [/^playing\D*?([-+−]?\d+ ?± ?\d+)/, 'Игра: $1 Эло'],
  [/^playing/, 'Игра'],
  [/^(.+?),? (?:at )?depth (\d+)$/, '$1, глубина $2'],
  [/^searches$/, 'поисков'],
  [/^nodes$/, 'узлов'],
  [/^games$/, 'партий'],
  [/^bytes$/, 'байт'],
  [/^positions$/, 'позиций'],
  [/^rounds$/, 'туров'],
  [/^files$/, 'файлов'],
  [/^(trials|folds|jobs)$/, 'заданий'],

  // Notes
  [/^waiting for a worker with an engine$/, 'ждём исполнителя с движком'],
  [/^waiting for a worker with `(.+)`/, 'ждём исполнителя с устройством $1'],
  [/^waiting for another run/, 'ждём, пока другой запуск закончит менять партии'],
  [/^(\d+) games read/, 'прочитано партий: $1'],
  [
    /^played (\d+) games, and took (\d+) from the store$/,
    'сыграно партий: $1, взято из хранилища: $2',
  ],
  [/^finished level (\d+), after (\d+) nodes$/, 'уровень $1 пройден, узлов: $2'],
  [/^held back: (.+)$/, 'задержан: %1'],
  [/^passed its match: (.+)$/, 'матч пройден: %1'],
  [
    /^the book was replaced during this run/,
    'книгу заменили во время запуска, и она оставлена как есть; файлы можно скачать отсюда',
  ],

  // Why a release differs, or is held back
  [/^(\S+) is pinned$/, 'ход $1 закреплён'],
  [/^(\S+) is banned$/, 'ход $1 запрещён'],
  [/^it follows (.+), which is new to the book$/, 'следует за новым вариантом $1'],
  [
    /^it followed (.+), which the book no longer plays$/,
    'следовала за вариантом $1, которого больше нет в книге',
  ],
  [/^(\S+) of games reach it/, 'возникает в $1 партий и заслуживает места'],
  [/^(\S+) of games reached it/, 'возникала в $1 партий, и место выгоднее отдать другой позиции'],
  [/^the new choice gains more/, 'по последним партиям и анализу новый ход выгоднее'],
  [/^the engine finds that (\S+) loses (\d+) cp$/, 'движок считает, что $1 теряет $2 сп'],
  [/^it is weaker: (.+)$/, 'он слабее: %1'],
  [
    /^it scores (\S+), where the current release scores ([\d.]+)$/,
    'результат $1, а у текущего выпуска $2',
  ],
  [
    /^it gives (\S+) book moves a game, where the current release gives ([\d.]+)$/,
    'ходов по книге за партию: $1, а у текущего выпуска $2',
  ],
  [/^release (\d+) is from a newer rebuild$/, 'выпуск $1 собран позже'],

  // The editor
  [
    /^the book has been changed elsewhere|^the book has no such row/,
    'Книгу изменили в другом месте. Посмотрите на неё и повторите.',
  ],
  [/^no book `.*` is open/, 'Эта книга закрыта. Откройте её заново.'],
  [
    /^there is no move of the book's side to add$/,
    'В варианте нет ходов за сторону книги. Сделайте ход или выберите другую сторону.',
  ],
  [
    /^(.+) cannot be added: its position has the key (\S+), as has that of (.+)$/,
    'Нельзя добавить $1: у позиции тот же ключ $2, что и у $3. Удалите ту запись или выберите другой вариант.',
  ],
  [
    /^the book's keys come from another table/,
    'Ключи книги взяты из другой таблицы. Откройте книгу заново с её zobrist_table.h.',
  ],
  [
    /^an edit is limited to (\d+) lines of (\d+) half-moves, and to (\d+)/,
    'За раз можно добавить до $1 вариантов по $2 полуходов и до $3 записей. Добавьте их частями.',
  ],
  [/^a weight is a whole number/, 'Вес — целое число от 1 до 65535.'],
  [/^the book has no entries/, 'В книге нет записей. Сначала добавьте ходы.'],
  [/^this position has no move that is legal/, 'Здесь нет незапрещённых ходов. Снимите запрет.'],
  [/^(.+): it is not a book session/, '$1 — не файл сессии. Выберите book_session.json.'],
  [/^(.+): the file is empty$/, 'Файл $1 пуст. Выберите другой.'],
  [
    /^the engine did not finish in (\d+) seconds/,
    'Движок не успел за $1 с. Проверьте остальное позже.',
  ],

  // Games, engines and runs
  [
    /^no worker is connected|^no worker has brought an engine/,
    'Нет исполнителя с движком. Запустите tabiya-worker.',
  ],
  [
    /^no worker offers the device `(.+?)`/,
    'Устройства $1 нет ни у одного исполнителя. Запустите координатор с --device.',
  ],
  [/^there are no games to build for/, 'Нет партий для сборки. Добавьте их или уберите фильтры.'],
  [/^no game passes the filters/, 'Ни одна партия не проходит фильтры. Ослабьте их.'],
  [
    /^no move could enter the book/,
    'Ни один ход не вошёл в книгу. Снимите запреты или повысьте допустимую потерю.',
  ],
  [/line (\d+): `(.+?)` is not legal/, 'Строка $1: ход $2 невозможен. Исправьте партию.'],
  [/^there is no game in this PGN$/, 'В этом PGN нет партий. Выберите другой файл.'],
  [/^a line is limited to (\d+) half-moves/, 'Вариант длиннее $1 полуходов. Сократите его.'],
  [/^there is no run (\d+)/, 'Запуска $1 нет. Выберите другой из списка.'],
  [/^run (\d+) was cancelled$/, 'Запуск $1 отменён.'],
  [/^run (\d+) has already ended/, 'Запуск $1 уже закончился.'],
  [
    /^cannot (?:read|find) (.+?): No such file/,
    'Нет файла $1. Верните его на место или исправьте путь.',
  ],
];
