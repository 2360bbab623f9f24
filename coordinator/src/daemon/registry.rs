//! The operations that a daemon knows, and who may ask for each.

use tabiya_shared::text::excerpt;

use super::Access;
use crate::{
    context::Context,
    error::Result,
    operations::{
        Operation, almanac, analyse, analyses, build, device, edit, evaluate, from_json,
        ingest::{self, sources},
        maintenance, matches, query, releases, review,
        source::Source,
        study, suite, to_json,
    },
};

type Vet<'a> = &'a mut dyn FnMut(&mut [Source]) -> Result<()>;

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
    quick::<query::Query>(Access::Read),
    quick::<query::QueryBatch>(Access::Read),
    quick::<analyses::ExportAnalyses>(Access::Read),
    quick::<study::WriteStudy>(Access::Read),
    quick::<sources::ListSources>(Access::Read),
    quick::<maintenance::StoreStats>(Access::Read),
    quick::<maintenance::StoreCheck>(Access::Admin),
    Entry { local_only: true, ..quick::<maintenance::Snapshot>(Access::Admin) },
    quick::<maintenance::StorePrune>(Access::Admin),
    run::<analyse::AnalysePositions>(Access::Admin),
    run::<analyses::ImportAnalyses>(Access::Admin),
    run::<almanac::Almanac>(Access::Admin),
    run::<build::Build>(Access::Admin),
    run::<build::FitModel>(Access::Admin),
    run::<evaluate::Evaluate>(Access::Admin),
    run::<review::Review>(Access::Admin),
    run::<suite::Suite>(Access::Admin),
    run::<ingest::Ingest>(Access::Admin),
    run::<matches::Match>(Access::Admin),
    run::<device::CheckDevice>(Access::Admin),
    run::<sources::RemoveSources>(Access::Admin),
    run::<maintenance::StoreRepair>(Access::Admin),
    run::<releases::Rebuild>(Access::Admin),
    run::<releases::RebuildRecipe>(Access::Admin),
    quick::<releases::ListReleases>(Access::Read),
    quick::<releases::ShowRelease>(Access::Read),
    quick::<releases::FetchRelease>(Access::Read),
    quick::<releases::PromoteRelease>(Access::Admin),
    quick::<matches::Identify>(Access::Admin),
    Entry { local_only: true, ..quick::<edit::OpenBook>(Access::Admin) },
    quick::<edit::ListBooks>(Access::Read),
    quick::<edit::ShowBook>(Access::Read),
    quick::<edit::ExportBook>(Access::Read),
    quick::<edit::ExportFirmware>(Access::Read),
    quick::<edit::UploadBook>(Access::Admin),
    quick::<edit::EditBook>(Access::Admin),
    quick::<edit::UndoEdit>(Access::Admin),
    quick::<edit::RedoEdit>(Access::Admin),
    quick::<edit::SaveBook>(Access::Admin),
    quick::<edit::RereadBook>(Access::Admin),
    quick::<edit::CloseBook>(Access::Admin),
    quick::<edit::CheckBook>(Access::Admin),
    quick::<edit::ConfigureBook>(Access::Admin),
    run::<edit::BuildBook>(Access::Admin),
    run::<edit::MatchBook>(Access::Admin),
];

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
            let outcome = (entry.prepare)(br#"{"misspelt": 1}"#, &mut |_| Ok(()));
            !outcome.is_err_and(|error| error.kind == Kind::Invalid)
        };
        let lax: Vec<_> = OPERATIONS.iter().filter(is_lax).map(|entry| entry.name).collect();
        assert_eq!(lax, [""; 0]);
    }
}
