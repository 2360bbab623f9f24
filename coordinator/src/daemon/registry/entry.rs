//! An operation as the daemon holds it, whatever its type.

use crate::{
    context::Context,
    daemon::Access,
    error::Result,
    operations::{Operation, from_json, source::Source, to_json},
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
pub(super) const fn quick<O: Operation>(access: Access) -> Entry {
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
pub(super) const fn run<O: Operation>(access: Access) -> Entry {
    Entry { is_run: true, ..quick::<O>(access) }
}
