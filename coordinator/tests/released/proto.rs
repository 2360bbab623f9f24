//! The public items of `tabiya_proto` 0.1.0, listed from rustdoc's JSON. This file never changes.

mod top_module {
    use {tabiya_proto::{DESCRIPTORS, JobId, Malformed, PROTOCOL, Task}, std::error::Error, std::fmt::Display, std::hash::Hash, std::str::FromStr, tabiya_proto::v1::Job, crate::{Plain, Serde}};
    a_type!(JobId; struct { 0: u128 }; impl [Plain + Copy + Ord + Hash + Display + FromStr]; fn { of(&Job) -> JobId });
    a_type!(Malformed; struct { 0: String }; impl [Plain + Eq + Error + Display]);
    constants!(PROTOCOL: u32, DESCRIPTORS: &[u8]);
}
mod games_module {
    use {tabiya_proto::games::{Count, Parse, ParsedSlice}, bytes::Bytes, tabiya_proto::Task, tabiya_shared::games::Digests, tabiya_shared::pgn::Selection, tabiya_shared::pgn::Slice, crate::{Plain, Serde}};
    a_type!(Parse; struct { slice: Bytes, compressed: bool, selection: Selection }; impl [Plain + Task]);
    a_type!(ParsedSlice; struct { slice: Slice, damage: Option<String> }; impl [Plain]);
    a_type!(Count; impl [Plain + From<Digests> + Task]);
}
mod search_module {
    use {tabiya_proto::search::{MAX_VARIATION, SearchTask}, tabiya_proto::Malformed, tabiya_proto::Task, tabiya_proto::v1::Engine, tabiya_proto::v1::SearchJob, tabiya_shared::analysis::Search, crate::{Plain, Serde}};
    a_type!(SearchTask; impl [Plain + Eq + Task + TryFrom<&'static SearchJob>]; fn { new(Engine, &Search) -> Result<SearchTask, Malformed>, engine(&This) -> &Engine, search(&This) -> &Search });
    constants!(MAX_VARIATION: usize);
}
use tabiya_proto::solve as _;
mod v1_module {
    use {tabiya_proto::v1::{Assignment, Chunk, CountJob, CountResult, Delivered, Engine, EngineLine, FetchRequest, FirstSkip, FromWorker, Heartbeat, Hello, Job, JobResult, Json, Leaving, ListRequest, OperationRequest, Outcome, ParseJob, ParseResult, ParsedGames, QueryBatchReply, QueryBatchRequest, QueryReply, QueryRequest, RunRequest, SearchJob, SearchResult, SolveJob, SolvePlan, SolveResult, StatusRequest, ToWorker, Uploaded, Welcome}, bytes::Bytes, prost::Message, std::collections::HashMap, std::fmt::Display, std::hash::Hash, tabiya_proto::games::ParsedSlice, tabiya_proto::v1::engine_line::Score, tabiya_proto::v1::job::Kind, tabiya_proto::v1::query_reply::Coverage, tabiya_proto::v1::query_reply::EngineAnalysis, tabiya_proto::v1::query_reply::Move, tabiya_proto::v1::query_reply::Opening, tabiya_proto::v1::search_job::Effort, tabiya_shared::almanac::solver::Plan, tabiya_shared::analysis::Analysis, crate::{Plain, Serde}};
    a_type!(QueryRequest; struct { fen: Option<String>, moves: String, ratings: Vec<u32>, speeds: Vec<String>, since: Option<String>, until: Option<String>, limit: Option<u32> }; impl [Plain + Eq + Hash + Message + Default]; fn { fen(&This) -> &str, since(&This) -> &str, until(&This) -> &str, limit(&This) -> u32 });
    a_type!(QueryReply; struct { fen: String, status: i32, white: u64, draws: u64, black: u64, moves: Vec<Move>, opening: Option<Opening>, analysis: Option<EngineAnalysis> }; impl [Plain + PartialEq + Message + Default]; fn { status(&This) -> Coverage, set_status(&mut This, Coverage) });
    a_type!(QueryBatchRequest; struct { queries: Vec<QueryRequest> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(QueryBatchReply; struct { replies: Vec<QueryReply> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(ParseJob; struct { slice: Bytes, compressed: bool, plies: u32, bots: bool, player: Option<String>, side: String }; impl [Plain + Eq + Hash + Message + Default]; fn { player(&This) -> &str });
    a_type!(ParseResult; struct { head: Bytes, body: Option<ParsedGames>, tail: Bytes, discarding: bool, damage: Option<String> }; impl [Plain + From<ParsedSlice> + PartialEq + Message + Default]; fn { damage(&This) -> &str });
    a_type!(ParsedGames; struct { digests: Bytes, skips: Bytes, first: Vec<FirstSkip>, lines: u64 }; impl [Plain + PartialEq + Message + Default]);
    a_type!(FirstSkip; struct { reason: u32, line: u64, text: String }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(CountJob; struct { plies: u32, digests: Bytes }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(CountResult; struct { index: Bytes }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(Engine; struct { name: String, fingerprint: u64 }; impl [Plain + Display + Eq + Hash + Message + Default]);
    a_type!(SearchJob; struct { engine: Option<Engine>, epd: String, lines: u32, only: Vec<u32>, effort: Option<Effort> }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(SearchResult; struct { depth: u32, nodes: u64, lines: Vec<EngineLine> }; impl [Plain + From<&'static Analysis> + PartialEq + Message + Default]);
    a_type!(EngineLine; struct { moves: Vec<u32>, score: Option<Score> }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(SolveJob; struct { budget: u64, sizes: Vec<u64>, shares: Vec<f64>, scales: Vec<f64>, advantages: Vec<f64> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(SolvePlan; struct { gains: Vec<f64>, ends: Vec<u32>, toggles: Vec<u32> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(SolveResult; struct { plans: Vec<SolvePlan> }; impl [Plain + From<Vec<Plan>> + PartialEq + Message + Default]);
    a_type!(Job; struct { kind: Option<Kind> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(JobResult; struct { kind: Option<tabiya_proto::v1::job_result::Kind> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(FromWorker; struct { kind: Option<tabiya_proto::v1::from_worker::Kind> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(ToWorker; struct { kind: Option<tabiya_proto::v1::to_worker::Kind> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(Hello; struct { protocol: u32, version: String, name: String, slots: u32, engine: Option<Engine>, jobs: Vec<String> }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(Welcome; struct { worker: u64, lease_millis: u64 }; impl [Plain + Copy + Eq + Hash + Message + Default]);
    a_type!(Heartbeat; struct { jobs: Vec<String>, prefetch: u32, sent_micros: u64 }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(Leaving; struct {  }; impl [Plain + Copy + Eq + Hash + Message + Default]);
    a_type!(Assignment; struct { id: String, run: u64, job: Option<Job> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(Outcome; struct { worker: u64, id: String, micros: u64, kind: Option<tabiya_proto::v1::outcome::Kind> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(FetchRequest; struct { id: String }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(Delivered; struct {  }; impl [Plain + Copy + Eq + Hash + Message + Default]);
    a_type!(Chunk; struct { zstd: Bytes, last: bool }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(OperationRequest; struct { name: String, json: String, uploads: HashMap<u32, String> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(Json; struct { json: String }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(Uploaded; struct { id: String }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(RunRequest; struct { id: u64 }; impl [Plain + Copy + Eq + Hash + Message + Default]);
    a_type!(ListRequest; struct {  }; impl [Plain + Copy + Eq + Hash + Message + Default]);
    a_type!(StatusRequest; struct {  }; impl [Plain + Copy + Eq + Hash + Message + Default]);
}
mod v1_query_reply_module {
    use {tabiya_proto::v1::query_reply::{Coverage, EngineAnalysis, EngineLine, Move, Opening}, prost::Message, std::hash::Hash, tabiya_proto::v1::query_reply::engine_line::Eval, crate::{Plain, Serde}};
    a_type!(Opening; struct { eco: String, name: String }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(Move; struct { uci: String, san: String, white: u64, draws: u64, black: u64, score: f64, average_rating: Option<u64>, opening: Option<Opening> }; impl [Plain + PartialEq + Message + Default]; fn { average_rating(&This) -> u64 });
    a_type!(EngineLine; struct { uci: Vec<String>, line: String, eval: Option<Eval> }; impl [Plain + Eq + Hash + Message + Default]);
    a_type!(EngineAnalysis; struct { engine: String, depth: u32, nodes: u64, lines: Vec<EngineLine> }; impl [Plain + PartialEq + Message + Default]);
    a_type!(Coverage; open enum { Unspecified, Known, Unknown, PastPlyLimit }; impl [Plain + Copy + Hash + Ord + Default + TryFrom<i32>]; fn { is_valid(i32) -> bool, as_str_name(&This) -> &str, from_str_name(&str) -> Option<This> });
}
mod v1_query_reply_engine_line_module {
    use {tabiya_proto::v1::query_reply::engine_line::{Eval}, std::hash::Hash, crate::{Plain, Serde}};
    a_type!(Eval; open enum { Cp(i32), Mate(i32) }; impl [Plain + Copy + Eq + Hash]; fn { encoded_len(&This) -> usize });
}
mod v1_explorer_client_module {
    use {tabiya_proto::v1::explorer_client::{ExplorerClient}};
}
mod v1_explorer_server_module {
    use {tabiya_proto::v1::explorer_server::{Explorer, ExplorerServer, SERVICE_NAME}, crate::{Plain, Serde}};
    constants!(SERVICE_NAME: &str);
}
mod v1_search_job_module {
    use {tabiya_proto::v1::search_job::{Effort}, std::hash::Hash, crate::{Plain, Serde}};
    a_type!(Effort; open enum { Nodes(u64), Depth(u32) }; impl [Plain + Copy + Eq + Hash]; fn { encoded_len(&This) -> usize });
}
mod v1_engine_line_module {
    use {tabiya_proto::v1::engine_line::{Score}, std::hash::Hash, crate::{Plain, Serde}};
    a_type!(Score; open enum { Centipawns(i32), Mate(i32) }; impl [Plain + Copy + Eq + Hash]; fn { encoded_len(&This) -> usize });
}
mod v1_job_module {
    use {tabiya_proto::v1::job::{Kind}, tabiya_proto::v1::CountJob, tabiya_proto::v1::ParseJob, tabiya_proto::v1::SearchJob, tabiya_proto::v1::SolveJob, crate::{Plain, Serde}};
    a_type!(Kind; open enum { Search(SearchJob), Parse(ParseJob), Count(CountJob), Solve(SolveJob) }; impl [Plain + PartialEq]; fn { encoded_len(&This) -> usize });
}
mod v1_job_result_module {
    use {tabiya_proto::v1::job_result::{Kind}, tabiya_proto::v1::CountResult, tabiya_proto::v1::ParseResult, tabiya_proto::v1::SearchResult, tabiya_proto::v1::SolveResult, crate::{Plain, Serde}};
    a_type!(Kind; open enum { Search(SearchResult), Parse(ParseResult), Count(CountResult), Solve(SolveResult) }; impl [Plain + PartialEq]; fn { encoded_len(&This) -> usize });
}
mod v1_from_worker_module {
    use {tabiya_proto::v1::from_worker::{Kind}, tabiya_proto::v1::Heartbeat, tabiya_proto::v1::Hello, tabiya_proto::v1::Leaving, tabiya_proto::v1::Outcome, crate::{Plain, Serde}};
    a_type!(Kind; open enum { Hello(Hello), Heartbeat(Heartbeat), Outcome(Outcome), Leaving(Leaving) }; impl [Plain + PartialEq]; fn { encoded_len(&This) -> usize });
}
mod v1_to_worker_module {
    use {tabiya_proto::v1::to_worker::{Kind}, tabiya_proto::v1::Assignment, tabiya_proto::v1::Welcome, crate::{Plain, Serde}};
    a_type!(Kind; open enum { Welcome(Welcome), Assignment(Assignment), Withdraw(String), Echo(u64) }; impl [Plain + PartialEq]; fn { encoded_len(&This) -> usize });
}
mod v1_outcome_module {
    use {tabiya_proto::v1::outcome::{Kind}, tabiya_proto::v1::JobResult, crate::{Plain, Serde}};
    a_type!(Kind; open enum { Result(JobResult), Failure(String) }; impl [Plain + PartialEq]; fn { encoded_len(&This) -> usize });
}
mod v1_work_client_module {
    use {tabiya_proto::v1::work_client::{WorkClient}};
}
mod v1_work_server_module {
    use {tabiya_proto::v1::work_server::{SERVICE_NAME, Work, WorkServer}, crate::{Plain, Serde}};
    constants!(SERVICE_NAME: &str);
}
mod v1_runs_client_module {
    use {tabiya_proto::v1::runs_client::{RunsClient}};
}
mod v1_runs_server_module {
    use {tabiya_proto::v1::runs_server::{Runs, RunsServer, SERVICE_NAME}, crate::{Plain, Serde}};
    constants!(SERVICE_NAME: &str);
}
