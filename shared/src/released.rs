//! The names that version 0.1.0 gave to items since renamed, kept so that programs written against
//! it still compile. Each module here is mounted in its namesake by one `pub use`, and nothing in
//! Tabiya uses it.

pub(crate) mod almanac {
    #[doc(hidden)]
    pub use crate::solver;
}

pub(crate) mod book {
    #[doc(hidden)]
    pub use crate::book::{AffectedEntry as Casualty, Verification as Verdict};
}

pub(crate) mod optimiser {
    #[doc(hidden)]
    pub use crate::optimiser::{
        MoveDistribution as Habits, MoveProbability as Habit, OpponentModel as People,
    };

    impl People<'_> {
        #[doc(hidden)]
        pub fn habits(&self, position: &shakmaty::Chess) -> Habits {
            self.distribution(position)
        }
    }
}

pub(crate) mod pgn {
    #[doc(hidden)]
    pub use crate::pgn::Location as Place;
}
