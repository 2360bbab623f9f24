//! Reads a whole store, looking for damage, and changes nothing.

use std::{collections::BTreeSet, path::Path};

use tabiya_shared::{message, message::Message};

use super::{
    Store,
    contents::Contents,
    folder::{self, DATABASE, INDEXES, TEMPORARY},
    games::index_file::{self, IndexFile},
    records::{self, RecordCopies},
    saved,
};
use crate::error::{Error, Kind, Result};

impl Store {
    /// What is wrong with the store in `folder`, which is not opened. Fails if it is in use.
    pub fn faults_in(folder: &Path) -> Result<Vec<Message>> {
        folder::require_store(folder)?;
        let _lock = folder::lock_unchanged(folder)?;
        faults(folder)
    }

    /// What is wrong with this store.
    pub fn faults(&self) -> Result<Vec<Message>> {
        let mut faults = Vec::from_iter(self.0.records.journal_fault()?);
        let _frozen = (self.0.saving.write(), self.game_store().freeze());
        faults.extend(file_faults(self.folder(), &self.contents()?, folder::FORMAT_VERSION)?);
        Ok(faults)
    }

    /// Reads every record.
    pub(super) fn contents(&self) -> Result<Contents> {
        self.0.records.read_all(|all| {
            let mut contents = Contents::default();
            all(&mut |change| contents.take(change)).map(|()| contents)
        })
    }
}

pub(super) fn faults(folder: &Path) -> Result<Vec<Message>> {
    match folder::refuse_half_restored(folder).and_then(|()| folder::version(folder)) {
        Err(error) => Ok(vec![fault(error)?]),
        Ok(1) => {
            let (mut contents, path) = (Contents::default(), folder.join(DATABASE));
            let unread = records::read_database(&path, &folder.join(TEMPORARY), &mut |change| {
                contents.take(change)
            })?;
            Ok(unread.into_iter().chain(file_faults(folder, &contents, 1)?).collect())
        }
        Ok(_) => current_faults(folder),
    }
}

/// The faults of a store that is known to have the current format. A missing version is none,
/// since the journal gives it too.
pub(super) fn current_faults(folder: &Path) -> Result<Vec<Message>> {
    let (copies, mut contents) = (RecordCopies::of(folder)?, Contents::default());
    copies.read(&folder.join(TEMPORARY), &mut |change| contents.take(change))?;
    let in_records = copies.journal_fault().into_iter().chain(copies.database_fault());
    Ok(in_records.chain(file_faults(folder, &contents, folder::FORMAT_VERSION)?).collect())
}

fn file_faults(folder: &Path, contents: &Contents, version: u32) -> Result<Vec<Message>> {
    let mut faults = Vec::from_iter(contents.doubt.clone());
    let index = |name: &str| folder.join(INDEXES).join(name);
    let indexes = contents.catalog.listed().map(|record| match version {
        1 => index_file::read_whole(&index(&record.file)).map(drop),
        _ => IndexFile::listed(folder, record.clone()).check(),
    });
    // An upgrade that was killed may have left a file and its checksum out of step, until it goes on.
    let is_upgrading = folder.join(folder::UPGRADING).exists();
    let saved = contents.saved.iter().filter(|_| !is_upgrading);
    let saved = saved.map(|(name, &checksum)| saved::read(folder, name, checksum).map(drop));
    for error in indexes.chain(saved).filter_map(Result::err) {
        faults.push(fault(error)?);
    }
    // Format 1 did not note the files that it was writing, and a kill leaves a part of one.
    for name in contents.catalog.strays(folder) {
        if version > 1 || index_file::read_whole(&index(&name)).is_ok() {
            faults.push(message!("store-stray-index", path = index(&name).display()));
        }
    }
    let listed: BTreeSet<_> = contents.sources.values().collect();
    let holding: BTreeSet<_> =
        contents.catalog.indexes.iter().flat_map(|record| record.sources.keys()).collect();
    for source in holding.difference(&listed) {
        faults.push(message!("store-unlisted-source", number = source.0));
    }
    Ok(faults)
}

/// An error as a finding, without its advice, unless it says nothing of the store.
fn fault(error: Error) -> Result<Message> {
    match error.kind {
        _ if error.message.code() == "store-damage" => Ok(error.message.args()["fault"].clone()),
        Kind::Store | Kind::Io => Ok(error.message),
        _ => Err(error),
    }
}

/// A `fault` that was found in a copy of a store, with each file of that `folder` named by `name`.
pub(super) fn relocated(
    fault: &Message,
    folder: &Path,
    name: &dyn Fn(&Path) -> Message,
) -> Message {
    let mut fault = fault.clone();
    match &mut fault {
        Message::Coded { args, .. } => {
            args.values_mut().for_each(|arg| *arg = relocated(arg, folder, name))
        }
        Message::Text(text) => {
            if let Ok(file) = Path::new(text).strip_prefix(folder)
                && file != ""
            {
                return name(file);
            }
        }
    }
    fault
}
