//! Programs written against version 0.1.0 still compile.
//!
//! The four lists name every public path of that release, with its fields, variants, traits and
//! signatures. The macros here turn each into code that uses it as a program would, so a change
//! that breaks one fails to compile. Mend it in the crate's `released.rs`, never in the lists.

#![allow(dead_code, unused_imports, unreachable_patterns, clippy::all)]

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tabiya::{context::Context, operation::Operation};
use tabiya_proto::{Malformed, Task, v1};
use tabiya_shared::{
    almanac::{
        Runner,
        solver::{Part, Plan, SolveError, Workers},
    },
    analysis::{Analysis, Search},
    games::{Counts, GameCounts},
    optimiser::{Engine, Habits, Model, People},
    shakmaty::Chess,
};

/// A value of any type, for code that is compiled and never run.
fn any<T>() -> T {
    unreachable!()
}

trait Plain: Send + Sync + Clone + std::fmt::Debug {}
impl<T: Send + Sync + Clone + std::fmt::Debug> Plain for T {}

trait Serde: Serialize + DeserializeOwned {}
impl<T: Serialize + DeserializeOwned> Serde for T {}

macro_rules! functions {
    ($($($name:ident)::+($($input:ty),*) $(-> $output:ty)?),*) => {
        const _: fn() = || { $(let _ $(: $output)? = $($name)::+($(crate::any::<$input>()),*);)* };
    };
}

macro_rules! constants {
    ($($($name:ident)::+: $type:ty),*) => {
        const _: fn() = || { $(let _: $type = $($name)::+;)* };
    };
}

/// A struct or enum that is not `open` may gain no field or variant, as programs list them all.
macro_rules! part {
    (struct { $($field:tt: $type:ty),* }) => {
        let _ = This { $($field: crate::any::<$type>()),* };
    };
    (open struct { $($field:tt: $type:ty),* }) => {
        $(let _: &$type = &crate::any::<This>().$field;)*
    };
    (enum { $($name:ident $(($($item:ty),*))? $({ $($field:ident: $type:ty),* })?),* }) => {
        match crate::any::<This>() { $(This::$name { .. } => {})* }
        part!(open enum { $($name $(($($item),*))? $({ $($field: $type),* })?),* });
    };
    (open enum { $($name:ident $(($($item:ty),*))? $({ $($field:ident: $type:ty),* })?),* }) => {
        $(let _: This = This::$name $(($(crate::any::<$item>()),*))? $({ $($field: crate::any::<$type>()),* })?;)*
    };
    (impl [$($bounds:tt)*]) => {
        fn implements<T: $($bounds)*>() {}
        implements::<This>();
    };
    (const { $($name:ident: $type:ty),* }) => { constants!($(This::$name: $type),*); };
    (fn { $($name:ident $inputs:tt $(-> $output:ty)?),* }) => {
        functions!($(This::$name $inputs $(-> $output)?),*);
    };
}

macro_rules! a_type {
    ($type:ty; $($($word:ident)+ $([$($bounds:tt)*])? $({ $($body:tt)* })?);*) => {
        const _: fn() = || {
            type This = $type;
            $(part!($($word)+ $([$($bounds)*])? $({ $($body)* })?);)*
        };
    };
}

#[rustfmt::skip]
mod coordinator;
#[rustfmt::skip]
mod proto;
#[rustfmt::skip]
mod shared;
#[rustfmt::skip]
mod worker;

// These two cannot infer their type, so the lists leave them out.
const _: fn() = || {
    let _: tabiya::error::Result<()> = tabiya::runs::Runs::wait::<Program>(any(), 0);
    let _ = tabiya_worker::transfer::receive_message::<v1::Job>(any());
};

/// Implements each trait with only what the release required.
#[derive(Serialize, Deserialize)]
struct Program;

impl Operation for Program {
    const NAME: &'static str = "program";
    type Output = ();

    fn run(self, _: &Context) -> tabiya::error::Result<()> {
        any()
    }
}

impl Task for Program {
    type Output = ();

    fn job(&self) -> v1::Job {
        any()
    }

    fn output(&self, _: v1::JobResult) -> Result<(), Malformed> {
        any()
    }
}

impl Engine for Program {
    type Error = ();

    fn analyse(&mut self, _: &[Search], _: u64) -> Result<Vec<Analysis>, ()> {
        any()
    }
}

impl Workers for Program {
    type Error = SolveError;

    fn solve(&self, _: impl Iterator<Item = Part>) -> Result<Vec<Vec<Plan>>, SolveError> {
        any()
    }
}

impl Runner for Program {}

impl GameCounts for Program {
    fn counts(&self, _: &Chess) -> Counts {
        Counts::default()
    }
}

#[test]
fn old_names_do_what_they_did() {
    let people = People { model: &Model::default(), games: Some(&Program) };
    let Habits { games, moves } = people.habits(&Chess::default());
    assert_eq!((games, moves.len(), moves[0].play.to_string()), (0, 20, "e2-e4".into()));
}
