//! Gives idle engines the searches that a run will probably ask for next.
//!
//! Their answers only go into the store, so no result depends on which of them were run. A guess
//! is handed out only while an engine has nothing else to do, for this run or any other.

use std::{
    collections::HashSet,
    sync::Arc,
    thread::{self, JoinHandle},
    vec,
};

use parking_lot::{Condvar, Mutex};
use tabiya_shared::analysis::{Analysis, Search};

use super::analyses::{self, Analysed, Batch, Key};
use crate::{
    context::Context,
    error::{Error, Result},
    jobs::Ticket,
};

/// Dropping it calls off the guesses that are still running.
#[derive(Default)]
pub struct Lookahead {
    shared: Arc<(Mutex<State>, Condvar)>,
    /// There is none until the store has lacked an answer, so a repeated run searches nothing.
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct State {
    waiting: vec::IntoIter<Search>,
    /// What a shallower build of the same book searched. These come after the guesses that wait.
    expected: vec::IntoIter<Search>,
    running: Vec<Ticket<Analysis>>,
    /// The guesses that were handed out, and that the run has not asked for so far.
    unclaimed: HashSet<Key>,
    is_over: bool,
}

impl Lookahead {
    /// As [`analyses::analyse`], in a stage that counts nodes. Until the next call, idle engines
    /// get what `guess` gives. The nodes of a guess count as searched once it is asked for.
    pub fn analyse(
        &mut self,
        context: &Context,
        searches: &[Search],
        guess: &dyn Fn() -> Vec<Search>,
    ) -> Result<Analysed> {
        let mut state = self.shared.0.lock();
        state.waiting = Default::default();
        context.jobs.search_log.iter().for_each(|log| log.note(searches));
        let batch = Batch::submit(context, searches, |search| search.effort.work())?;
        let claimed = batch.stored_nodes().filter(|(key, _)| state.unclaimed.remove(*key));
        let guessed = claimed.fold(0, |sum: u64, (_, nodes)| sum.saturating_add(nodes));
        drop(state);
        context.progress.spend(guessed);

        if self.thread.is_none() && !batch.is_stored() {
            let expected = context.jobs.search_log.as_ref().map(|log| log.take_expected());
            self.shared.0.lock().expected = expected.unwrap_or_default().into_iter();
            let (shared, context) = (self.shared.clone(), context.clone());
            let thread = thread::Builder::new().name("lookahead".into());
            let thread = thread.spawn(move || hand_out(&shared, &context));
            self.thread = Some(thread.map_err(Error::no_thread)?);
        }
        if self.thread.is_some() {
            let guesses = guess();
            self.shared.0.lock().waiting = guesses.into_iter();
            self.shared.1.notify_one();
        }
        let analysed = batch.wait()?;
        Ok(Analysed { nodes: analysed.nodes.saturating_add(guessed), ..analysed })
    }
}

fn hand_out((state, wake): &(Mutex<State>, Condvar), context: &Context) {
    loop {
        let is_idle = context.jobs.has_idle_engine();
        let mut state = state.lock();
        if state.is_over {
            return;
        } else if state.waiting.len() + state.expected.len() == 0 {
            wake.wait(&mut state);
        } else if is_idle
            && let Some(search) = state.waiting.next().or_else(|| state.expected.next())
        {
            // Whatever fails here fails again, and is reported, if the run asks for this search.
            if let Ok(Some(task)) = analyses::unless_stored(context, &search)
                && state.unclaimed.insert(task.key)
            {
                state.running.retain(Ticket::is_open);
                state.running.push(task.submit(&context.jobs));
            }
        }
    }
}

impl Drop for Lookahead {
    fn drop(&mut self) {
        self.shared.0.lock().is_over = true;
        self.shared.1.notify_one();
        self.thread.take().map(JoinHandle::join);
    }
}
