//! The public items of `tabiya_worker` 0.1.0, listed from rustdoc's JSON. This file never changes.

use tabiya_worker as _;
mod daemon_module {
    use {tabiya_worker::daemon::{Args, run}, clap::Parser, tonic::Status, crate::{Plain, Serde}};
    a_type!(Args; impl [Plain + Parser + clap::Args]);
    functions!(run(&Args) -> Result<(), Status>);
}
use tabiya_worker::jobs as _;
mod jobs_games_module {
    use {tabiya_worker::jobs::games::{count, parse}, tabiya_proto::Malformed, tabiya_proto::v1::CountJob, tabiya_proto::v1::CountResult, tabiya_proto::v1::ParseJob, tabiya_proto::v1::ParseResult, crate::{Plain, Serde}};
    functions!(parse(&ParseJob) -> Result<ParseResult, Malformed>, count(&CountJob) -> Result<CountResult, Malformed>);
}
mod jobs_solve_module {
    use {tabiya_worker::jobs::solve::{solve}, tabiya_proto::Malformed, tabiya_proto::v1::SolveJob, tabiya_proto::v1::SolveResult, crate::{Plain, Serde}};
    functions!(solve(&SolveJob) -> Result<SolveResult, Malformed>);
}
mod link_module {
    use {tabiya_worker::link::{Credential, KEEPALIVE, Link, LinkArgs, STREAM_WINDOW, explain, root_cause}, clap::Args, std::error::Error, std::path::PathBuf, std::time::Duration, tabiya_worker::secret::Secret, tonic::Status, tonic::service::Interceptor, crate::{Plain, Serde}};
    a_type!(LinkArgs; struct { coordinator: Option<String>, token: Option<Secret>, tls_ca: Option<PathBuf> }; impl [Plain + Default + Args]; fn { connect(&This) -> _, connect_as(&This, Credential) -> _ });
    a_type!(Credential; impl [Send + Sync + Clone + Default + Interceptor]; fn { new(&str, &str) -> Result<Credential, Status> });
    functions!(explain(Status) -> Status, root_cause(&dyn Error) -> String);
    constants!(KEEPALIVE: Duration, STREAM_WINDOW: u32);
}
mod logs_module {
    use {tabiya_worker::logs::{LogArgs, LogFormat, install_plain}, clap::Args, clap::ValueEnum, crate::{Plain, Serde}};
    a_type!(LogArgs; impl [Plain + Args]; fn { install(&This) });
    a_type!(LogFormat; enum { Text, Json }; impl [Plain + Copy + ValueEnum]);
    functions!(install_plain(&[&str]));
}
mod secret_module {
    use {tabiya_worker::secret::{Secret}, std::str::FromStr, crate::{Plain, Serde}};
    a_type!(Secret; impl [Plain + Eq + FromStr]; fn { expose(&This) -> &str });
}
mod settings_module {
    use {tabiya_worker::settings::{RECIPES_SECTION, Table, arguments, flag_name, parse, read, section}, std::path::Path, tabiya::cli::Cli, crate::{Plain, Serde}};
    functions!(parse() -> Cli, read(&Path) -> Result<Table, String>, flag_name(&str) -> String, section(&Table, &str) -> Table);
    constants!(RECIPES_SECTION: &str);
}
mod signals_module {
    use {tabiya_worker::signals::{termination}, crate::{Plain, Serde}};
    functions!(termination() -> _);
}
mod slots_module {
    use {tabiya_worker::slots::{MAX_SLOTS, Outcome, Slots, all_cores}, std::sync::Arc, std::time::Duration, tabiya_proto::JobId, tabiya_proto::v1::Job, tabiya_proto::v1::JobResult, tabiya_worker::uci::EngineArgs, crate::{Plain, Serde}};
    a_type!(Outcome; struct { job: JobId, result: Result<JobResult, String>, took: Duration }; impl [Send + Sync]);
    a_type!(Slots; impl [Send + Sync]; fn { start(usize, &EngineArgs, fn(Outcome)) -> std::io::Result<Slots>, give(&This, JobId, Arc<Job>), withdraw(&This, JobId) });
    functions!(all_cores() -> usize);
    constants!(MAX_SLOTS: usize);
}
mod transfer_module {
    use {tabiya_worker::transfer::{Incoming, MAX_INLINE, MAX_MESSAGE, receive_message, send, send_message}, std::fs::File, tabiya_proto::v1::Chunk, tonic::Streaming, crate::{Plain, Serde}};
    a_type!(Incoming; impl [Send + Sync]; fn { new(Streaming<Chunk>, u64) -> Incoming, next(&mut This) -> _, collect(This) -> _ });
    functions!(send(fn() -> File) -> _);
    constants!(MAX_INLINE: usize, MAX_MESSAGE: usize);
}
mod uci_module {
    use {tabiya_worker::uci::{Engine, EngineArgs, EngineError, EngineOption}, clap::Args, std::error::Error, std::fmt::Debug, std::fmt::Display, std::path::PathBuf, std::str::FromStr, std::sync::atomic::AtomicBool, std::time::Duration, tabiya_shared::analysis::Analysis, tabiya_shared::analysis::Search, crate::{Plain, Serde}};
    a_type!(Engine; impl [Send]; fn { start(&EngineArgs) -> Result<Engine, EngineError>, identify(&EngineArgs) -> Result<tabiya_proto::v1::Engine, EngineError>, verify(&mut This, &tabiya_proto::v1::Engine) -> Result<(), EngineError>, search(&mut This, &Search, &AtomicBool) -> Result<Analysis, EngineError> });
    a_type!(EngineArgs; struct { engine: Option<PathBuf>, engine_option: Vec<EngineOption>, engine_timeout: Duration }; impl [Plain + Args + Default]; fn { locate(&This) -> Result<PathBuf, EngineError> });
    a_type!(EngineOption; impl [Plain + Eq + FromStr + Display]);
    a_type!(EngineError; enum { NotFound, Start { path: PathBuf, cause: String }, Fault { path: PathBuf, fault: String }, Withdrawn }; impl [Send + Sync + Debug + Error + Display]);
}
