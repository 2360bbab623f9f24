// Generated from the Rust types by `UPDATE_GOLDEN=1 cargo test --test typescript`.

export type AffectedEntry = {
  entry: string;
  cause: Cause;
  other_fen: string | null;
};

export type Almanac = OpeningNames & {
  side?: Side | null;
  budget?: number | null;
  settings?: Settings;
  no_held_out?: boolean;
  line?: Line;
  sources?: Source[];
  filter?: Filter;
  focus?: Focus | null;
  preferences?: Preferences;
  vet?: Vetting | null;
};

export type AlmanacReport = {
  side: Side;
  fen: string;
  line: string;
  games: number;
  positions: number;
  truncated: boolean;
  relative: boolean;
  smoothing: Smoothing;
  trials: Trial[];
  budget: number | null;
  score: number;
  unprepared: number;
  gain: number;
  held_out: HeldOut | null;
  curve: number[];
  instructions: Instruction[];
  moves: MoveScore[];
  pgn: string;
  focus?: FocusReport;
  warnings: Message[];
};

export type Analyse = {
  line?: Line;
  nodes?: number | null;
};

export type Answer = {
  fen: string;
  status: Coverage;
  white: number;
  draws: number;
  black: number;
  moves: MoveAnswer[];
  opening: Opening | null;
  analysis: EngineAnswer | null;
};

export type Book = {
  entries?: Entry[];
  roots?: Roots;
};

export type BookMove = {
  fen: string;
  line: string;
  opening: string | null;
  uci: string;
  san: string;
  weight: number;
  reach: number;
  eval: Eval | null;
  loss_cp: Centipawns | null;
};

export type BookName = string;

export type BookReport = {
  dropped: AffectedEntry[];
  at_risk: AffectedEntry[];
  transpositions: number;
  trimmed: number;
};

export type BookResult = Partial<Gain> & Partial<OwnersResult> & Results & {
  book: string;
  elo: number;
  elo_interval: [number, number];
  book_moves_per_game: number;
  thinking_saved: number;
};

export type Build = Platform & Level & Optimised & OpeningNames & Staged & {
  strategy?: StrategyName | null;
  side?: Side;
  format?: Layout;
  name?: BookName | null;
  threshold?: Centipawns | null;
  line_threshold?: Centipawns | null;
  bonus?: number;
  ignore_edits?: boolean;
  imported_analyses?: boolean;
  almanac?: Settings;
  games?: Source[];
  filter?: Filter;
  focus?: Focus | null;
  limit?: Limit;
  effort?: Effort | null;
  roots?: Line[];
  keep?: Book;
  preferences?: Preferences;
  edits?: EditChoice;
  model?: Model | null;
  keys?: Keys;
  named?: Named;
};

export type BuildBook = {
  book: string;
  settings?: Record<string, unknown>;
  total_flash?: number | null;
};

export type BuildReport = Footprint & {
  version: number;
  strategy: StrategyName;
  side: Side;
  games: number;
  engine: string | null;
  entries: number;
  format: Layout;
  bytes: number;
  nodes: number;
  seconds: number;
  book_moves_per_game: number;
  games_by_book_moves: number[];
  stages: BuildStage[];
  warnings: Message[];
  reducer: BookReport;
  gaps: ReportedGap[];
  moves: BookMove[];
  outlook?: Outlook;
  level?: number;
  name?: BookName;
  model?: string;
  focus?: FocusReport;
  edits?: UsedEdits[];
};

export type BuildStage = {
  ply: number;
  positions: number;
};

export type CastlingMove =
  | 'e8h8'
  | 'e8g8';

export type Cause =
  | 'collision'
  | 'shared_key'
  | 'stranded';

export type Centipawns = number;

export type ChangeKind =
  | 'added'
  | 'removed'
  | 'changed';

export type Checked = {
  losses: Loss[];
  unchecked: number;
  engine_error: Message | null;
  book: Summary;
};

export type Conditions = {
  device: NamedEngine;
  opponent?: Opponent;
  drawn_moves?: number | null;
  filter?: Filter;
  seed?: number;
};

export type ConfigureBook = {
  book?: string;
  side?: Side | null;
};

export type Coverage =
  | 'known'
  | 'unknown'
  | 'past_ply_limit';

export type DeviceBook = {
  keys?: Keys;
  rows?: [DeviceKey, PackedMove, number][];
};

export type DeviceGame = {
  line: Line;
  is_white: boolean;
  points: number;
};

export type DeviceKey = number;

