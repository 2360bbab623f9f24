//! What Tabiya must know of a way to lay a book out in flash. Each such format fills in one
//! [`FlashFormat`] in its own file, and nothing else knows its particulars.

use super::{BookError, Entry, records::Record};
use crate::{c_source::Definition, keys::DeviceKey};

/// The entries in the file's order, and their number if the file declares it.
pub(super) type Contents = (Vec<Entry>, Option<u64>);

pub(super) struct FlashFormat {
    /// Its word on the command line.
    pub name: &'static str,
    /// What a build calls its C source.
    pub file_name: &'static str,
    /// How the name of its array ends. Source with no such array has the default layout.
    pub symbol: Option<&'static str>,
    pub read: fn(&[Definition]) -> Result<Contents, BookError>,
    pub write: fn(&[Record<DeviceKey>]) -> Result<String, BookError>,
    /// The bytes that the records take, if it can hold them.
    pub size: fn(&[Record<DeviceKey>]) -> Option<usize>,
    /// The entries that are sure to fit in so many bytes, with weights or without.
    pub capacity: fn(usize, bool) -> usize,
    /// A few more entries than a real book fits in so many bytes.
    pub likely_capacity: fn(usize) -> usize,
}
