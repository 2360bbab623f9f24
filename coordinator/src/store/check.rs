//! Reads a whole store, looking for damage, and changes nothing.

use std::{collections::BTreeSet, path::Path};

use tabiya_shared::{message, message::Message};

use super::{
    Store,
    folder::{self, INDEXES, VERSION},
    games::{
        catalog::{self, Catalog},
        index_file::IndexFile,
    },
};
use crate::error::{Error, Kind, Result};

impl Store {
    /// What is wrong with the store in `folder`, which is not changed. Fails if it is in use.
    pub fn faults_in(folder: &Path) -> Result<Vec<Message>> {
        folder::require_store(folder)?;
        let _lock = folder::lock_unchanged(folder)?;
        let (store, mut faults) = match Store::as_it_lies(folder) {
            Err(error) if error.kind == Kind::Store => return Ok(vec![fault(error)?]),
            opened => opened?,
        };
        faults.extend(store.faults()?.iter().map(|fault| store.as_in(folder, fault)));
        Ok(faults)
    }

    /// A `fault` of this store, which may be a copy of that in `folder`, as one of the original.
    pub(super) fn as_in(&self, folder: &Path, fault: &Message) -> Message {
        relocated(fault, self.folder(), &|file| {
            Message::Text(folder.join(file).display().to_string())
        })
    }

    /// What is wrong with this store.
    pub fn faults(&self) -> Result<Vec<Message>> {
        let (folder, mut faults) = (self.folder(), Vec::new());
        // A store that is being made gets its version last.
        if folder.join(VERSION).exists() {
            faults.extend(self.0.records.copies()?.faults().into_iter().map(|(_, fault)| fault));
        }
        let _frozen = (self.0.records.saving.write(), self.game_store().freeze());
        let (catalog, saved) = (self.catalog()?, self.saved());
        let sources = self.all_sources()?.into_iter().map(|(_, source)| source.id).collect();
        faults.extend(self.doubt()?);
        let indexes =
            catalog.listed().map(|record| IndexFile::listed(folder, record.clone()).check());
        let saved = saved.listed("").into_iter().map(|name| saved.read(&name).map(drop));
        for error in indexes.chain(saved).filter_map(Result::err) {
            faults.push(fault(error)?);
        }
        for name in catalog.strays(folder) {
            faults.push(message!(
                "store-stray-index",
                path = folder.join(INDEXES).join(name).display()
            ));
        }
        let holding: BTreeSet<_> =
            catalog.indexes.iter().flat_map(|record| record.sources.keys().copied()).collect();
        for source in holding.difference(&sources) {
            faults.push(message!("store-unlisted-source", number = source.0));
        }
        Ok(faults)
    }

    pub(super) fn catalog(&self) -> Result<Catalog> {
        Catalog::of(&self.0.records.read())
    }

    /// Why the catalog may be out of date.
    pub(super) fn doubt(&self) -> Result<Option<Message>> {
        self.table(catalog::TABLE).get(catalog::DOUBT)
    }
}

/// An error as a finding, without its advice, unless it says nothing of the store.
pub(super) fn fault(error: Error) -> Result<Message> {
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
