//! The conversation with one engine.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use prost::Message as _;
use tabiya_proto::{Result, v1};
use tabiya_shared::{
    analysis::{Analysis, Effort, Search, Variation},
    message,
    message::Message,
    notation, position,
    shakmaty::{Chess, Position},
    text::excerpt,
};

use super::{
    DEFAULT_TIMEOUT, EngineArgs, fault_of,
    greeting::Greeting,
    info::Info,
    iterations::{self, Iterations, Reporting},
    remarks,
};
use crate::{
    conversation::Conversation,
    process::Process,
    program_files::{self, ProgramFiles},
};

/// An option of Lc0 that ends a search early, by the clock.
const SMART_PRUNING: &str = "smartpruningfactor";

/// The least that gives the only move of a search a visit, besides that of the root.
const NODES_FOR_A_VISIT: u64 = 8;

/// The megabytes of the hash table, unless it is [fitted](Engine::fit_hash) to a search.
const HASH: &str = "16";
const NODES_A_MEGABYTE: u64 = 100_000;
const MAX_HASH: u64 = 64;

/// A running engine. Dropping it ends the process, and so does any fault of its own.
pub struct Engine {
    conversation: Conversation,
    path: PathBuf,
    name: String,
    /// The options that were set, by their names in lower case.
    options: BTreeMap<String, String>,
    reporting: Reporting,
    /// The least megabytes of its hash table, and the present ones; none if the user chose them.
    hash: Option<(u64, String)>,
}

impl Engine {
    /// Starts the engine and sets its options. It must be dropped by the thread that starts it.
    pub fn start(args: &EngineArgs) -> Result<Engine> {
        let path = args.locate()?;
        let timeout = args.engine_timeout.unwrap_or(DEFAULT_TIMEOUT);
        let process = Process::spawn(&path, &[])
            .map_err(|cause| message!("engine-cannot-start", path = path.display(), cause))?;
        let conversation =
            Conversation::new(Box::new(process), Message::Text("UCI".into()), timeout);
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (options, reporting) = (BTreeMap::new(), Reporting::Iterations);
        let mut engine = Engine { conversation, path, name, options, reporting, hash: None };
        engine.set_up(args).map_err(|fault| engine.fault(fault))?;
        Ok(engine)
    }

    fn set_up(&mut self, args: &EngineArgs) -> Result<()> {
        let Greeting { name, options: offered, least_hash } =
            Greeting::ask(&mut self.conversation)?;
        self.name = name.unwrap_or(self.name.clone());
        if !offered.contains_key("multipv") {
            return Err(message!("engine-no-multipv"));
        }
        if self.name.to_lowercase().starts_with("lc0") || offered.contains_key(SMART_PRUNING) {
            self.reporting = Reporting::Snapshots;
        }
        let fixed = [("threads", "1"), ("hash", HASH), ("ownbook", "false"), (SMART_PRUNING, "0")];
        let fixed = fixed.into_iter().filter(|(name, _)| offered.contains_key(*name));
        let chosen = args.engine_option.iter().map(|option| (&option.name[..], &option.value[..]));
        for (name, value) in fixed.chain(chosen) {
            let spelling = offered.get(name).ok_or_else(|| message!("engine-no-option", name))?;
            self.conversation.send(&format!("setoption name {spelling} value {value}"));
            self.options.insert(name.into(), value.into());
        }
        let is_chosen = args.engine_option.iter().any(|option| option.name == "hash");
        self.hash =
            (offered.contains_key("hash") && !is_chosen).then(|| (least_hash.into(), HASH.into()));
        self.conversation.ask("isready", "readyok", drop)
    }

    /// Starts the engine, with one retry, to tell it from other builds of the same name by the
    /// nodes and lines of a fixed search. An engine whose searches do not repeat is known by its
    /// files. The log says what the user should know of the engine.
    pub fn identify(args: &EngineArgs) -> Result<v1::Engine> {
        Engine::identify_known(args, |_| true)
    }

