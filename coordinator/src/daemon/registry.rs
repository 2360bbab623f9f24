//! The operations that a daemon knows, and who may ask for each.

use tabiya_shared::text::excerpt;

use super::Access;
use crate::{
    context::Context,
    error::Result,
    operations::{
        Operation,
        almanac::Almanac,
        analyse::AnalysePositions,
        analyses::{ExportAnalyses, ImportAnalyses},
        build::{Build, FitModel},
        device::CheckDevice,
        edit::{
            BuildBook, CheckBook, CloseBook, ConfigureBook, EditBook, ExportBook, ExportFirmware,
            ListBooks, MatchBook, OpenBook, RedoEdit, RereadBook, SaveBook, ShowBook, UndoEdit,
            UploadBook,
        },
        evaluate::Evaluate,
        from_json,
        ingest::{
            Ingest,
            sources::{ListSources, RemoveSources},
        },
        maintenance::{Snapshot, StoreCheck, StoreRepair, StoreStats},
        matches::{Identify, Match},
        query::{Query, QueryBatch},
        releases::{
            FetchRelease, ListReleases, PromoteRelease, Rebuild, RebuildRecipe, ShowRelease,
        },
        review::Review,
        source::Source,
        study::WriteStudy,
        suite::Suite,
        to_json,
    },
};

type Vet<'a> = &'a dyn Fn(&mut [Source]) -> Result<()>;

/// An operation, with its input and output as JSON.
pub struct Entry {
    pub name: &'static str,
    pub access: Access,
    /// Whether it makes sense only on the daemon's own machine.
    pub local_only: bool,
    /// Whether it is recorded as a run, or answered at once.
    pub is_run: bool,
    /// Checks the input, and gives it back with the sources that the function made of its own.
    pub prepare: fn(&[u8], Vet) -> Result<String>,
    pub run: fn(&[u8], &Context) -> Result<String>,
}

/// An operation that is answered while its client waits, and leaves no record.
const fn quick<O: Operation>(access: Access) -> Entry {
    Entry {
        name: O::NAME,
        access,
        local_only: false,
        is_run: false,
        prepare: |json, vet| {
            let mut operation: O = from_json(json)?;
            operation.check()?;
            vet(operation.sources())?;
            to_json(&operation)
        },
        run: |json, context| to_json(&from_json::<O>(json)?.run(context)?),
    }
}

/// An operation that is recorded, and outlives its client and the daemon.
const fn run<O: Operation>(access: Access) -> Entry {
    Entry { is_run: true, ..quick::<O>(access) }
}

/// One line an operation.
const OPERATIONS: &[Entry] = &[
    quick::<Query>(Access::Read),
    quick::<QueryBatch>(Access::Read),
    quick::<ExportAnalyses>(Access::Read),
    quick::<WriteStudy>(Access::Read),
    quick::<ListSources>(Access::Read),
    quick::<StoreStats>(Access::Read),
    quick::<StoreCheck>(Access::Admin),
    Entry { local_only: true, ..quick::<Snapshot>(Access::Admin) },
    run::<AnalysePositions>(Access::Admin),
    run::<ImportAnalyses>(Access::Admin),
    run::<Almanac>(Access::Admin),
    run::<Build>(Access::Admin),
    run::<FitModel>(Access::Admin),
    run::<Evaluate>(Access::Admin),
    run::<Review>(Access::Admin),
    run::<Suite>(Access::Admin),
    run::<Ingest>(Access::Admin),
    run::<Match>(Access::Admin),
    run::<CheckDevice>(Access::Admin),
    run::<RemoveSources>(Access::Admin),
    run::<StoreRepair>(Access::Admin),
    run::<Rebuild>(Access::Admin),
    run::<RebuildRecipe>(Access::Admin),
    quick::<ListReleases>(Access::Read),
    quick::<ShowRelease>(Access::Read),
    quick::<FetchRelease>(Access::Read),
    quick::<PromoteRelease>(Access::Admin),
    quick::<Identify>(Access::Admin),
    Entry { local_only: true, ..quick::<OpenBook>(Access::Admin) },
    quick::<ListBooks>(Access::Read),
    quick::<ShowBook>(Access::Read),
    quick::<ExportBook>(Access::Read),
    quick::<ExportFirmware>(Access::Read),
    quick::<UploadBook>(Access::Admin),
    quick::<EditBook>(Access::Admin),
    quick::<UndoEdit>(Access::Admin),
    quick::<RedoEdit>(Access::Admin),
    quick::<SaveBook>(Access::Admin),
    quick::<RereadBook>(Access::Admin),
    quick::<CloseBook>(Access::Admin),
    quick::<CheckBook>(Access::Admin),
    quick::<ConfigureBook>(Access::Admin),
    run::<BuildBook>(Access::Admin),
    run::<MatchBook>(Access::Admin),
];

/// The token that `O` needs, at any door.
pub fn access<O: Operation>() -> Access {
    find(O::NAME).expect("an operation with a route is in the registry").access
}

pub fn find(name: &str) -> Result<&'static Entry> {
    OPERATIONS.iter().find(|entry| entry.name == name).ok_or_else(|| {
        let known: Vec<_> = OPERATIONS.iter().map(|entry| entry.name).collect();
        let (name, known) = (excerpt(name.as_bytes()), known.join(", "));
        error!(NotFound, "no-such-operation", name, known)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Kind;

    #[test]
    fn every_operation_refuses_a_field_that_it_does_not_know() {
        let is_lax = |entry: &&Entry| {
            let outcome = (entry.prepare)(br#"{"misspelt": 1}"#, &|_| Ok(()));
            !outcome.is_err_and(|error| error.kind == Kind::Invalid)
        };
        let lax: Vec<_> = OPERATIONS.iter().filter(is_lax).map(|entry| entry.name).collect();
        assert_eq!(lax, [""; 0]);
    }
}
