//! The paths and names of earlier releases, for programs that were written against them. Nothing in
//! this crate uses them.
#![allow(missing_docs)]

pub mod top {
    pub use crate::operations::ingest;
    pub use crate::{daemon::runs, operations::source};

    pub mod almanac {
        pub use crate::operations::almanac::{EngineCheck as Verdict, *};
    }
    pub mod analyses {
        pub use crate::{engines::analyses::*, operations::analyse::Analyse};
    }
    pub mod books {
        pub use crate::{flags::KeyArgs, operations::books::*};
    }
    pub mod build {
        pub use crate::{
            flags::{BuildArgs, EffortArgs},
            operations::build::*,
        };

        /// [`likeliest_gaps`], which panics where that gives an error: on a damaged store.
        pub fn gaps(
            store: &crate::store::Store,
            book: &tabiya_shared::book::Book,
            keys: &tabiya_shared::keys::Keys,
            side: tabiya_shared::side::Side,
            limit: usize,
        ) -> Vec<tabiya_shared::optimiser::Gap> {
            likeliest_gaps(store, book, keys, side, limit)
                .unwrap_or_else(|damage| panic!("{damage}"))
        }
    }
    pub mod evaluate {
        pub use crate::operations::{books::ReportedGap as WayOut, evaluate::*};
    }
    pub mod explorer {
        pub use crate::{
            daemon::explorer::{grpc, http},
            operations::query::*,
        };
    }
    pub mod operation {
        pub use crate::operations::Operation;
    }
    pub mod schedule {
        pub use crate::{daemon::schedule::*, flags::Recipe, operations::releases::*};
    }
    pub mod server {
        pub use crate::{
            daemon::{Access, Addresses, Caller, Daemon, MAX_REQUEST, Server, blocking, registry},
            flags::ServeArgs,
        };
    }
    pub mod session {
        pub use crate::{cli::session::*, jobs::WorkerArgs};
    }
    pub mod web {
        pub use crate::{daemon::web::*, flags::PageArgs};
    }
}

pub mod backup {
    pub use crate::operations::maintenance::Snapshot;
}

pub mod cli {
    pub use crate::table::table;

    pub mod args {
        pub use crate::flags::{FilterArgs, PositionArgs, PreferenceArgs};
    }
}

pub mod store {
    pub use crate::operations::maintenance as care;
}

impl crate::daemon::Daemon {
    /// The former name of [`run_cancellable`](Self::run_cancellable).
    pub async fn attend<T: Send + 'static>(
        &self,
        work: impl FnOnce(&crate::context::Context) -> crate::error::Result<T> + Send + 'static,
    ) -> crate::error::Result<T> {
        self.run_cancellable(work).await
    }
}