    /// The same, but the log has nothing unless the engine `is_new`.
    pub fn identify_known(
        args: &EngineArgs,
        is_new: impl Fn(&v1::Engine) -> bool,
    ) -> Result<v1::Engine> {
        let attempt = || {
            let mut engine = Engine::start(args)?;
            let files = engine.conversation.process.files();
            let (first, second) = (engine.sample()?, engine.sample()?);
            let identity =
                if first == second { engine.identity(&first) } else { engine.by_files(&files) };
            if is_new(&identity) {
                remarks::remark_on(&mut engine.conversation, &engine.name)
                    .map_err(|fault| engine.fault(fault))?;
            }
            Ok(identity)
        };
        attempt().or_else(|_: Message| attempt())
    }

    /// Fails unless this is the engine that [`identify`](Engine::identify) gave as `expected`.
    pub fn verify(&mut self, expected: &v1::Engine) -> Result<()> {
        let files = self.conversation.process.files();
        let sample = self.sample()?;
        let found = self.identity(&sample);
        if found == *expected || self.by_files(&files) == *expected {
            return Ok(());
        }
        Err(self.fault(message!("engine-changed", expected, found)))
    }

    fn by_files(&self, at_start: &ProgramFiles) -> v1::Engine {
        let others = program_files::unchanged(at_start, &self.conversation.process.files());
        self.identity(program_files::hashes(&self.path, &others).unwrap_or_default().as_flattened())
    }

    fn sample(&mut self) -> Result<Vec<u8>> {
        let effort = Effort::Nodes(5_000);
        let search = Search { position: Chess::default(), effort, lines: 2, only: Vec::new() };
        let analysis = self.search(&search, &AtomicBool::new(false))?;
        Ok(v1::SearchResult::from(&analysis).encode_to_vec())
    }