export type EditBook = {
  book?: string;
  change: EditChange;
  revision?: number | null;
  accept?: boolean;
  prune?: boolean;
};

export type EditChange =
  | { add: { lines: Line[]; side: Side; alternative?: boolean; } }
  | { fill: Line }
  | { remove_entry: number }
  | { remove_line: number }
  | { release: Line }
  | { weigh: { line: Line; weight: number; } };

export type EditChoice = {
  books?: string[];
  folder?: string | null;
};

export type EditForecast = {
  elo: number;
};

export type EditListed = EditShown & MoveEdit & {
  id: number | null;
  key: string | null;
  weight?: number;
};

export type EditShown = {
  line: Line | null;
  text: string;
};

export type Effort =
  | { nodes: number }
  | { depth: number };

export type EnPassant =
  | 'never'
  | 'always'
  | 'adjacent'
  | 'legal';

export type EngineAnswer = {
  engine: string;
  origin: Origin;
  depth: number;
  nodes: number;
  lines: EngineLine[];
};

export type EngineCheck = {
  engine: string;
  eval: Eval;
  loss_cp: number;
  best: string;
  trap: boolean;
  refutation: string;
  found: number | null;
};

export type EngineLine = Eval & {
  uci: string[];
  line: string;
};

export type Entry = {
  line?: Line | null;
  code: PackedMove;
  weight: number;
  key?: StoredKey | null;
};

export type Error = {
  kind: Kind;
  message: Message;
};

export type Estimate = {
  budget: number;
  gain: number;
  low: number;
  high: number;
};

export type Eval =
  | { cp: Centipawns }
  | { mate: number };

export type Explored = Answer & {
  stored_games: number;
  scores: Record<string, Score>;
  alternatives: EngineLine[];
  model_shares: Record<string, number>;
};

export type Figures = {
  book_moves_per_game: number;
  score: number | null;
  score_interval: [number, number] | null;
};

export type Filter = {
  ratings?: RatingBand[];
  speeds?: Speed[];
  since?: Month | null;
  until?: Month | null;
};

export type FindingKind =
  | 'empty'
  | 'unsorted'
  | 'wrong_size'
  | 'duplicate'
  | 'collision'
  | 'illegal_move'
  | 'wrong_key'
  | 'wrong_spelling'
  | 'unreachable'
  | 'orphan_line'
  | 'illegal_line'
  | 'shared_key'
  | 'never_played'
  | 'alternatives';

export type Findings = {
  kind: FindingKind;
  fault: boolean;
  total: number;
  listed: Found[];
};

export type FirstSquare =
  | 'a1'
  | 'a8';

export type Focus = {
  player?: string | null;
  games: string[];
};

export type FocusReport = {
  player: string | null;
  games: number;
  store_worth: number;
  held_out_moves: number;
  both: Prediction;
  focus_alone: Prediction;
  store_alone: Prediction;
};

export type Footprint = {
  target: Target;
  adapter: boolean;
  total_bytes: number;
  stack_bytes: number;
};

export type Format =
  | 'array'
  | 'packed'
  | 'session'
  | 'polyglot'
  | 'pgn'
  | 'epd'
  | 'abk';

export type FormatInfo = {
  name: Format;
  label: string;
  ending: string;
  file_name: string;
  writable: boolean;
};

export type Found = Partial<EditShown> & {
  key: string | null;
  message: Message;
};

export type Gain = {
  centipawn_gain: number;
  centipawn_interval: [number, number];
};

export type Game = {
  tags: [string, string][];
  fen: string;
  moves: Node[];
  skipped?: Message[];
};

export type Gap = EditShown & {
  reach: number;
};

export type HeldOut = Estimate & {
  curve: Estimate[];
};

export type Hypothesis =
  | 'elo0'
  | 'elo1';

export type Ingest = {
  sources?: Source[];
  max_games?: number | null;
  max_ply?: number | null;
  min_games?: number | null;
  player?: PgnPlayer | null;
  bots?: boolean;
  memory?: number | null;
};

export type Ingested = {
  games: number;
  added: number;
  known: number;
  skipped: Partial<Record<Skip, number>>;
  first_skipped: Partial<Record<Skip, SkippedGame>>;
  openings: number;
  warnings: Message[];
};

export type Instruction = {
  fen: string;
  line: string;
  play: string[];
  uci: string;
  san: string;
  opening: Opening | null;
  reach: number;
  gain: number;
  games: number;
  pinned: boolean;
  vet: EngineCheck | null;
};

export type Keys = {
  table: Table | null;
  scheme: Scheme;
  rivals?: Scheme[];
};

