//! `tabiya almanac`.

use super::Global;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _global: &Global) -> Result<()> {
        match self {}
    }
}
