//! The searches of a real build, with how long each took.

use std::{collections::HashMap, fs, path::Path, time::Duration};

use prost::Message;
use tabiya_proto::v1::{self, outcome};
use tabiya_tests::cluster::{Relay, worker};

use crate::{build, cluster, store_with};

#[derive(Message)]
pub struct Recording {
    #[prost(message, required, tag = "1")]
    pub engine: v1::Engine,
    #[prost(bytes, tag = "2")]
    pub book: Vec<u8>,
    #[prost(message, repeated, tag = "4")]
    searches: Vec<v1::Outcome>,
}

impl Recording {
    /// The recording in `file`, which is made if there is none.
    pub fn kept(file: Option<&Path>, make: impl FnOnce() -> Recording) -> Recording {
        if let Some(file) = file.filter(|file| file.exists()) {
            return Recording::decode(&fs::read(file).unwrap()[..]).unwrap();
        }
        let recording = make();
        file.into_iter().for_each(|file| fs::write(file, recording.encode_to_vec()).unwrap());
        recording
    }

    pub fn new(games: &str, budget: u32, flags: &[&str], engine: &str) -> Recording {
        let sandbox = store_with(games);
        let (coordinator, _redis) = cluster(&sandbox);
        let relay = Relay::start(coordinator.grpc.trim_start_matches("http://"));
        let cores = std::thread::available_parallelism().unwrap().to_string();
        let _worker = worker(&relay.url, &["--slots", &cores, "--engine", engine]);
        let flags = [flags, &["--coordinator", &coordinator.grpc]].concat();
        let (seconds, book) = build(&sandbox, budget, &flags);
        println!("real, {cores} slots: {seconds:.1} s");

        let status = coordinator.status();
        let (name, fingerprint) =
            status["engine"].as_str().unwrap().split_once(" (fingerprint ").unwrap();
        let fingerprint = u64::from_str_radix(fingerprint.trim_end_matches(')'), 16).unwrap();
        let engine = v1::Engine { name: name.into(), fingerprint };
        Recording { engine, book, searches: relay.searches() }
    }

    /// Each search's time and result, by its job's id.
    pub fn answers(&self) -> HashMap<String, (Duration, v1::JobResult)> {
        let entry = |outcome: &v1::Outcome| match outcome.kind.clone()? {
            outcome::Kind::Result(result) => {
                Some((outcome.id.clone(), (Duration::from_micros(outcome.micros), result)))
            }
            outcome::Kind::Failure(_) => None,
        };
        self.searches.iter().filter_map(entry).collect()
    }
}
