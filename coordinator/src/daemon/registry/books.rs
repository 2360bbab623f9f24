//! The operations that make books and almanacs.

use super::entry::{Entry, run};
use crate::{
    daemon::Access,
    operations::{
        almanac::TailoredAlmanac,
        build::{FitModel, TailoredBuild},
        evaluate::Evaluate,
    },
};

pub(super) const OPERATIONS: &[Entry] = &[
    run::<TailoredAlmanac>(Access::Admin),
    run::<TailoredBuild>(Access::Admin),
    run::<FitModel>(Access::Admin),
    run::<Evaluate>(Access::Admin),
];