export type KeysNote = {
  version: number;
  keys: Keys;
  roots: Roots;
  name?: BookName;
  platform: Platform;
};

export type KeysPlayer =
  | 'white'
  | 'black';

export type Kind =
  | 'invalid'
  | 'not_found'
  | 'limit'
  | 'conflict'
  | 'unauthenticated'
  | 'denied'
  | 'unavailable'
  | 'job'
  | 'io'
  | 'store'
  | 'faults'
  | 'cancelled';

export type Kit =
  | 'c'
  | 'arduino'
  | 'micropython'
  | 'rust';

export type Layout =
  | 'array'
  | 'packed';

export type LearningReport = {
  games: number;
  new_entries: number;
  elo: number;
};

export type Leaver =
  | 'player'
  | 'opponent';

export type Level = {
  level?: number | null;
};

export type Limit =
  | { entries: number }
  | { bytes: [Layout, number] };

export type Line = LineText;

export type LineText = {
  fen?: string;
  moves: string;
};

export type Location =
  | { file: string }
  | { url: string }
  | 'stdin';

export type Loss = EditShown & {
  loss_cp: number;
  best: string;
  mate: number | null;
};

export type Mark =
  | 'pin'
  | 'ban'
  | 'weight';

export type Match = {
  books: NamedBook[];
  conditions: Conditions;
  side?: Side | null;
  rounds?: number | null;
  precision?: number | null;
  sprt?: Sprt | null;
  quick?: Effort | null;
  owners?: number | null;
  pgn?: boolean;
};

export type MatchBook = {
  book: string;
  settings: Record<string, unknown>;
};

export type MatchReport = {
  device: string;
  opponent: string;
  side: Side;
  seed: number;
  quick: boolean;
  stopped_by: StoppedBy;
  failure?: Message;
  baseline: Results;
  baseline_owners?: OwnerScores;
  books: BookResult[];
  sprt: SprtResult | null;
};

export type Message =
  | string
  | { code: string; template: string; args: Record<string, Message>; };

export type Model = number[];

export type Month = string;

export type MoveAnswer = {
  uci: string;
  san: string;
  white: number;
  draws: number;
  black: number;
  score: number;
  averageRating: number | null;
  opening: Opening | null;
};

export type MoveEdit = {
  mark: Mark | null;
  checked?: boolean;
  loss_cp?: number;
};

export type MoveScore = {
  uci: string;
  san: string;
  games: number;
  average: number | null;
  score: number;
};

export type Named = Record<string, string[]>;

export type NamedBook = {
  name: string;
  book: DeviceBook;
};

export type NamedEngine = {
  name: string;
  effort?: Effort;
};

export type Node = {
  parent: number | null;
  uci: string;
  comment?: string;
};

export type Offer = {
  admin: boolean;
  workers: number;
  engine: string | null;
  devices: string[];
  games: number;
  formats: FormatInfo[];
  store: string | null;
};

export type Opening = {
  eco: string;
  name: string;
};

export type OpeningNames = {
  ban_openings?: string[];
  pin_openings?: string[];
};

export type OpeningResult = {
  line: string;
  name: string | null;
  side: Side;
  games: number;
  score: number;
};

export type Opponent =
  | 'club'
  | { network: string }
  | { engine: NamedEngine };

export type Optimised = {
  variety?: number | null;
  learn?: number | null;
  device?: NamedEngine | null;
  device_games?: DeviceGame[] | null;
  network?: string | null;
};

export type OptimiserForecast = {
  elo: number;
  different_games: number;
  variety_elo: number;
  conceded_cp: Centipawns;
  loss_error_cp: Centipawns;
};

export type Origin =
  | 'searched'
  | 'imported';

export type Outcome = Checked & {
  applied: boolean;
  added: Sample;
  removed: Sample;
  stranded: Sample;
  unreachable: Sample;
};

export type Outlook = OptimiserForecast & {
  device: string | null;
  device_moves: number;
  from_own_games: LearningReport | null;
  from_device_games: LearningReport | null;
  traps: ReportedTrap[];
};

export type Overview = Run & {
  about: Subject;
  note_count: number;
  last_note: Message | null;
};

export type OwnerScores = {
  score_when_fresh: number;
  score_when_repeating: number;
  gap_interval: [number, number];
};

export type OwnersResult = OwnerScores & {
  without_memory: OwnerScores;
  shortest_win: string | null;
  shortest_win_chance: number | null;
};

export type PackedMove = number;

export type Page = {
  revision: number;
  total: number;
  rows: EditListed[];
};

