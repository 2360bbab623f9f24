//! Where games come from.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One stream of PGN, plain or compressed, or of opening names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What the store knows it as: its full path, its URL, or `stdin`.
    pub name: String,
    /// Where its bytes are.
    pub location: Location,
}

/// Where a source's bytes are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    /// In a file on the machine that runs the operation.
    File(PathBuf),
    /// Behind an HTTP or HTTPS address.
    Url(String),
    /// On this process's standard input.
    Stdin,
}
