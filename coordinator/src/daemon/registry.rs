//! The operations that a daemon knows, and who may ask for each.

use tabiya_shared::text::excerpt;

use super::Access;
use crate::{
    context::Context,
    error::{Kind, Result},
    operations::{
        Operation,
        almanac::Almanac,
        analyse::Analyse,
        build::{FitModel, TailoredBuild},
        edit::{
            CloseBook, EditBook, ExportBook, ListBooks, OpenBook, RedoEdit, RereadBook, SaveBook,
            ShowBook, UndoEdit, UploadBook,
        },
        evaluate::Evaluate,
        from_json,
        ingest::{
            Ingest,
            sources::{ListSources, RemoveSources},
        },
        maintenance::{Snapshot, StoreCheck, StoreRepair, StoreStats},
        matches::Match,
        query::Query,
        releases::{
            FetchRelease, ListReleases, PromoteRelease, RebuildRecipe, RebuildRequest, ShowRelease,
            WithStanding,
        },
        source::Source,
        to_json,
    },
};

/// One line an operation.
const OPERATIONS: &[Entry] = &[
    quick::<Query>(Access::Read),
    quick::<ListSources>(Access::Read),
    quick::<StoreStats>(Access::Read),
    quick::<StoreCheck>(Access::Admin),
    Entry { local_only: true, ..quick::<Snapshot>(Access::Admin) },
    Entry { local_only: true, ..quick::<OpenBook>(Access::Admin) },
    run::<Almanac>(Access::Admin),
    run::<Analyse>(Access::Admin),
    run::<Ingest>(Access::Admin),
    run::<TailoredBuild>(Access::Admin),
    run::<FitModel>(Access::Admin),
    run::<Evaluate>(Access::Admin),
    run::<Match>(Access::Admin),
    run::<RemoveSources>(Access::Admin),
    run::<StoreRepair>(Access::Admin),
    run::<RebuildRequest>(Access::Admin),
    run::<RebuildRecipe>(Access::Admin),
    quick::<WithStanding<ListReleases>>(Access::Read),
    quick::<WithStanding<ShowRelease>>(Access::Read),
    quick::<FetchRelease>(Access::Read),
    quick::<WithStanding<PromoteRelease>>(Access::Admin),
    quick::<ListBooks>(Access::Read),
    quick::<ShowBook>(Access::Read),
    quick::<ExportBook>(Access::Read),
    quick::<UploadBook>(Access::Admin),
    quick::<EditBook>(Access::Admin),
    quick::<UndoEdit>(Access::Admin),
    quick::<RedoEdit>(Access::Admin),
    quick::<SaveBook>(Access::Admin),
    quick::<RereadBook>(Access::Admin),
    quick::<CloseBook>(Access::Admin),
];

type Vet<'a> = &'a dyn Fn(&mut [Source]) -> Result<()>;

/// An operation, with its input and output as JSON.
pub(crate) struct Entry {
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

/// The token that `O` needs, at any door.
pub(crate) fn access<O: Operation>() -> Access {
    find(O::NAME).expect("an operation with a route is in the registry").access
}

pub(crate) fn find(name: &str) -> Result<&'static Entry> {
    OPERATIONS.iter().find(|entry| entry.name == name).ok_or_else(|| {
        let known: Vec<_> = OPERATIONS.iter().map(|entry| entry.name).collect();
        let (name, known) = (excerpt(name.as_bytes()), known.join(", "));
        Kind::NotFound.error(format!("a coordinator has no operation `{name}`, only {known}"))
    })
}