export type PgnPlayer = {
  name: string;
  side: Side;
};

export type Platform = {
  kit: Kit;
  target: Target | null;
  adapter: boolean;
};

export type Played = {
  san: string;
  games: number;
  loss_cp: number;
};

export type PolyglotKey = number;

export type Prediction = {
  bits_per_move: number;
  first_guess: number;
};

export type Preferences = {
  pins?: Line[];
  bans?: Line[];
};

export type Preset =
  | 'literal'
  | 'polyglot';

export type Prior =
  | 'even'
  | 'parent'
  | 'engine';

export type Probe = {
  revision: number;
  key: string;
  moves: ProbedMove[];
};

export type ProbedMove = MoveEdit & {
  uci: string;
  san: string;
  id: number | null;
  weight: number | null;
  answered: boolean;
  left_to_device: boolean;
};

export type ProgressStage = {
  number: number;
  name: Message;
  unit: string;
  done: number;
  total: number | null;
  seconds: number;
  eta_seconds: number | null;
};

export type Query = WrittenQuery;

export type QueueStatus = {
  depth: number;
  waiting: number;
  leased: number;
  error: Message | null;
};

export type RatingBand = number;

export type RebuildRecipe = {
  recipe: string;
};

export type Release = ReleaseId & Figures & {
  due: string;
  published: string;
  level: number;
  effort: Effort | null;
  nodes: number;
  games: number;
  entries: number;
  against: number | null;
  before: Figures | null;
  held_back: Message | null;
  changes: Partial<Record<ChangeKind, number>>;
  files: string[];
};

export type ReleaseId = {
  recipe: string;
  number: number;
};

export type ReleasesChange = {
  kind: ChangeKind;
  fen: string;
  line: string;
  before: string[];
  after: string[];
  reach: number;
  why: Message;
};

export type ReleasesListed = Release & {
  current: boolean;
  rolled_back: boolean;
  pinned: boolean;
};

export type ReleasesShown = ReleasesListed & {
  diff: ReleasesChange[];
};

export type Reported = {
  side: Side;
  format: Layout;
  entries: number;
  book_moves_per_game: number;
  outlook: EditForecast | null;
};

export type ReportedGap = {
  fen: string;
  line: string;
  reach: number;
};

export type ReportedTrap = {
  fen: string;
  uci: string;
  line: string;
  reach: number;
  loss_cp: Centipawns;
  refutation: string;
  found: number;
  eval: Eval;
  expected_cp: Centipawns;
};

export type Results = {
  games: number;
  score: number;
  wins: number | null;
  draws: number | null;
  losses: number | null;
  centipawns: number | null;
  different_games: number;
  best_openings: OpeningResult[];
  worst_openings: OpeningResult[];
};

export type Review = {
  book?: Book;
  keys?: Keys;
  repertoire?: string | null;
  games?: Source[];
  pgn?: string;
  player?: string;
  color?: Side | null;
  effort?: Effort | null;
};

export type ReviewReport = {
  player: string;
  engine: string;
  games: ReviewedGame[];
  lapses: Weakness[];
  gaps: Weakness[];
  skipped: Record<string, number>;
  warnings: Message[];
  pgn: string;
};

export type ReviewedGame = {
  number: number;
  white: string | null;
  black: string | null;
  date: string | null;
  site: string | null;
  result: string | null;
  color: Side;
  points: number | null;
  moves: Line;
  opening: Opening | null;
  left_at_ply: number | null;
  left_by: Leaver | null;
  fen: string | null;
  played: string | null;
  due: string | null;
  expected: string[];
  loss_cp: number | null;
};

export type Roots = Line[];

export type Run = {
  id: number;
  operation: string;
  state: State;
  submitted: string;
  finished: string | null;
  starts: number;
  stage: ProgressStage | null;
  notes: Message[];
  error: Error | null;
  uploads: string[];
};

export type Sample = {
  total: number;
  listed: EditShown[];
};

export type SaveBook = {
  book?: string;
  name?: string | null;
  overwrite?: boolean;
};

export type Scheduled = {
  recipe: string;
  schedule: string | null;
  time_zone: string;
  next: string | null;
  run: Run | null;
  error: Message | null;
};

export type Scheme = {
  first_color: KeysPlayer;
  first_square: FirstSquare;
  turn: KeysPlayer;
  castling: [number, number, number, number];
  en_passant: EnPassant;
  en_passant_index: number;
  castling_move: CastlingMove;
};

export type Score = Eval & {
  depth: number;
};

