//! Says which programs the workers have, so that a client can compare them with its own without
//! naming any.

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{context::Context, error::Result, operations::Operation};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Identify {
    /// Whether to identify the engine.
    pub engine: bool,
    /// The names of devices to identify.
    pub devices: Vec<String>,
}

/// Each program is given by its own name and its fingerprint.
#[derive(Serialize, Deserialize)]
pub struct Identified {
    pub engine: Option<String>,
    pub devices: Vec<String>,
    /// How long the workers let a program stay silent.
    pub timeouts: BTreeSet<Duration>,
}

impl Operation for Identify {
    const NAME: &'static str = "identify";
    type Output = Identified;

    fn run(self, Context { jobs, .. }: &Context) -> Result<Identified> {
        jobs.hub.forget_engine();
        let engine = self.engine.then(|| jobs.engine()).transpose()?;
        let devices = self.devices.iter().map(|name| Ok(jobs.device(name)?.to_string()));
        Ok(Identified {
            engine: engine.map(|engine| engine.to_string()),
            devices: devices.collect::<Result<_>>()?,
            timeouts: jobs.timeouts()?,
        })
    }
}
