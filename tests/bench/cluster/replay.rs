//! A real build, run again with each search answered from a recording after its recorded time.
//! The coordinator does all its real work, so the job graph and its serial parts are the true ones.

use std::{path::PathBuf, sync::Arc, time::Duration};

use tabiya_proto::v1;

use crate::{build, cluster, recording::Recording, simulated::Fleet, store_with};

const SLOTS_A_WORKER: u32 = 8;

#[derive(clap::Args)]
pub struct Replay {
    /// Games to build the book from
    games: PathBuf,
    /// Entries in the book
    #[arg(long, default_value = "1500")]
    budget: u32,
    /// The build's `--nodes`
    #[arg(long, default_value = "12000")]
    nodes: String,
    /// The engine of the real build
    #[arg(long, default_value = "/usr/games/stockfish")]
    engine: String,
    /// Each replayed search lasts this many times as long as it did, as in a deeper build
    #[arg(long, value_delimiter = ',', default_value = "1")]
    stretch: Vec<u32>,
    /// The sizes of the simulated clusters
    #[arg(long, value_delimiter = ',', default_value = "64,256")]
    slots: Vec<u32>,
    /// A file that keeps the recording for another run with the same flags
    #[arg(long)]
    recording: Option<PathBuf>,
}

impl Replay {
    pub fn run(&self) {
        let (games, flags) = (&crate::absolute(&self.games), ["--nodes", &self.nodes]);
        let record = || Recording::new(games, self.budget, &flags, &self.engine);
        let recording = Recording::kept(self.recording.as_deref(), record);
        let answers = Arc::new(recording.answers());
        let seconds: f64 = answers.values().map(|(took, _)| took.as_secs_f64()).sum();
        println!("{} searches took {seconds:.1} s", answers.len());

        for (&stretch, &slots) in
            self.stretch.iter().flat_map(|stretch| self.slots.iter().map(move |n| (stretch, n)))
        {
            let sandbox = store_with(games);
            let (coordinator, _redis) = cluster(&sandbox);
            let answers = answers.clone();
            let answer = Box::new(move |job: &v1::Assignment| {
                let (took, result) = answers[&job.id].clone();
                (took * stretch, result)
            });
            let shape = (slots / SLOTS_A_WORKER, SLOTS_A_WORKER);
            let fleet = Fleet::join(&coordinator, shape, recording.engine.clone(), answer);
            let flags = [&flags[..], &["--coordinator", &coordinator.grpc]].concat();
            let (replay, replayed) = build(&sandbox, self.budget, &flags);
            assert!(replayed == recording.book, "the books differ");

            let asked = seconds * f64::from(stretch);
            let worked: f64 = fleet.worked().iter().map(Duration::as_secs_f64).sum();
            let (alone, _) = build(&sandbox, self.budget, &flags);
            println!(
                "simulated, {slots} slots, searches stretched {stretch} times: {replay:.1} s, and \
                 {:.1} times as fast as the {asked:.0} s of its searches on one slot; the slots did \
                 {:.2} times that work, and the build takes {alone:.1} s when every search is stored",
                asked / replay,
                worked / asked,
            );
        }
    }
}
