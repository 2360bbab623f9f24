//! Which engine answers searches. There is one at a time, so no book mixes two.
//!
//! It is the coordinator's own, if that has one. Otherwise it is the first worker's, for as long
//! as any worker has it or any run uses it.

use std::{
    fs,
    sync::{Arc, Weak},
};

use tabiya_proto::v1;
use tabiya_worker::uci::{Engine, EngineArgs, EngineError};

use crate::{
    error::{Error, Kind, Result},
    store::{Store, Table},
};

pub struct Engines {
    /// `None` if the coordinator is to have no engine of its own.
    args: Option<EngineArgs>,
    /// Names and fingerprints by their program's stamp, so that a warm build starts no engine.
    known: Table<(String, u64)>,
    own: Option<Arc<v1::Engine>>,
    adopted: Weak<v1::Engine>,
}

impl Engines {
    pub fn new(store: &Store, args: Option<EngineArgs>) -> Result<Engines> {
        Ok(Engines { args, known: store.table("engines")?, own: None, adopted: Weak::new() })
    }

    /// The engine in use, without looking for one.
    pub fn current(&self) -> Option<Arc<v1::Engine>> {
        self.own.clone().or_else(|| self.adopted.upgrade())
    }

    pub fn has_own(&self) -> bool {
        self.own.is_some()
    }

    /// The engine in use, or else the coordinator's own.
    pub fn find(&mut self) -> Result<Option<Arc<v1::Engine>>> {
        if let (None, Some(args)) = (self.current(), &self.args) {
            let stamp = stamp(args)?;
            let engine = match self.known.get(&stamp)? {
                Some((name, fingerprint)) => v1::Engine { name, fingerprint },
                None => {
                    let identify = || Engine::start(args)?.identify();
                    let engine = identify().or_else(|_| identify()).map_err(failure)?;
                    self.known.put(&stamp, &(engine.name.clone(), engine.fingerprint))?;
                    engine
                }
            };
            self.own = Some(Arc::new(engine));
        }
        Ok(self.current())
    }

    /// Forgets the coordinator's own engine, which is identified again when it is next needed.
    pub fn doubt(&mut self) -> Result<()> {
        let (Some(args), Some(own)) = (&self.args, self.own.take()) else { return Ok(()) };
        self.adopted = Arc::downgrade(&own);
        stamp(args).map_or(Ok(()), |stamp| self.known.remove(stamp))
    }
}

/// Changes whenever the program or its options do.
fn stamp(args: &EngineArgs) -> Result<String> {
    let path = args.locate().map_err(failure)?;
    let file = fs::metadata(&path).map_err(|cause| Error::io("read", &path, cause))?;
    let options: Vec<_> = args.engine_option.iter().map(ToString::to_string).collect();
    Ok(format!("{} {} {:?} {options:?}", path.display(), file.len(), file.modified().ok()))
}

fn failure(error: EngineError) -> Error {
    Kind::Job.error(error)
}