    fn identity(&self, sample: &[u8]) -> v1::Engine {
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.name.as_bytes());
        for (name, value) in &self.options {
            hasher.update(format!("\n{name}={value}").as_bytes());
        }
        // Analyses that were stored without this mark may have scores of moves with no visit.
        if self.reporting == Reporting::Snapshots {
            hasher.update(b"\nvisited");
        }
        let mut fingerprint = [0; 8];
        hasher.update(b"\n").update(sample).finalize_xof().fill(&mut fingerprint);
        v1::Engine { name: self.name.clone(), fingerprint: u64::from_be_bytes(fingerprint) }
    }

    /// Makes the hash table no larger than a search of `effort` can use, since clearing it takes
    /// much of a short search's time. With no effort it gets its usual size.
    pub fn fit_hash(&mut self, effort: Option<Effort>) {
        let Some((least, present)) = &mut self.hash else { return };
        let wanted = effort.map(|effort| (effort.work() / NODES_A_MEGABYTE).next_power_of_two());
        let size = wanted.map_or(HASH.into(), |size| size.min(MAX_HASH).max(*least).to_string());
        if *present != size {
            self.conversation.send(&format!("setoption name Hash value {size}"));
            *present = size;
        }
    }

    /// Runs a search that [`SearchTask`](tabiya_proto::search::SearchTask) has made canonical,
    /// unless `withdrawn` is set first. After that, the engine is fit for another.
    pub fn search(&mut self, search: &Search, withdrawn: &AtomicBool) -> Result<Analysis> {
        self.analyse(search, withdrawn).map_err(|cause| match cause.code() {
            "search-withdrawn" => cause,
            _ => self.fault(cause),
        })
    }

    fn analyse(&mut self, search: &Search, withdrawn: &AtomicBool) -> Result<Analysis> {
        if search.lines == 0 {
            return Ok(Analysis { depth: 0, nodes: 0, variations: Vec::new() });
        }
        let mut analysis = self.go(search, withdrawn)?;
        if let (true, Effort::Nodes(limit)) = (analysis.variations.is_empty(), search.effort) {
            let wasted = analysis.nodes;
            analysis =
                self.go(&Search { effort: Effort::Depth(1), ..search.clone() }, withdrawn)?;
            analysis.nodes = analysis.nodes.saturating_add(wasted);
            // One ply stands in only where the nodes were too few for it.
            if analysis.nodes < limit {
                analysis.variations.clear();
            }
        }
        if analysis.variations.is_empty() {
            return Err(iterations::too_few_lines(search));
        }
        if self.reporting == Reporting::Snapshots {
            self.score_unvisited(search, &mut analysis, withdrawn)?;
        }
        Ok(analysis)
    }

    /// Lc0 prints the root's own score for a move that it never visited. Such a move gets a search
    /// of its own, with its share of the nodes.
    fn score_unvisited(
        &mut self,
        search: &Search,
        analysis: &mut Analysis,
        withdrawn: &AtomicBool,
    ) -> Result<()> {
        let effort = match search.effort {
            Effort::Nodes(nodes) => {
                Effort::Nodes((nodes / u64::from(search.lines)).max(NODES_FOR_A_VISIT))
            }
            Effort::Depth(depth) => Effort::Depth(depth.max(2)),
        };
        for variation in &mut analysis.variations {
            if may_be_unvisited(&search.position, variation) {
                let only = variation.moves.clone();
                let alone = Search { position: search.position.clone(), effort, lines: 1, only };
                let mut found = self.go(&alone, withdrawn)?;
                let Some(scored) = found.variations.pop().filter(|_| found.nodes > 1) else {
                    return Err(iterations::too_few_lines(search));
                };
                *variation = scored;
                analysis.nodes = analysis.nodes.saturating_add(found.nodes);
            }
        }
        analysis.variations.sort_by_key(|variation| Reverse(variation.eval.centipawns()));
        Ok(())
    }

    fn go(&mut self, search: &Search, withdrawn: &AtomicBool) -> Result<Analysis> {
        self.conversation.send(&format!("setoption name MultiPV value {}", search.lines));
        self.conversation.send("ucinewgame");
        self.conversation.ask("isready", "readyok", drop)?;
        self.conversation.send(&format!("position fen {} 0 1", position::epd(&search.position)));
        self.conversation.send(&go_command(search));

        let mut iterations = Iterations::new(search, self.reporting);
        let began = self.conversation.clock;
        let mut deadline = self.conversation.deadline(began);
        loop {
            if withdrawn.load(Ordering::Relaxed) {
                self.conversation.ask("stop", "bestmove", drop)?;
                return Err(message!("search-withdrawn"));
            }
            let line = self.conversation.read(deadline, "go")?;
            let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            if word == "bestmove" {
                return iterations.finish(rest.split_whitespace().next().unwrap_or_default());
            }
            let before = iterations.reached();
            if word == "info" {
                match Info::parse(rest) {
                    Some(info) => iterations.add(info),
                    // Passing over a scored line would silently give the iteration before it.
                    None if rest.split_whitespace().any(|word| word == "pv") => {
                        let line = excerpt(line.as_bytes());
                        return Err(message!("engine-unreadable-line", line));
                    }
                    None => {}
                }
            }
            let (depth, nodes) = iterations.reached();
            if (depth, nodes) != before {
                deadline = self.conversation.deadline(began);
            }
            if !search.effort.allows(depth, nodes) {
                return Err(message!("engine-past-limit"));
            }
        }
    }

    fn fault(&mut self, fault: Message) -> Message {
        self.conversation.process.end();
        fault_of(&self.path, fault)
    }
}

/// One visit gives a move a reply in its line, unless the move ends the game.
fn may_be_unvisited(root: &Chess, variation: &Variation) -> bool {
    let [only] = variation.moves[..] else { return false };
    only.to_move(root).is_some_and(|m| !position::after(root, m).is_game_over())
}

/// The command that starts a search of all moves.
pub fn go(effort: Effort) -> String {
    match effort {
        Effort::Nodes(nodes) => format!("go nodes {nodes}"),
        Effort::Depth(depth) => format!("go depth {depth}"),
    }
}

fn go_command(search: &Search) -> String {
    let limit = go(search.effort);
    // Stockfish silently drops castling that is spelt e1h1, and takes all that follows
    // `searchmoves` for moves.
    let only = search.only.iter().filter_map(|m| m.to_move(&search.position)).map(notation::uci);
    match only.collect::<Vec<_>>().join(" ") {
        moves if moves.is_empty() => limit,
        moves => format!("{limit} searchmoves {moves}"),
    }
}