export type Seen = {
  book?: string;
  revision?: number | null;
};

export type SetAside = {
  job: string;
  task: Message;
  run: number;
  failures: Message[];
};

export type Settings = {
  smoothing?: number | null;
  toward?: Prior[];
  min_games?: number;
  max_positions?: number | null;
  relative?: boolean;
};

export type Side =
  | 'white'
  | 'black'
  | 'both';

export type Skip =
  | 'too_large'
  | 'too_deep'
  | 'variant'
  | 'fen_start'
  | 'truncated'
  | 'broken_tag'
  | 'unclosed_comment'
  | 'unbalanced_variation'
  | 'unreadable_move'
  | 'illegal_move'
  | 'ambiguous_move'
  | 'null_move'
  | 'no_moves'
  | 'no_result'
  | 'conflicting_result'
  | 'bot'
  | 'other_player';

export type SkippedGame = {
  source: string;
  game: number;
  line: number;
  text: string;
};

export type Smoothing = {
  k: number;
  toward: Prior;
};

export type Source = {
  name: string;
  location: Location;
};

export type Speed =
  | 'ultraBullet'
  | 'bullet'
  | 'blitz'
  | 'rapid'
  | 'classical'
  | 'correspondence';

export type Sprt = {
  elo0: number;
  elo1: number;
};

export type SprtResult = {
  test: Sprt;
  accepted: Hypothesis | null;
  llr: number;
  elo: number;
  elo_interval: [number, number];
};

export type Staged = {
  stages?: number[];
  multipv?: number;
};

export type State =
  | 'queued'
  | 'running'
  | 'done'
  | 'failed'
  | 'cancelled';

export type Status = {
  engine: string | null;
  workers: WorkerStatus[];
  queue: QueueStatus;
  jobs_per_second: number;
  totals: Totals;
  set_aside: SetAside[];
};

export type StoppedBy =
  | 'rounds'
  | 'precision'
  | 'sprt'
  | 'failure';

export type StoredKey =
  | { device: DeviceKey }
  | { polyglot: PolyglotKey };

export type StrategyName =
  | 'hybrid'
  | 'engine'
  | 'almanac'
  | 'staged';

export type Subject = {
  book: string | null;
  recipe: string | null;
  side: string | null;
  limit: unknown | null;
  device: string | null;
  names: string[];
};

export type Summary = {
  id: string;
  name: string;
  copy: number;
  has_file: boolean;
  source: string;
  format: Format;
  side: Side;
  revision: number;
  generation: number;
  file_error: Message | null;
  skipped: Message[];
  entries: number;
  lines: number;
  roots: number;
  pins: number;
  bans: number;
  weights: number;
  unchecked: number;
  undo: number;
  redo: number;
  unsaved: boolean;
  own_table: boolean;
  foreign_keys: boolean;
};

export type Table = number[];

export type Target =
  | 'cortex-m0'
  | 'cortex-m4'
  | 'avr';

export type Totals = {
  done: number;
  failed: number;
  lost: number;
  busy_seconds: number;
};

export type Trial = Smoothing & {
  explained: number;
};

export type UploadBook = {
  name?: string;
  content?: string | null;
  zobrist?: string | null;
  keys_like?: string | null;
  book_keys?: string | null;
  key_scheme?: Preset | null;
  known_key?: string[];
  report?: string | null;
};

export type UsedEdits = {
  book: string;
  pins: number;
  bans: number;
  weights: number;
};

export type Verified = {
  ok: boolean;
  entries: number;
  reachable: number;
  findings: Findings[];
};

export type Vetting = {
  effort?: Effort;
  threshold_cp?: number | null;
};

export type Weakness = {
  fen: string;
  line: string;
  play: string[];
  opening: Opening | null;
  color: Side;
  games: number;
  numbers: number[];
  score: number | null;
  due: string;
  played: Played[];
  cost_cp: number;
};

export type Window = {
  search?: string;
  offset?: number;
  limit?: number | null;
};

export type WorkerStatus = {
  name: string;
  slots: number;
  jobs: number;
  done: number;
  failed: number;
};

export type Worth = {
  built: Reported | null;
  is_edited: boolean;
  settings: unknown | null;
  named: Named;
  match: unknown | null;
  match_is_stale: boolean;
};

export type WrittenQuery = {
  line?: Line | null;
  fen?: string | null;
  moves?: string | null;
  filter?: Filter;
  limit?: number | null;
};

export type Wrote = {
  path: string;
  paths: string[];
  entries: number;
  loss: Message | null;
};
