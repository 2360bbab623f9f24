//! The operations of the book editor.

use super::entry::{Entry, quick, run};
use crate::{
    daemon::Access,
    operations::edit::{
        BuildBook, CheckBook, CloseBook, ConfigureBook, EditBook, ExportBook, ExportFirmware,
        ListBooks, MatchBook, OpenBook, RedoEdit, RereadBook, SaveBook, ShowBook, UndoEdit,
        UploadBook,
    },
};

pub(super) const OPERATIONS: &[Entry] = &[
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
