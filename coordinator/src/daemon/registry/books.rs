//! The operations that make books and almanacs.

use super::entry::{Entry, run};
use crate::{
    daemon::Access,
    operations::{
        almanac::Almanac,
        build::{FitModel, TailoredBuild},
        evaluate::Evaluate,
    },
};

pub(super) const OPERATIONS: &[Entry] = &[
    run::<Almanac>(Access::Admin),
    run::<TailoredBuild>(Access::Admin),
    run::<FitModel>(Access::Admin),
    run::<Evaluate>(Access::Admin),
];
