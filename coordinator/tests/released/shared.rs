//! The public items of `tabiya_shared` 0.1.0, listed from rustdoc's JSON. This file never changes.

mod top_module {
    use {tabiya_shared::{shakmaty}};
}
mod almanac_module {
    use {tabiya_shared::almanac::{Advice, BackedUp, Estimate, Prepared, Prior, Runner, Scope, Smoothing, Study, Survey, Trial, Tuning}, shakmaty::Color, shakmaty::Move, std::fmt::Display, std::str::FromStr, tabiya_shared::almanac::solver::Local, tabiya_shared::games::Index, tabiya_shared::line::Line, tabiya_shared::preferences::Rules, crate::{Plain, Serde}};
    a_type!(Advice; struct { line: Line, play: Move, reach: f64, gain: f64, games: u64, pinned: bool }; impl [Plain + PartialEq]);
    a_type!(Estimate; struct { budget: usize, gain: f64, low: f64, high: f64 }; impl [Serde + Plain + Copy + Default + PartialEq]);
    a_type!(Prior; enum { Even, Parent, Engine }; impl [Serde + Plain + Copy + Eq + FromStr]);
    a_type!(Smoothing; struct { k: f64, toward: Prior }; impl [Serde + Plain + Copy + PartialEq + Display]; fn { candidates(Option<f64>, &[Prior]) -> Vec<Smoothing> });
    a_type!(BackedUp; struct { play: Move, games: u64, average: Option<f64>, score: f64 }; impl [Plain + PartialEq]);
    a_type!(Prepared; struct { unprepared: f64, unlimited: f64, moves: Vec<BackedUp>, curve: Vec<f64>, advice: Vec<Advice> }; impl [Plain + PartialEq]);
    a_type!(Study<'static, Local>; impl [Send + Sync]; fn { new(&Survey, Option<usize>, &[Smoothing], &[f64], bool, &Local) -> _, tuning(&This) -> &Tuning, prepare(&mut This, Option<f64>) -> _, held_out(&mut This) -> _ });
    a_type!(Scope; struct { roots: Vec<(Line, Color)>, min_games: u64, max_positions: usize, relative: bool, rules: Rules, guides: Vec<Line> }; impl [Plain]);
    a_type!(Survey; impl [Plain]; fn { new(&Index, Scope, &Local) -> _, positions(&This) -> _, is_truncated(&This) -> bool, games(&This) -> u64, pins(&This) -> usize });
    a_type!(Trial; struct { smoothing: Smoothing, explained: f64 }; impl [Serde + Plain + Copy + PartialEq]);
    a_type!(Tuning; open struct { smoothing: Smoothing, trials: Vec<Trial> }; impl [Plain + PartialEq]);
}
mod almanac_solver_module {
    use {tabiya_shared::almanac::solver::{Branch, Edge, Graph, Instruction, Local, Node, NodeId, Part, Plan, Solution, SolveError, Workers, evaluate, solve, solve_curve}, std::error::Error, std::fmt::Display, tabiya_shared::almanac::Runner, crate::{Plain, Serde}};
    a_type!(Edge; struct { to: Option<NodeId>, share: f64, end: f64, bonus: Option<f64> }; impl [Plain + Copy]; fn { chance(f64, Option<NodeId>, f64) -> Edge, choice(Option<NodeId>, f64, f64) -> Edge });
    a_type!(Graph; struct { nodes: Vec<Node>, roots: Vec<(NodeId, f64)> }; impl [Plain + Default]);
    a_type!(Instruction; struct { node: NodeId, edge: usize, reach: f64, gain: f64 }; impl [Plain + Copy + PartialEq]);
    a_type!(Node; struct { stop: f64, edges: Vec<Edge>, pin: Option<usize> }; impl [Plain + Default]; fn { new(f64, Vec<Edge>) -> Node });
    a_type!(Solution; struct { value: f64, instructions: Vec<Instruction>, reach: Vec<f64> }; impl [Plain + PartialEq]);
    a_type!(SolveError; enum { Pins { pins: usize, budget: usize }, Node(NodeId) }; impl [Plain + Eq + Error + Display]);
    a_type!(Branch; struct { size: u64, share: f64, scale: f64, advantage: f64 }; impl [Plain + Copy + PartialEq]);
    a_type!(Plan; struct { gains: Vec<f64>, ends: Vec<u32>, toggles: Vec<u32> }; impl [Plain + Default + PartialEq]);
    a_type!(Local; struct {}; impl [Send + Sync + Runner + Workers]);
    a_type!(Part; impl [Plain + PartialEq]; fn { new(Vec<Branch>, usize) -> Option<Part>, branches(&This) -> &[Branch], budget(&This) -> usize, solve(&This) -> Vec<Plan>, admits(&This, &[Plan]) -> bool });
    functions!(solve(&Graph, usize) -> Result<Solution, SolveError>, solve_curve(&Graph, usize, &Local) -> _, evaluate(&Graph, &[(NodeId, usize)]) -> Result<Solution, SolveError>);
}
mod analysis_module {
    use {tabiya_shared::analysis::{Analysis, Centipawns, Effort, Eval, Search, Variation}, shakmaty::Chess, std::hash::Hash, tabiya_shared::packed_move::PackedMove, crate::{Plain, Serde}};
    a_type!(Centipawns; struct { 0: i32 }; impl [Serde + Plain + Copy + Default + Ord + Hash]);
    a_type!(Eval; enum { Cp(Centipawns), Mate(i32) }; impl [Serde + Plain + Copy + Eq + Hash]; fn { centipawns(This) -> Centipawns });
    a_type!(Effort; enum { Nodes(u64), Depth(u32) }; impl [Serde + Plain + Copy + Eq + Hash]; fn { work(This) -> u64, doubled(This, u8) -> Effort });
    a_type!(Search; struct { position: Chess, effort: Effort, lines: u32, only: Vec<PackedMove> }; impl [Serde + Plain + Eq]);
    a_type!(Variation; struct { eval: Eval, moves: Vec<PackedMove> }; impl [Serde + Plain + Eq]);
    a_type!(Analysis; struct { depth: u32, nodes: u64, variations: Vec<Variation> }; impl [Serde + Plain + Eq]);
}
mod book_module {
    use {tabiya_shared::book::{Book, BookError, BookRow, Casualty, Cause, Change, Choice, Diff, Document, Entry, Finding, FindingKind, Format, Layout, Limit, LineRow, Lookup, MAX_ENTRIES, Reduced, Report, Session, StoredKey, UnknownLayout, Verdict, Written, label, read_positions, reduce}, serde::Serialize, shakmaty::Chess, shakmaty::Move, std::error::Error, std::fmt::Debug, std::fmt::Display, std::hash::Hash, std::path::Path, std::str::FromStr, tabiya_shared::keys::DeviceKey, tabiya_shared::keys::Evidence, tabiya_shared::keys::Keys, tabiya_shared::keys::PolyglotKey, tabiya_shared::line::Line, tabiya_shared::line::LineError, tabiya_shared::packed_move::PackedMove, crate::{Plain, Serde}};
    a_type!(Change; struct { fen: Option<String>, line: String, before: Vec<Choice>, after: Vec<Choice> }; impl [Serde + Plain + Eq]);
    a_type!(Choice; struct { uci: String, san: String, weight: u32 }; impl [Serde + Plain + Eq]);
    a_type!(Diff; struct { added: Vec<Change>, removed: Vec<Change>, changed: Vec<Change>, same: usize }; impl [Serde + Plain + Default + Eq]);
    a_type!(BookError; enum { UnknownFormat, Malformed(String), TooManyEntries, TooLargeToPack }; impl [Send + Sync + Debug + Error + Display]);
    a_type!(Document; open struct { format: Format, book: Book, session: Option<Session> }; impl [Plain + From<Session>]; fn { read(Format, &[u8], &Keys, &[Line]) -> Result<Document, BookError>, parse(Format, &[u8]) -> Result<Document, BookError>, write(&This, Format, &Keys) -> Result<Written, BookError>, verify(&This, &Keys) -> Verdict });
    a_type!(Format; enum { Array, Packed, Session, Polyglot, Pgn, Epd }; impl [Serde + Plain + Copy + Eq]; fn { of(&Path) -> Result<Format, BookError>, has_device_keys(This) -> bool });
    a_type!(Written; struct { bytes: Vec<u8>, entries: usize, unplaced: usize, collided: usize }; impl [Plain + Default]; fn { loss(&This) -> Option<String> });
    a_type!(Entry; struct { line: Option<Line>, code: PackedMove, weight: u32, key: Option<StoredKey> }; impl [Serde + Plain + Eq + Display]; fn { new(Line, Move, u32) -> Entry, ending(&Line, u32) -> Option<Entry>, position(&This) -> Option<Chess>, step(&This) -> Option<(Chess, Move)>, played(&This) -> Option<Line>, spellings(&This) -> (String, String), is_keyed_otherwise(&This, &Keys) -> bool, shown_key(&This, &Keys) -> Option<StoredKey> });
    a_type!(StoredKey; enum { Device(DeviceKey), Polyglot(PolyglotKey) }; impl [Serde + Plain + Copy + Ord + Hash + Display]);
    a_type!(Layout; enum { Array, Packed }; impl [Serde + Plain + Copy + Default + Eq + FromStr + Display]; fn { size(This, &Book, &Keys) -> usize, capacity(This, usize, bool) -> usize, likely_capacity(This, usize) -> usize });
    a_type!(UnknownLayout; struct {}; impl [Send + Sync + Debug + Error + Display]);
    a_type!(Lookup; impl [Send + Sync + Default]; fn { new(&Book, &Keys) -> Lookup, moves(&This, &Chess) -> Vec<(Move, u32)>, entries(&This, &Chess) -> Vec<usize> });
    a_type!(Casualty; struct { entry: String, cause: Cause, other_fen: Option<String> }; impl [Serde + Plain + Eq]);
    a_type!(Cause; enum { Collision, SharedKey, Stranded }; impl [Serde + Plain + Copy + Eq]);
    a_type!(Limit; enum { Entries(usize), Bytes(Layout, usize) }; impl [Serde + Plain + Copy + Eq]);
    a_type!(Reduced; struct { book: Book, report: Report }; impl [Serde + Plain]);
    a_type!(Report; struct { dropped: Vec<Casualty>, at_risk: Vec<Casualty>, transpositions: usize, trimmed: usize, undetermined: Vec<String>, uncertain: Vec<String> }; impl [Serde + Plain + Default + Eq]; fn { notes(&This) -> Vec<String> });
    a_type!(BookRow; struct { 0: DeviceKey, 1: String, 2: String, 3: PackedMove }; impl [Serde + Plain + Eq]);
    a_type!(LineRow; struct { 0: String, 1: Vec<String>, 2: DeviceKey }; impl [Serde + Plain + Eq]; fn { new(&Line, DeviceKey) -> LineRow, line(&This) -> Result<Line, LineError> });
    a_type!(Session; open struct { book: Vec<BookRow>, lines: Vec<LineRow>, weights: Vec<(DeviceKey, PackedMove, u16)>, roots: Vec<Line> }; impl [Serde + Plain + PartialEq + Default]; fn { read(&[u8]) -> Result<Session, BookError>, write(&This) -> String, add(&mut This, &Entry, &Keys) -> bool, to_book(&This) -> Book, evidence(&This) -> Evidence });
    a_type!(Finding; struct { kind: FindingKind, entry: Option<usize>, line: Option<usize>, message: String }; impl [Plain + Serialize]);
    a_type!(FindingKind; enum { Empty, Unsorted, WrongSize, Duplicate, Collision, IllegalMove, WrongKey, WrongSpelling, Unreachable, OrphanLine, IllegalLine, SharedKey, NeverPlayed, Alternatives }; impl [Plain + Copy + Ord + Serialize]);
    a_type!(Verdict; struct { reachable: usize, faults: Vec<Finding>, warnings: Vec<Finding> }; impl [Plain + Default + Serialize]);
    a_type!(Book; struct { entries: Vec<Entry>, roots: Vec<Line> }; impl [Serde + Plain + Default + Eq]; fn { diff(&This, &Book, &Keys) -> Diff, write(&This, Format, &Keys) -> Result<Written, BookError>, to_session(&This, &Keys) -> Session, recover(&mut This, &Keys), with_transpositions(This, &Keys) -> Book, uncertain(&This, &Keys) -> Vec<String>, by_position(&This) -> Book });
    functions!(label(&Line) -> String, read_positions(&[u8]) -> Result<Vec<Line>, BookError>, reduce(Book, &Keys, &[Chess], Limit) -> Reduced);
    constants!(MAX_ENTRIES: usize);
}
mod games_module {
    use {tabiya_shared::games::{Counts, Digest, Digests, FOLDS, Facts, Filter, FilterError, Folded, GameCounts, GameId, Index, IndexError, Month, MoveCounts, RatingBand, SourceId, Speed, Tally, count}, shakmaty::Chess, shakmaty::Color, shakmaty::Move, std::error::Error, std::fmt::Debug, std::fmt::Display, std::hash::Hash, std::iter::Sum, std::ops::AddAssign, std::str::FromStr, tabiya_shared::packed_move::PackedMove, crate::{Plain, Serde}};
    a_type!(Counts; struct { games: Folded, moves: Vec<MoveCounts> }; impl [Plain + Default + Eq]);
    a_type!(Folded; struct { 0: [Tally; 5] }; impl [Plain + Copy + Default + Eq + AddAssign<&'static Folded>]; fn { total(&This) -> Tally });
    a_type!(MoveCounts; struct { play: Move, games: Folded }; impl [Plain + Eq]);
    a_type!(Tally; struct { white: u64, draws: u64, black: u64, rated: u64, rating_sum: u64, expected_milli: u64 }; impl [Plain + Copy + Default + Eq + AddAssign + Sum]; fn { games(&This) -> u64, points(&This, Color) -> f64, expected_points(&This, Color) -> f64, score(&This, Color) -> Option<f64>, average_rating(&This) -> Option<u64> });
    a_type!(Digest<'static>; struct { id: GameId, source: SourceId, counted: bool, facts: Facts, packed: &[u8] }; impl [Plain + Copy + Ord]; fn { content(&This) -> (&[u8], Facts), moves(&This) -> _, is_legal(&This) -> bool });
    a_type!(Digests; impl [Plain + Eq]; const { MAX_PLIES: usize }; fn { new(usize) -> Digests, from_bytes(usize, Vec<u8>) -> Option<Digests>, into_bytes(This) -> Vec<u8>, plies(&This) -> usize, row_bytes(&This) -> usize, len(&This) -> usize, is_empty(&This) -> bool, reserve(&mut This, usize), get(&This, usize) -> Digest<'static>, iter(&This) -> _, add(&mut This, Digest<'static>), push(&mut This, GameId, Facts, &[PackedMove]), append(&mut This, Digests) });
    a_type!(GameId; struct { 0: u64 }; impl [Plain + Copy + Ord + Hash]; fn { allows_copies(This) -> bool, copy(This, u32) -> GameId, mixed(This, u64) -> u64 });
    a_type!(SourceId; struct { 0: u32 }; impl [Serde + Plain + Copy + Default + Ord + Hash]);
    a_type!(Facts; impl [Plain + Copy + Ord]; const { MAX_RATING: u32 }; fn { new(Option<Color>, [Option<u32>; 2], Option<Speed>, Option<Month>) -> Facts });
    a_type!(Filter; struct { ratings: Vec<RatingBand>, speeds: Vec<Speed>, since: Option<Month>, until: Option<Month> }; impl [Serde + Plain + Default + Eq]; fn { check(&This) -> Result<(), FilterError> });
    a_type!(FilterError; enum { Rating, Speed, Month, Backwards }; impl [Send + Sync + Debug + Eq + Error + Display]);
    a_type!(Month; impl [Serde + Plain + Copy + Ord + Hash + FromStr + Display + TryFrom<String>]; fn { new(u32, u32) -> Option<Month> });
    a_type!(RatingBand; impl [Serde + Plain + Copy + Ord + Hash + TryFrom<u32> + FromStr]; fn { of(u32) -> RatingBand });
    a_type!(Speed; enum { UltraBullet, Bullet, Blitz, Rapid, Classical, Correspondence }; impl [Serde + Plain + Copy + Ord + Hash + FromStr]; fn { of(u32, u32) -> Speed });
    a_type!(Index<Vec<u8>>; impl [Send + Sync + GameCounts]; const { MAX_GAMES: usize }; fn { build(&Digests) -> Index, from_pgn(&[u8]) -> Index, open(Vec<u8>) -> Result<Index<Vec<u8>>, IndexError>, verify(&This) -> Result<(), IndexError>, into_bytes(This) -> Vec<u8>, as_bytes(&This) -> &[u8], plies(&This) -> usize, rows(&This) -> usize, counted(&This) -> usize, ids(&This) -> _, digests(&This) -> _, find(&This, &[GameId], fn(Digest<'static>)) });
    a_type!(IndexError; enum { Newer(u32), Damaged(&str) }; impl [Send + Sync + Debug + Eq + Error + Display]);
    functions!(count(std::vec::IntoIter<&Index<Vec<u8>>>, &Chess, &Filter) -> Counts);
    constants!(FOLDS: usize);
}
mod games_openings_module {
    use {tabiya_shared::games::openings::{Opening, OpeningsError, is_table, read}, std::error::Error, std::fmt::Debug, std::fmt::Display, tabiya_shared::line::Line, crate::{Plain, Serde}};
    a_type!(Opening; struct { eco: String, name: String }; impl [Serde + Plain + Eq]);
    a_type!(OpeningsError; impl [Send + Sync + Debug + Eq + Error + Display]);
    functions!(is_table(&[u8]) -> bool, read(&[u8]) -> Result<Vec<(Line, Opening)>, OpeningsError>);
}
mod keys_module {
    use {tabiya_shared::keys::{CastlingMove, DeviceKey, EnPassant, Evidence, FirstSquare, Keys, NoScheme, Player, PolyglotKey, Scheme, SchemeError, Table, TableError}, shakmaty::Chess, shakmaty::Move, std::error::Error, std::fmt::Debug, std::fmt::Display, std::hash::Hash, std::str::FromStr, tabiya_shared::packed_move::PackedMove, crate::{Plain, Serde}};
    a_type!(Evidence; struct { keys: Vec<(Chess, DeviceKey)>, castlings: Vec<(Move, PackedMove)> }; impl [Plain + Default]; fn { infer(&This, Option<Table>, fn(Scheme) -> Scheme) -> Result<Keys, NoScheme> });
    a_type!(NoScheme; enum { NoEvidence, Unrelated, Contradicted { closest: Scheme, right: usize, total: usize } }; impl [Send + Sync + Debug + Error + Display]);
    a_type!(CastlingMove; enum { Rook, King }; impl [Serde + Plain + Copy + Eq + Display + FromStr]; const { ALL: &[CastlingMove] });
    a_type!(EnPassant; enum { Never, Always, Adjacent, Legal }; impl [Serde + Plain + Copy + Eq + Display + FromStr]; const { ALL: &[EnPassant] });
    a_type!(FirstSquare; enum { A1, A8 }; impl [Serde + Plain + Copy + Eq + Display + FromStr]; const { ALL: &[FirstSquare] });
    a_type!(Player; enum { White, Black }; impl [Serde + Plain + Copy + Eq + Display + FromStr]; const { ALL: &[Player] });
    a_type!(Scheme; struct { first_color: Player, first_square: FirstSquare, turn: Player, castling: [u16; 4], en_passant: EnPassant, en_passant_index: u16, castling_move: CastlingMove }; impl [Serde + Plain + Copy + Eq + Default + Display]; const { POLYGLOT: Scheme }; fn { check(&This) -> Result<(), SchemeError> });
    a_type!(SchemeError; impl [Send + Sync + Debug + Error + Display]);
    a_type!(Table; impl [Serde + Plain + Eq + TryFrom<Vec<u32>>]; const { LEN: usize }; fn { polyglot() -> &Table, parse(&str) -> Result<Table, TableError>, polyglot_header() -> String, values(&This) -> &[u32] });
    a_type!(TableError; impl [Send + Sync + Debug + Error + Display]);
    a_type!(DeviceKey; struct { 0: u32 }; impl [Serde + Plain + Copy + Ord + Hash + Display]);
    a_type!(PolyglotKey; struct { 0: u64 }; impl [Serde + Plain + Copy + Ord + Hash + Display]; fn { of(&Chess) -> PolyglotKey });
    a_type!(Keys; struct { table: Option<Table>, scheme: Scheme, rivals: Vec<Scheme> }; impl [Serde + Plain + Default + Eq]; fn { table(&This) -> &Table, key(&This, &Chess) -> DeviceKey, code(&This, Move) -> PackedMove, is_certain(&This, &Chess, Option<Move>) -> bool, undetermined(&This) -> Vec<String> });
}
mod line_module {
    use {tabiya_shared::line::{Line, LineError}, shakmaty::Chess, shakmaty::Move, std::error::Error, std::fmt::Debug, std::fmt::Display, std::str::FromStr, tabiya_shared::notation::MoveError, tabiya_shared::position::FenError, crate::{Plain, Serde}};
    a_type!(Line; struct { start: Chess, moves: Vec<Move> }; impl [Serde + Plain + Default + Eq + FromStr + Display]; fn { at(Chess) -> Line, parse(Option<&str>, &str) -> Result<Line, LineError>, then(&This, Move) -> Line, steps(&This) -> _, end(&This) -> Chess, uci(&This) -> Vec<String> });
    a_type!(LineError; enum { Fen(FenError), Move { number: usize, text: String, cause: MoveError } }; impl [Send + Sync + Debug + Error + Display + From<FenError>]);
}
mod notation_module {
    use {tabiya_shared::notation::{MoveError, parse_move, san, uci}, shakmaty::Chess, shakmaty::Move, std::error::Error, std::fmt::Display, crate::{Plain, Serde}};
    a_type!(MoveError; enum { Unreadable, Illegal, Ambiguous, Null }; impl [Plain + Copy + Eq + Error + Display]);
    functions!(parse_move(&Chess, Vec<u8>) -> Result<Move, MoveError>, san(&Chess, Move) -> String, uci(Move) -> String);
}
mod optimiser_module {
    use {tabiya_shared::optimiser::{BONUS, Cause, Choice, Engine, Exit, Fit, Fixed, Gap, Habit, Habits, Model, ModelError, Optimiser, People, Played, Replies, Settings, TOP_LEVEL, Walk, fit}, crate::Program, shakmaty::Chess, shakmaty::Color, shakmaty::Move, std::error::Error, std::fmt::Debug, std::fmt::Display, tabiya_shared::analysis::Centipawns, tabiya_shared::analysis::Effort, tabiya_shared::book::Lookup, tabiya_shared::games::GameCounts, tabiya_shared::line::Line, tabiya_shared::preferences::Rules, tabiya_shared::side::Side, crate::{Plain, Serde}};
    a_type!(Fit; struct { model: Model, positions: usize, first_guess: f64, bits_per_move: f64, bits_at_random: f64 }; impl [Serde + Plain]);
    a_type!(Model; impl [Serde + Plain + PartialEq + Default + TryFrom<Vec<u8>>]; fn { predict(&This, &Chess) -> Vec<(Move, f64)> });
    a_type!(ModelError; struct {}; impl [Send + Sync + Debug + Error + Display]);
    a_type!(Habit; struct { play: Move, share: f64, counted: f64, lead: f64 }; impl [Plain + Copy]);
    a_type!(Habits; struct { games: u64, moves: Vec<Habit> }; impl [Plain]);
    a_type!(People<'static>; struct { model: &Model, games: Option<&dyn GameCounts> }; impl [Send + Sync + Clone + Copy]; fn { habits(&This, &Chess) -> Habits, replies(&This, &Chess) -> Vec<(Move, f64)> });
    a_type!(Cause; enum { Miss, NoReplies, Repetition, End }; impl [Plain + Copy + Eq]);
    a_type!(Exit; open struct { cause: Cause, color: Color, reach: f64, book_moves: usize }; impl [Plain + Copy]);
    a_type!(Gap; struct { line: Line, reach: f64 }; impl [Serde + Plain + PartialEq]);
    a_type!(Played; struct { line: Line, play: Move, reach: f64 }; impl [Plain]);
    a_type!(Walk; open struct { exits: Vec<Exit> }; impl [Send + Sync + Default]; fn { new(&[Line], Side, &Lookup, Replies<'static>, u32) -> Walk, positions(&This, &Exit) -> _, book_moves(&This) -> f64, played(&This) -> Vec<Played>, gaps(&This, usize) -> Vec<Gap> });
    a_type!(Settings; struct { side: Side, roots: Vec<Chess>, effort: Effort, threshold: Centipawns, bonus: f64, variety: f64 }; impl [Plain]);
    a_type!(Choice; struct { position: Chess, play: Move, weight: u32 }; impl [Plain]);
    a_type!(Optimiser<'static>; fn { new(Settings, usize, People<'static>, Fixed<'static>, &Rules) -> Optimiser<'static>, choose(&mut This, usize, &mut Program) -> _, assess(&mut This, &[(Chess, Move)], &mut Program) -> _ });
    functions!(fit(&dyn GameCounts) -> Option<Fit>);
    constants!(TOP_LEVEL: u8, BONUS: f64);
}
mod packed_move_module {
    use {tabiya_shared::packed_move::{PackedMove}, shakmaty::Chess, shakmaty::Move, shakmaty::Role, shakmaty::Square, shakmaty::uci::UciMove, std::hash::Hash, crate::{Plain, Serde}};
    a_type!(PackedMove; struct { 0: u16 }; impl [Serde + Plain + Copy + Default + Ord + Hash + From<Move>]; const { NONE: PackedMove }; fn { new(Square, Square, Option<Role>) -> PackedMove, origin(This) -> Square, target(This) -> Square, promotion(This) -> Option<Role>, to_move(This, &Chess) -> Option<Move>, to_uci(This) -> UciMove });
}
mod pgn_module {
    use {tabiya_shared::pgn::{Ending, GameStream, MAX_GAME_BYTES, MAX_NESTING, Node, NodeId, Parsed, PgnError, Place, Player, Selection, Skip, Slice, SliceReader, Tree}, shakmaty::Chess, shakmaty::Move, std::collections::BTreeMap, std::error::Error, std::fmt::Debug, std::fmt::Display, std::hash::Hash, std::ops::Index, std::ops::IndexMut, tabiya_shared::games::Digests, tabiya_shared::line::Line, tabiya_shared::notation::MoveError, tabiya_shared::side::Side, crate::{Plain, Serde}};
    a_type!(Player; struct { name: String, side: Side }; impl [Serde + Plain + Eq]);
    a_type!(Selection; struct { plies: usize, player: Option<Player>, bots: bool }; impl [Serde + Plain + Eq + Default]);
    a_type!(Parsed; struct { digests: Digests, skips: Vec<Option<Skip>>, first: BTreeMap<Skip, Place>, lines: u64 }; impl [Plain + Eq]; fn { new(usize) -> Parsed, append(&mut This, Parsed) });
    a_type!(Place; struct { line: u64, text: String }; impl [Plain + Eq]);
    a_type!(Skip; open enum { TooLarge, TooDeep, Variant, FenStart, Truncated, BrokenTag, UnclosedComment, UnbalancedVariation, UnreadableMove, IllegalMove, AmbiguousMove, NullMove, NoMoves, NoResult, ConflictingResult, Bot, OtherPlayer }; impl [Serde + Plain + From<MoveError> + Copy + Ord + Display]; const { ALL: &[Skip] });
    a_type!(Ending; enum { NextGame, EndOfInput }; impl [Plain + Copy + Eq]);
    a_type!(GameStream; impl [Send + Sync]; fn { new(Selection) -> GameStream, push(&mut This, &[u8]), end(&mut This, Ending), splice(&mut This, Slice), take(&mut This) -> Parsed });
    a_type!(Slice; struct { head: Vec<u8>, body: Option<Parsed>, tail: Vec<u8>, discarding: bool }; impl [Plain + Default + Eq]);
    a_type!(SliceReader; impl [Send + Sync]; fn { new(Selection) -> SliceReader, push(&mut This, &[u8]), finish(This) -> Slice });
    a_type!(Node; open struct { comment: String }; impl [Plain + Default]; fn { children(&This) -> &[(Move, NodeId)] });
    a_type!(NodeId; impl [Plain + Copy + Eq + Hash]);
    a_type!(Tree; open struct { tags: Vec<(String, String)> }; impl [Plain + Index<NodeId> + IndexMut<NodeId> + Display]; const { ROOT: NodeId }; fn { new(Chess) -> Tree, from_lines(std::vec::IntoIter<&Line>) -> Vec<Tree>, start(&This) -> &Chess, add(&mut This, NodeId, Move) -> NodeId, add_line(&mut This, &[Move]) -> NodeId, line_to(&This, NodeId) -> Line, nodes(&This) -> _, lines(&This) -> _, read(&[u8]) -> Result<Vec<Tree>, PgnError> });
    a_type!(PgnError; struct { line: u64, cause: String }; impl [Send + Sync + Debug + Eq + Error + Display]);
    constants!(MAX_GAME_BYTES: usize, MAX_NESTING: usize);
}
mod position_module {
    use {tabiya_shared::position::{FenError, PositionId, epd, fen, parse_fen, ply}, shakmaty::Chess, std::error::Error, std::fmt::Debug, std::fmt::Display, std::hash::Hash, crate::{Plain, Serde}};
    a_type!(PositionId; struct { 0: u64 }; impl [Serde + Plain + Copy + Ord + Hash + Display]; fn { of(&Chess) -> PositionId });
    a_type!(FenError; impl [Send + Sync + Debug + Error + Display]);
    functions!(parse_fen(&str) -> Result<Chess, FenError>, fen(&Chess) -> String, epd(&Chess) -> String, ply(&Chess) -> u32);
}
mod position_as_fen_module {
    use {tabiya_shared::position::as_fen::{deserialize, serialize}};
}
mod preferences_module {
    use {tabiya_shared::preferences::{PreferenceError, Preferences, Rules}, shakmaty::Chess, shakmaty::Move, std::error::Error, std::fmt::Debug, std::fmt::Display, tabiya_shared::line::Line, tabiya_shared::packed_move::PackedMove, tabiya_shared::position::PositionId, crate::{Plain, Serde}};
    a_type!(Preferences; struct { pins: Vec<Line>, bans: Vec<Line> }; impl [Serde + Plain + Default + Eq]; fn { rules(&This) -> Result<Rules, PreferenceError> });
    a_type!(PreferenceError; enum { Empty, Contradiction(String) }; impl [Send + Sync + Debug + Error + Display]);
    a_type!(Rules; impl [Plain + Default]; fn { allowed(&This, &Chess) -> Option<Vec<PackedMove>>, pinned(&This, PositionId) -> &[Move], is_banned(&This, PositionId, Move) -> bool });
}
mod side_module {
    use {tabiya_shared::side::{Side, UnknownSide}, shakmaty::Color, std::error::Error, std::fmt::Debug, std::fmt::Display, std::hash::Hash, std::str::FromStr, crate::{Plain, Serde}};
    a_type!(Side; enum { White, Black, Both }; impl [Serde + Plain + Copy + Default + Eq + Hash + From<Color> + FromStr + Display]; fn { colors(This) -> &[Color] });
    a_type!(UnknownSide; struct {}; impl [Send + Sync + Debug + Error + Display]);
}
mod text_module {
    use {tabiya_shared::text::{decode, excerpt}, std::borrow::Cow, crate::{Plain, Serde}};
    functions!(decode(&[u8]) -> Cow<'static, str>, excerpt(&[u8]) -> String);
}
