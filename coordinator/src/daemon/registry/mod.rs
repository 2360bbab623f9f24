//! The operations that a daemon knows, and who may ask for each.

mod editor;
mod entry;

pub use entry::Entry;
use entry::{quick, run};
use tabiya_shared::text::excerpt;

use super::Access;
use crate::{
    error::Result,
    operations::{
        Operation,
        almanac::Almanac,
        analyse::AnalysePositions,
        analyses::{ExportAnalyses, ImportAnalyses},
        build::{Build, FitModel},
        evaluate::Evaluate,
        ingest::{
            Ingest,
            sources::{ListSources, RemoveSources},
        },
        maintenance::{Snapshot, StoreCheck, StoreRepair, StoreStats},
        matches::Match,
        query::{Query, QueryBatch},
        releases::{
            FetchRelease, ListReleases, PromoteRelease, Rebuild, RebuildRecipe, ShowRelease,
        },
        review::Review,
        study::WriteStudy,
        suite::Suite,
    },
};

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
    run::<RemoveSources>(Access::Admin),
    run::<StoreRepair>(Access::Admin),
    run::<Rebuild>(Access::Admin),
    run::<RebuildRecipe>(Access::Admin),
    quick::<ListReleases>(Access::Read),
    quick::<ShowRelease>(Access::Read),
    quick::<FetchRelease>(Access::Read),
    quick::<PromoteRelease>(Access::Admin),
];

fn all() -> impl Iterator<Item = &'static Entry> {
    [OPERATIONS, editor::OPERATIONS].into_iter().flatten()
}

/// The token that `O` needs, at any door.
pub fn access<O: Operation>() -> Access {
    find(O::NAME).expect("an operation with a route is in the registry").access
}

pub fn find(name: &str) -> Result<&'static Entry> {
    all().find(|entry| entry.name == name).ok_or_else(|| {
        let known: Vec<_> = all().map(|entry| entry.name).collect();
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
        let lax: Vec<_> = all().filter(is_lax).map(|entry| entry.name).collect();
        assert_eq!(lax, [""; 0]);
    }
}
