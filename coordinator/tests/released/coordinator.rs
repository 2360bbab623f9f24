//! The public items of `tabiya` 0.1.0, listed from rustdoc's JSON. This file never changes.

use tabiya as _;
mod almanac_module {
    use {tabiya::almanac::{Almanac, BookRequest, HeldOut, Instruction, MAX_BUDGET, MoveScore, Report, Settings, VETTING_NODES, Verdict, Vetting, book}, clap::Args, tabiya::context::Context, tabiya::operation::Operation, tabiya::source::Source, tabiya_shared::almanac::Advice, tabiya_shared::almanac::Estimate, tabiya_shared::almanac::Prior, tabiya_shared::almanac::Smoothing, tabiya_shared::almanac::Trial, tabiya_shared::analysis::Effort, tabiya_shared::analysis::Eval, tabiya_shared::games::Filter, tabiya_shared::games::Index, tabiya_shared::games::openings::Opening, tabiya_shared::line::Line, tabiya_shared::preferences::Preferences, tabiya_shared::side::Side, crate::{Plain, Serde}};
    a_type!(BookRequest<'static>; struct { side: Side, roots: &[Line], budget: usize, bonus: f64, preferences: &Preferences, settings: Settings }; impl [Plain]);
    a_type!(HeldOut; struct { whole: Estimate, curve: Vec<Estimate> }; impl [Serde + Plain]);
    a_type!(Instruction; struct { fen: String, line: String, play: Vec<String>, uci: String, san: String, opening: Option<Opening>, reach: f64, gain: f64, games: u64, pinned: bool, vet: Option<Verdict> }; impl [Serde + Plain]);
    a_type!(MoveScore; struct { uci: String, san: String, games: u64, average: Option<f64>, score: f64 }; impl [Serde + Plain]);
    a_type!(Report; struct { side: Side, fen: String, line: String, games: u64, positions: usize, truncated: bool, relative: bool, smoothing: Smoothing, trials: Vec<Trial>, budget: Option<usize>, score: f64, unprepared: f64, gain: f64, held_out: Option<HeldOut>, curve: Vec<f64>, instructions: Vec<Instruction>, moves: Vec<MoveScore>, pgn: String }; impl [Serde + Plain]; fn { csv(&This) -> tabiya::error::Result<Vec<u8>>, summary(&This) -> Vec<String>, title(&This) -> String, svg(&This) -> String });
    a_type!(Verdict; struct { engine: String, eval: Eval, loss_cp: u32, best: String, trap: bool, refutation: String, found: Option<f64> }; impl [Serde + Plain]);
    a_type!(Settings; struct { smoothing: Option<f64>, toward: Vec<Prior>, min_games: u64, max_positions: Option<usize>, relative: bool }; impl [Serde + Plain + PartialEq + Args + Default]; fn { check(&This) -> tabiya::error::Result<()> });
    a_type!(Almanac; struct { side: Option<Side>, line: Line, budget: Option<usize>, sources: Vec<Source>, filter: Filter, settings: Settings, preferences: Preferences, no_held_out: bool, vet: Option<Vetting> }; impl [Serde + Plain + Default + Operation]);
    a_type!(Vetting; struct { effort: Effort, threshold_cp: Option<u32> }; impl [Serde + Plain + Copy + Default]);
    functions!(book(&Context, &Index, u64, &BookRequest<'static>) -> tabiya::error::Result<Vec<Advice>>);
    constants!(MAX_BUDGET: usize, VETTING_NODES: u64);
}
mod analyses_module {
    use {tabiya::analyses::{Analyse, Analysed, MAX_DEPTH, MAX_NODES, Stored, all_stored, analyse, best_stored, check_effort}, shakmaty::Chess, tabiya::context::Context, tabiya::operation::Operation, tabiya::store::Store, tabiya_shared::analysis::Analysis, tabiya_shared::analysis::Effort, tabiya_shared::analysis::Search, tabiya_shared::packed_move::PackedMove, crate::{Plain, Serde}};
    a_type!(Analyse; struct { searches: Vec<Search> }; impl [Serde + Plain + Operation]);
    a_type!(Analysed; struct { analyses: Vec<Analysis>, nodes: u64, engine: String }; impl [Serde + Plain]);
    a_type!(Stored; struct { engine: String, effort: Effort, only: Vec<PackedMove>, analysis: Analysis }; impl [Serde + Plain + Eq]);
    functions!(analyse(&Context, &[Search]) -> tabiya::error::Result<Analysed>, check_effort(Effort) -> tabiya::error::Result<()>, all_stored(&Store, &Chess) -> tabiya::error::Result<Vec<Stored>>, best_stored(&Store, &Chess) -> tabiya::error::Result<Option<Stored>>);
    constants!(MAX_NODES: u64, MAX_DEPTH: u32);
}
mod books_module {
    use {tabiya::books::{Files, KeyArgs, Opened, load, read_roots, render, write_file, write_files}, clap::Args, std::path::Path, std::path::PathBuf, tabiya_shared::book::Book, tabiya_shared::book::Document, tabiya_shared::book::Layout, tabiya_shared::keys::Keys, tabiya_shared::line::Line, crate::{Plain, Serde}};
    a_type!(KeyArgs; open struct { zobrist: Option<PathBuf>, keys_like: Option<PathBuf> }; impl [Plain + Default + Args]; fn { keys(&This) -> tabiya::error::Result<Keys>, keys_of(&This, &Path) -> tabiya::error::Result<Keys>, keys_between(&This, &Path, &Path) -> tabiya::error::Result<Keys>, open(&This, &Path) -> tabiya::error::Result<Opened> });
    a_type!(Opened; struct { document: Document, keys: Keys }; impl [Plain]; fn { read(&Path, Keys, &[Line]) -> tabiya::error::Result<Opened> });
    a_type!(Files; impl [Serde + Plain + Default + Eq]; fn { insert(&mut This, &str, Vec<u8>), get(&This, &str) -> Option<&[u8]>, iter(&This) -> _ });
    functions!(load(&Path, &Keys) -> tabiya::error::Result<Book>, read_roots(&Path) -> tabiya::error::Result<Vec<Line>>, render(&Book, &Keys, Layout) -> tabiya::error::Result<Files>, write_file(&Path, &[u8]) -> tabiya::error::Result<()>, write_files(&Path, &Files) -> tabiya::error::Result<()>);
}
mod build_module {
    use {tabiya::build::{BookMove, Build, BuildArgs, Built, EffortArgs, FitModel, Report, Stage, Strategy, gaps}, clap::Args, clap::ValueEnum, std::fmt::Display, std::path::PathBuf, tabiya::almanac::Settings, tabiya::books::Files, tabiya::books::KeyArgs, tabiya::cli::args::FilterArgs, tabiya::cli::args::PreferenceArgs, tabiya::evaluate::WayOut, tabiya::operation::Operation, tabiya::source::Source, tabiya::store::Store, tabiya_shared::analysis::Centipawns, tabiya_shared::analysis::Effort, tabiya_shared::analysis::Eval, tabiya_shared::book::Book, tabiya_shared::book::Layout, tabiya_shared::book::Limit, tabiya_shared::games::Filter, tabiya_shared::keys::Keys, tabiya_shared::line::Line, tabiya_shared::optimiser::Gap, tabiya_shared::optimiser::Model, tabiya_shared::preferences::Preferences, tabiya_shared::side::Side, crate::{Plain, Serde}};
    a_type!(BuildArgs; struct { games: Vec<String>, strategy: Option<Strategy>, side: Side, budget: Option<usize>, flash: Option<usize>, format: Layout, effort: EffortArgs, threshold_cp: u16, bonus: f64, variety: Option<f64>, roots: Option<PathBuf>, keep: Option<PathBuf>, preferences: PreferenceArgs, ignore_edits: bool, model: Option<PathBuf>, stages: Vec<usize>, multipv: u32, keys: KeyArgs, filter: FilterArgs, almanac: Settings }; impl [Plain + Args]; fn { operation(&This) -> tabiya::error::Result<Build> });
    a_type!(EffortArgs; struct { nodes: Option<u64>, depth: Option<u32> }; impl [Plain + Default + Args]; fn { effort(&This) -> Option<Effort> });
    a_type!(FitModel; struct { games: Vec<Source>, filter: Filter }; impl [Serde + Plain + Default + Operation]);
    a_type!(BookMove; struct { fen: String, line: String, opening: Option<String>, uci: String, san: String, weight: u32, reach: f64, eval: Option<Eval>, loss_cp: Option<Centipawns> }; impl [Serde + Plain + PartialEq]);
    a_type!(Report; struct { version: u32, strategy: Strategy, side: Side, games: u64, engine: Option<String>, entries: usize, format: Layout, bytes: usize, nodes: u64, seconds: f64, book_moves_per_game: f64, games_by_book_moves: Vec<f64>, stages: Vec<Stage>, warnings: Vec<String>, reducer: tabiya_shared::book::Report, gaps: Vec<WayOut>, moves: Vec<BookMove> }; impl [Serde + Plain + Default + Display]);
    a_type!(Stage; struct { ply: u32, positions: usize }; impl [Serde + Plain + Eq]);
    a_type!(Strategy; enum { Hybrid, Engine, Almanac, Staged }; impl [Serde + Plain + Copy + Default + Eq + ValueEnum + Display]);
    a_type!(Build; struct { games: Vec<Source>, filter: Filter, strategy: Option<Strategy>, side: Side, limit: Limit, format: Layout, effort: Option<Effort>, threshold: Centipawns, bonus: f64, variety: f64, roots: Vec<Line>, keep: Book, preferences: Preferences, ignore_edits: bool, model: Option<Model>, stages: Vec<usize>, multipv: u32, almanac: Settings, keys: Keys }; impl [Serde + Plain + Default + Operation]; fn { deepened(&This, u8) -> Build });
    a_type!(Built; struct { book: Book, files: Files, report: Report }; impl [Serde + Plain]);
    functions!(gaps(&Store, &Book, &Keys, Side, usize) -> Vec<Gap>);
}
mod cli_module {
    use {tabiya::cli::{Cli, Global, main, print, table}, clap::Args, clap::Parser, std::path::PathBuf, std::process::ExitCode, tabiya::session::Target, crate::{Plain, Serde}};
    a_type!(Cli; impl [Send + Sync + Parser + Args]);
    a_type!(Global; struct { target: Target, config: Option<PathBuf>, json: bool }; impl [Plain + Args]; fn { print(&This, &String, fn(&String) -> String) -> tabiya::error::Result<()> });
    functions!(main() -> ExitCode, print(String) -> tabiya::error::Result<()>, table([&str; 2], std::vec::IntoIter<[String; 2]>) -> String);
}
mod cli_args_module {
    use {tabiya::cli::args::{FilterArgs, PositionArgs, PreferenceArgs}, clap::Args, tabiya_shared::games::Filter, tabiya_shared::games::Month, tabiya_shared::games::RatingBand, tabiya_shared::games::Speed, tabiya_shared::line::Line, tabiya_shared::preferences::Preferences, crate::{Plain, Serde}};
    a_type!(PositionArgs; struct { fen: Option<String>, moves: Option<String> }; impl [Plain + Default + Args]; fn { line(&This) -> tabiya::error::Result<Line> });
    a_type!(FilterArgs; struct { ratings: Vec<RatingBand>, speeds: Vec<Speed>, since: Option<Month>, until: Option<Month> }; impl [Plain + Default + Args]; fn { filter(&This) -> tabiya::error::Result<Filter> });
    a_type!(PreferenceArgs; struct { pin: Vec<String>, ban: Vec<String> }; impl [Plain + Default + Args]; fn { preferences(&This) -> tabiya::error::Result<Preferences> });
}
mod context_module {
    use {tabiya::context::{Context}, tabiya::jobs::Jobs, tabiya::jobs::WorkerArgs, tabiya::progress::Progress, tabiya::store::Store, crate::{Plain, Serde}};
    a_type!(Context; struct { store: Store, jobs: Jobs, progress: Progress }; impl [Send + Sync + Clone]; fn { embedded(Store, &WorkerArgs, Progress) -> tabiya::error::Result<Context> });
}
mod error_module {
    use {tabiya::error::{Error, Kind, Result}, std::fmt::Display, std::path::Path, tabiya_shared::almanac::solver::SolveError, tabiya_shared::book::BookError, tonic::Status, crate::{Plain, Serde}};
    a_type!(Kind; enum { Invalid, NotFound, Limit, Conflict, Unauthenticated, Denied, Unavailable, Job, Io, Store, Faults, Cancelled }; impl [Serde + Plain + Copy + Eq]; fn { error(This, String) -> Error, exit_status(This) -> u8 });
    a_type!(Error; struct { kind: Kind, message: String }; impl [Serde + Plain + From<SolveError> + From<BookError> + std::error::Error + Display + From<Status>]; fn { invalid(String) -> Error, io(&str, &Path, std::io::Error) -> Error, at(This, String) -> Error });
}
mod evaluate_module {
    use {tabiya::evaluate::{Audit, Evaluate, Evaluation, LosingMove, Losses, WayOut}, std::fmt::Display, tabiya::operation::Operation, tabiya::source::Source, tabiya_shared::analysis::Effort, tabiya_shared::book::Book, tabiya_shared::games::Filter, tabiya_shared::keys::Keys, tabiya_shared::optimiser::Gap, tabiya_shared::side::Side, crate::{Plain, Serde}};
    a_type!(Audit; struct { effort: Effort, every_move: bool }; impl [Serde + Plain]);
    a_type!(LosingMove; struct { fen: String, line: String, loss_cp: i32 }; impl [Serde + Plain]);
    a_type!(Losses; struct { checked: usize, cp_loss: f64, over_100_cp: f64, worst: Vec<LosingMove> }; impl [Serde + Plain + Display]);
    a_type!(Evaluate; struct { book: Book, keys: Keys, games: Vec<Source>, filter: Filter, side: Option<Side>, audit: Option<Audit> }; impl [Serde + Plain + Default + Operation]);
    a_type!(Evaluation; struct { entries: usize, side: Side, games: u64, book_moves_per_game: f64, score: f64, score_interval: [f64; 2], unjudged: f64, gaps: Vec<WayOut>, losses: Option<Losses> }; impl [Serde + Plain + Display]);
    a_type!(WayOut; struct { fen: String, line: String, reach: f64 }; impl [Serde + Plain + PartialEq + From<&'static Gap>]);
}
mod explorer_module {
    use {tabiya::explorer::{Answer, Coverage, EngineAnswer, EngineLine, MoveAnswer, Query}, tabiya::operation::Operation, tabiya::store::Store, tabiya_shared::analysis::Eval, tabiya_shared::games::Filter, tabiya_shared::games::openings::Opening, tabiya_shared::line::Line, crate::{Plain, Serde}};
    a_type!(Query; struct { line: Line, filter: Filter, limit: Option<usize> }; impl [Serde + Plain + Default + Operation]; fn { answer(&This, &Store) -> tabiya::error::Result<Answer> });
    a_type!(Coverage; enum { Known, Unknown, PastPlyLimit }; impl [Serde + Plain + Copy + Eq]);
    a_type!(Answer; struct { fen: String, status: Coverage, white: u64, draws: u64, black: u64, moves: Vec<MoveAnswer>, opening: Option<Opening>, analysis: Option<EngineAnswer> }; impl [Serde + Plain]);
    a_type!(MoveAnswer; struct { uci: String, san: String, white: u64, draws: u64, black: u64, score: f64, average_rating: Option<u64>, opening: Option<Opening> }; impl [Serde + Plain]);
    a_type!(EngineAnswer; struct { engine: String, depth: u32, nodes: u64, lines: Vec<EngineLine> }; impl [Serde + Plain]);
    a_type!(EngineLine; struct { eval: Eval, uci: Vec<String>, line: String }; impl [Serde + Plain]);
}
mod explorer_grpc_module {
    use {tabiya::explorer::grpc::{Service, service}, tabiya::context::Context, tabiya_proto::v1::explorer_server::Explorer, tabiya_proto::v1::explorer_server::ExplorerServer, crate::{Plain, Serde}};
    a_type!(Service; impl [Send + Sync + Explorer]);
    functions!(service(Context) -> ExplorerServer<Service>);
}
mod explorer_http_module {
    use {tabiya::explorer::http::{routes}, axum::Router, tabiya::context::Context, crate::{Plain, Serde}};
    functions!(routes(Context) -> Router);
}
mod files_module {
    use {tabiya::files::{MAX_BYTES, beside, read, write, write_with}, std::fs::File, std::path::Path, tempfile::NamedTempFile, crate::{Plain, Serde}};
    functions!(read(&Path) -> tabiya::error::Result<Vec<u8>>, beside(&Path) -> std::io::Result<NamedTempFile>, write_with(&Path, fn(&mut File) -> std::io::Result<()>) -> tabiya::error::Result<()>, write(&Path, &[u8]) -> tabiya::error::Result<()>);
    constants!(MAX_BYTES: u64);
}
mod ingest_module {
    use {tabiya::ingest::{Ingest, Ingested, SkippedGame, apart, gather}, std::collections::BTreeMap, tabiya::context::Context, tabiya::operation::Operation, tabiya::source::Source, tabiya::store::Games, tabiya_shared::pgn::Player, tabiya_shared::pgn::Skip, crate::{Plain, Serde}};
    a_type!(Ingest; struct { sources: Vec<Source>, max_ply: Option<usize>, min_games: Option<u64>, max_games: Option<u64>, player: Option<Player>, bots: bool, memory: Option<u64> }; impl [Serde + Plain + Default + Operation]);
    a_type!(Ingested; struct { games: u64, added: u64, skipped: BTreeMap<Skip, u64>, first_skipped: BTreeMap<Skip, SkippedGame>, openings: u64, warnings: Vec<String> }; impl [Serde + Plain + Default]);
    a_type!(SkippedGame; struct { source: String, game: u64, line: u64, text: String }; impl [Serde + Plain]);
    functions!(apart(&Context, &[Source]) -> tabiya::error::Result<Games>, gather(&Context, &[Source]) -> tabiya::error::Result<Games>);
}
mod ingest_sources_module {
    use {tabiya::ingest::sources::{ListSources, Listed, RemoveSources}, tabiya::operation::Operation, crate::{Plain, Serde}};
    a_type!(Listed; struct { id: u32, name: String, games: u64, openings: u64 }; impl [Serde + Plain]);
    a_type!(ListSources; struct {  }; impl [Serde + Plain + Default + Operation]);
    a_type!(RemoveSources; struct { names: Vec<Vec<String>> }; impl [Serde + Plain + Operation]);
}
mod jobs_module {
    use {tabiya::jobs::{Hub, Jobs, Policy, Ticket, WorkerArgs}, clap::Args, crate::Program, std::time::Duration, tabiya::jobs::status::Status, tabiya::progress::Progress, tabiya::store::Store, tabiya_proto::v1::Engine, tabiya_worker::uci::EngineArgs, crate::{Plain, Serde}};
    a_type!(Hub; impl [Send + Sync + Clone]; fn { embedded(&Store, &WorkerArgs) -> tabiya::error::Result<Hub>, jobs(&This, Option<u64>, Progress) -> Jobs, status(&This) -> tabiya::error::Result<Status>, stop(&This) });
    a_type!(Policy; struct { lease: Duration, max_tries: u32 }; impl [Plain + Copy + Default]);
    a_type!(WorkerArgs; struct { workers: Option<usize>, engine: EngineArgs }; impl [Plain + Default + Args]);
    a_type!(Jobs; impl [Send + Sync + Clone]; fn { submit(&This, Program) -> _, slots(&This) -> usize, engine(&This) -> tabiya::error::Result<Engine> });
    a_type!(Ticket<String>; impl [Send]; fn { wait(This) -> tabiya::error::Result<String> });
}
mod jobs_status_module {
    use {tabiya::jobs::status::{QueueStatus, SetAside, Status, Totals, WorkerStatus}, crate::{Plain, Serde}};
    a_type!(Status; struct { engine: Option<String>, workers: Vec<WorkerStatus>, queue: QueueStatus, jobs_per_second: f64, totals: Totals, set_aside: Vec<SetAside> }; impl [Serde + Plain + Default]);
    a_type!(WorkerStatus; struct { name: String, slots: usize, jobs: usize, done: u64, failed: u64 }; impl [Serde + Plain]);
    a_type!(QueueStatus; struct { depth: usize, waiting: usize, leased: usize, error: Option<String> }; impl [Serde + Plain + Default]);
    a_type!(Totals; struct { done: u64, failed: u64, lost: u64, busy_seconds: f64 }; impl [Serde + Plain + Default]);
    a_type!(SetAside; struct { job: String, task: String, run: u64, failures: Vec<String> }; impl [Serde + Plain]);
}
mod operation_module {
    use {tabiya::operation::{Operation}};
}
mod progress_module {
    use {tabiya::progress::{Event, Progress, Stage, Terminal}, std::time::Instant, crate::{Plain, Serde}};
    a_type!(Terminal; impl [Send + Sync + Default]; fn { show(&This, Event) });
    a_type!(Stage; struct { number: u32, name: String, unit: String, done: u64, total: Option<u64>, seconds: f64, eta_seconds: Option<f64> }; impl [Serde + Plain + PartialEq]);
    a_type!(Event; enum { Stage(Stage), Note(String) }; impl [Serde + Plain + PartialEq]);
    a_type!(Progress; impl [Send + Sync + Clone]; fn { new(fn(Event)) -> Progress, silent() -> Progress, on_stderr() -> Progress, stage(&This, String, &str, Option<u64>), advance(&This, u64), set_total(&This, Option<u64>), note(&This, String), spend(&This, u64), spent(&This) -> u64, allow(&This, Option<u64>, Option<Instant>), cancel(&This), check(&This) -> tabiya::error::Result<()> });
}
mod runs_module {
    use {tabiya::runs::{MAX_RUNNING, MAX_UNFINISHED, Run, Runs, State}, chrono::DateTime, chrono::Utc, crate::Program, std::fmt::Display, std::time::Duration, tabiya::error::Error, tabiya::progress::Stage, crate::{Plain, Serde}};
    a_type!(Run; struct { id: u64, operation: String, state: State, submitted: DateTime<Utc>, finished: Option<DateTime<Utc>>, starts: u32, stage: Option<Stage>, notes: Vec<String>, error: Option<Error>, uploads: Vec<String> }; impl [Serde + Plain]; fn { outcome(&This) -> tabiya::error::Result<()> });
    a_type!(State; enum { Queued, Running, Done, Failed, Cancelled }; impl [Serde + Plain + Copy + Eq + Display]; const { ALL: [State; 5] }; fn { is_finished(This) -> bool });
    a_type!(Runs; impl [Send + Sync + Clone]; fn { submit(&This, &Program) -> tabiya::error::Result<Run>, list(&This) -> tabiya::error::Result<Vec<Run>>, show(&This, u64) -> tabiya::error::Result<Run>, wait_for(&This, u64, Duration) -> tabiya::error::Result<Run>, output(&This, u64) -> tabiya::error::Result<Vec<u8>>, cancel(&This, u64) -> tabiya::error::Result<Run>, retry(&This, u64) -> tabiya::error::Result<Run> });
    constants!(MAX_RUNNING: usize, MAX_UNFINISHED: usize);
}
mod schedule_module {
    use {tabiya::schedule::{Change, ChangeKind, FetchRelease, Figures, ListReleases, Listed, PromoteRelease, Rebuild, Recipe, Release, ReleaseId, Scheduled, Scheduler, ShowRelease, Shown, routes}, axum::Router, chrono::DateTime, chrono::Utc, std::collections::BTreeMap, std::path::Path, std::time::Duration, tabiya::build::Build, tabiya::operation::Operation, tabiya::runs::Run, tabiya::server::Daemon, tabiya::source::Source, tabiya_shared::analysis::Effort, crate::{Plain, Serde}};
    a_type!(Change; struct { kind: ChangeKind, fen: String, line: String, before: Vec<String>, after: Vec<String>, reach: f64, why: String }; impl [Serde + Plain]);
    a_type!(ChangeKind; enum { Added, Removed, Changed }; impl [Serde + Plain + Copy + Ord]);
    a_type!(Rebuild; struct { recipe: String, due: DateTime<Utc>, build: Build, sources: Vec<Source>, games: usize, node_allowance: Option<u64>, time_allowance: Option<Duration>, tolerance: f64 }; impl [Serde + Plain + Operation]);
    a_type!(Recipe; open struct { name: String }; impl [Plain]; fn { read_all(Option<&Path>) -> tabiya::error::Result<Vec<Recipe>>, schedule(&This) -> (Option<String>, String), next_after(&This, DateTime<Utc>) -> Option<DateTime<Utc>>, rebuild(&This, DateTime<Utc>) -> tabiya::error::Result<Rebuild> });
    a_type!(FetchRelease; struct { 0: ShowRelease }; impl [Serde + Plain + Operation]);
    a_type!(Figures; struct { book_moves_per_game: f64, score: Option<f64>, score_interval: Option<[f64; 2]> }; impl [Serde + Plain]);
    a_type!(ListReleases; struct { recipe: Option<String> }; impl [Serde + Plain + Default + Operation]);
    a_type!(Listed; struct { release: Release, current: bool }; impl [Serde + Plain]);
    a_type!(PromoteRelease; struct { 0: ReleaseId }; impl [Serde + Plain + Operation]);
    a_type!(Release; struct { id: ReleaseId, due: DateTime<Utc>, published: DateTime<Utc>, level: u8, effort: Option<Effort>, nodes: u64, games: u64, entries: usize, figures: Figures, against: Option<u64>, before: Option<Figures>, held_back: Option<String>, changes: BTreeMap<ChangeKind, usize>, files: Vec<String> }; impl [Serde + Plain]);
    a_type!(ReleaseId; struct { recipe: String, number: u64 }; impl [Serde + Plain + Eq]);
    a_type!(ShowRelease; struct { recipe: String, number: Option<u64> }; impl [Serde + Plain + Operation]);
    a_type!(Shown; struct { listed: Listed, diff: Vec<Change> }; impl [Serde + Plain]);
    a_type!(Scheduled; struct { recipe: String, schedule: Option<String>, time_zone: String, next: Option<DateTime<Utc>>, run: Option<Run>, error: Option<String> }; impl [Serde + Plain]);
    a_type!(Scheduler; impl [Send + Sync + Clone]; fn { start(&Daemon, Vec<Recipe>) -> tabiya::error::Result<Scheduler>, list(&This) -> tabiya::error::Result<Vec<Scheduled>> });
    functions!(routes(&Daemon, Scheduler) -> Router);
}
mod server_module {
    use {tabiya::server::{Access, Addresses, Caller, Daemon, MAX_REQUEST, ServeArgs, Server, blocking}, axum::Router, clap::Args, serde::Serialize, std::fmt::Display, std::path::Path, tabiya::context::Context, tabiya::jobs::status::Status, tabiya::runs::Runs, tabiya::store::Store, crate::{Plain, Serde}};
    a_type!(Access; enum { Read, Work, Admin }; impl [Plain + Copy + Eq + Display]);
    a_type!(Caller; impl [Plain + Copy]; fn { require(This, Access) -> tabiya::error::Result<Caller> });
    a_type!(ServeArgs; impl [Plain + Args + Default]);
    a_type!(Daemon; open struct { store: Store, runs: Runs }; impl [Send + Sync + Clone]; fn { context(&This) -> Context, attend(&This, fn(&Context) -> tabiya::error::Result<String>) -> _, status(&This) -> tabiya::error::Result<Status>, guard(&This, Access, Router) -> Router });
    a_type!(Addresses; struct { grpc: String, http: String }; impl [Plain + Serialize]);
    a_type!(Server; open struct { daemon: Daemon, addresses: Addresses }; impl [Send]; fn { start(&Path, &ServeArgs, fn(&Daemon) -> tabiya::error::Result<Router>) -> tabiya::error::Result<Server>, wait(This) -> tabiya::error::Result<()> });
    functions!(blocking(fn() -> tabiya::error::Result<String>) -> _);
    constants!(MAX_REQUEST: usize);
}
use tabiya::server::registry as _;
mod session_module {
    use {tabiya::session::{Client, Target, WorkerArgs}, clap::Args, crate::Program, std::path::PathBuf, tabiya::jobs::status::Status, tabiya::runs::Run, tabiya_worker::link::LinkArgs, tabiya_worker::uci::EngineArgs, crate::{Plain, Serde}};
    a_type!(Client; impl [Send + Sync]; fn { list(&This) -> tabiya::error::Result<Vec<Run>>, show(&This, u64) -> tabiya::error::Result<Run>, cancel(&This, u64) -> tabiya::error::Result<Run>, retry(&This, u64) -> tabiya::error::Result<Run>, status(&This) -> tabiya::error::Result<Status>, fetch(&mut This, u64) -> tabiya::error::Result<String> });
    a_type!(WorkerArgs; struct { workers: Option<usize>, engine: EngineArgs }; impl [Plain + Default + Args]);
    a_type!(Target; struct { store: PathBuf, link: LinkArgs }; impl [Plain + Args]; fn { call(&This, &tabiya::jobs::WorkerArgs, Program) -> _, client(&This) -> tabiya::error::Result<Client> });
}
mod source_module {
    use {tabiya::source::{Location, Source, resolve}, std::path::PathBuf, crate::{Plain, Serde}};
    a_type!(Source; struct { name: String, location: Location }; impl [Serde + Plain + Eq]);
    a_type!(Location; enum { File(PathBuf), Url(String), Stdin }; impl [Serde + Plain + Eq]);
    functions!(resolve(&[String]) -> tabiya::error::Result<Vec<Source>>);
}
mod store_module {
    use {tabiya::store::{FORMAT_VERSION, Games, Store, Table}, shakmaty::Chess, std::path::Path, tabiya_shared::games::Filter, tabiya_shared::games::openings::Opening, tabiya_shared::line::Line, crate::{Plain, Serde}};
    a_type!(Games; impl [Send + Sync + Clone + Default]; fn { filtered(&This, &Filter) -> _, len(&This) -> u64, is_empty(&This) -> bool, max_ply(&This) -> u32, min_games(&This) -> u64 });
    a_type!(Table<String>; impl [Send + Sync + Clone]; fn { get(&This, Vec<u8>) -> tabiya::error::Result<Option<String>>, put(&This, Vec<u8>, &String) -> tabiya::error::Result<()>, remove(&This, Vec<u8>) -> tabiya::error::Result<()>, apply(&This, std::vec::IntoIter<(Vec<u8>, Option<String>)>) -> tabiya::error::Result<()>, scan(&This, Vec<u8>) -> _ });
    a_type!(Store; impl [Send + Sync + Clone]; fn { opening(&This, &Chess) -> tabiya::error::Result<Option<Opening>>, opening_along(&This, &Line) -> tabiya::error::Result<Option<Opening>>, open(&Path) -> tabiya::error::Result<Store>, games(&This) -> Games, folder(&This) -> &Path, table(&This, &str) -> tabiya::error::Result<Table<String>>, flush(&This) -> tabiya::error::Result<()> });
    constants!(FORMAT_VERSION: u32);
}
mod store_backup_module {
    use {tabiya::store::backup::{Snapshot, archive, restore}, std::path::Path, tabiya::operation::Operation, crate::{Plain, Serde}};
    a_type!(Snapshot; struct {  }; impl [Serde + Plain + Default + Operation]);
    functions!(archive(&Path, &Path) -> tabiya::error::Result<()>, restore(&Path, &Path) -> tabiya::error::Result<()>);
}
mod store_care_module {
    use {tabiya::store::care::{Checked, Stats, StoreCheck, StoreStats}, std::collections::BTreeMap, tabiya::operation::Operation, crate::{Plain, Serde}};
    a_type!(StoreStats; struct {  }; impl [Serde + Plain + Default + Operation]);
    a_type!(Stats; struct { format_version: u32, games: u64, max_ply: u32, min_games: u64, tables: BTreeMap<String, u64>, bytes: u64 }; impl [Serde + Plain]);
    a_type!(StoreCheck; struct {  }; impl [Serde + Plain + Default + Operation]);
    a_type!(Checked; struct { faults: Vec<String> }; impl [Serde + Plain]);
}
mod web_module {
    use {tabiya::web::{PageArgs, announce, routes}, axum::Router, clap::Args, tabiya::schedule::Recipe, tabiya::server::Daemon, tabiya::server::Server, crate::{Plain, Serde}};
    a_type!(PageArgs; impl [Plain + Default + Args]; fn { check(&This) -> tabiya::error::Result<()> });
    functions!(routes(&Daemon, &PageArgs, Vec<Recipe>) -> tabiya::error::Result<Router>, announce(&Server) -> tabiya::error::Result<()>);
}
