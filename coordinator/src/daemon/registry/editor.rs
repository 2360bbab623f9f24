//! The operations of the book editor.

use super::entry::{Entry, quick};
use crate::{
    daemon::Access,
    operations::edit::{
        CloseBook, EditBook, ExportBook, ListBooks, OpenBook, RedoEdit, RereadBook, SaveBook,
        ShowBook, UndoEdit, UploadBook,
    },
};

pub(super) const OPERATIONS: &[Entry] = &[
    Entry { local_only: true, ..quick::<OpenBook>(Access::Admin) },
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
