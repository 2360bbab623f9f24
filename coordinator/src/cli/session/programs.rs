//! Refuses a daemon whose workers do not have what a command's flags ask for.
//!
//! No request names a program. So the client identifies the programs that its flags name, and
//! compares their fingerprints with those of the workers.

use humantime::format_duration;
use tabiya_shared::message;
use tabiya_worker::{
    devices::Program,
    programs::Programs,
    uci::{Engine, EngineArgs},
};

use super::{Client, Watch};
use crate::{
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::matches::Identify,
};

impl Client {
    /// Fails unless the workers have the engine and the timeout of `args`, and `programs`.
    pub(super) fn require(&mut self, args: &WorkerArgs, programs: &[Program]) -> Result<()> {
        let progress = Watch::Shown.progress();
        if args.workers.is_some() {
            progress.note(message!("own-workers"));
        }
        let EngineArgs { engine, engine_option, engine_timeout } = &args.engine;
        let asks_engine = engine.is_some() || !engine_option.is_empty();
        let programs: Vec<_> = programs.iter().filter(|program| !program.is_bare_name()).collect();
        if !asks_engine && programs.is_empty() && engine_timeout.is_none() {
            return Ok(());
        }

        let engine = asks_engine.then(|| Engine::identify_known(&args.engine, |_| false));
        let engine = engine.transpose().map_err(|error| Kind::Job.error(error))?;
        let identify = |program: &&Program| Programs::new(&args.engine).add(program);
        let devices: Result<Vec<_>, _> = programs.iter().map(identify).collect();
        let devices = devices.map_err(|error| Kind::Job.error(error))?;
        progress.note(message!("comparing-programs"));
        let names = programs.iter().map(|program| program.name.clone()).collect();
        let theirs = self.call(Watch::Silent, Identify { engine: asks_engine, devices: names })?;

        if let Some((asked, found)) = engine.zip(theirs.engine)
            && asked.to_string() != found
        {
            bail!(Invalid, "daemon-other-engine", asked, found);
        }
        for ((program, asked), found) in programs.iter().zip(devices).zip(theirs.devices) {
            if asked.to_string() != found {
                let (name, path) = (&program.name, program.path.display());
                bail!(Invalid, "daemon-other-device", path, asked, name, found);
            }
        }
        let Some(asked) = *engine_timeout else { return Ok(()) };
        if theirs.timeouts.is_empty() {
            bail!(Unavailable, "no-worker");
        }
        if let Some(&found) = theirs.timeouts.iter().find(|t| t.as_millis() != asked.as_millis()) {
            let [asked, found] = [asked, found].map(format_duration);
            bail!(Invalid, "daemon-other-timeout", asked, found);
        }
        Ok(())
    }
}
