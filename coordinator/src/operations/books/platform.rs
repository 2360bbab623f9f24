//! The kinds of firmware that a book is written for, and the flash that it takes in them.

use std::{collections::HashMap, sync::LazyLock};

use serde::{Deserialize, Serialize};
use tabiya_shared::{book::Layout, keys::Keys};

/// The bytes of each part of the probe, as GCC links it at `-Os`. The tests compare their sums with
/// the linkers'.
static SIZES: LazyLock<HashMap<Target, HashMap<String, usize>>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../firmware/sizes.json")).expect("it is a table")
});
/// What follows a book in flash begins at a multiple of this.
const ALIGNMENT: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Platform {
    /// The form in which the book and its probe are written
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub kit: Kit,
    /// The chip that the C probe's flash and stack are stated for [default: cortex-m4, or avr with
    /// --kit arduino]
    #[arg(long, value_name = "CHIP", ignore_case = true)]
    pub target: Option<Target>,
    /// Count the Micro-Max adapter in the flash and the stack
    #[arg(long)]
    pub adapter: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kit {
    #[default]
    C,
    Arduino,
    Micropython,
    Rust,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    CortexM0,
    #[default]
    CortexM4,
    Avr,
}

/// What a book and the C probe take on one chip.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    pub target: Target,
    /// Whether the Micro-Max adapter is counted.
    pub adapter: bool,
    /// The flash of the book, the probe and any key table together.
    pub total_bytes: usize,
    pub stack_bytes: usize,
}

impl Platform {
    /// That of a book of `bytes`.
    pub fn footprint(self, bytes: usize, layout: Layout, keys: &Keys, is_named: bool) -> Footprint {
        let usual = if self.kit == Kit::Arduino { Target::Avr } else { Target::CortexM4 };
        let (target, adapter) = (self.target.unwrap_or(usual), self.adapter);
        let size = |part: &str| SIZES[&target][part];
        let probe = size(&format!("{}{layout}", if is_named { "named " } else { "" }));
        let table = format!("table, en passant {}", keys.scheme.en_passant);
        let code = probe + if keys.is_computed() { 0 } else { size(&table) };
        let adapted = |part| if adapter { size(part) } else { 0 };
        let total_bytes = bytes.next_multiple_of(ALIGNMENT) + code + adapted("adapter");
        Footprint {
            target,
            adapter,
            total_bytes,
            stack_bytes: size("stack") + adapted("adapter stack"),
        }
    }
}

impl Footprint {
    /// How many more bytes of book would fit into `total`.
    pub fn room(self, total: usize) -> usize {
        total.saturating_sub(self.total_bytes) / ALIGNMENT * ALIGNMENT
    }

    /// What it says of a book of `bytes`.
    pub fn sentence(self, bytes: usize) -> String {
        let Footprint { total_bytes, stack_bytes, .. } = self;
        let target = serde_json::json!(self.target).to_string().replace('"', "");
        let adapter = if self.adapter { " and the adapter" } else { "" };
        format!(
            "The book takes {bytes} bytes of flash, and {total_bytes} with the C probe{adapter} on {target}. A look-up needs {stack_bytes} bytes of stack."
        )
    }
}
