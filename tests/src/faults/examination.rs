//! Holds a store to its promises, after a fault.

use std::path::Path;

use serde_json::Value;

use super::{
    Daemon, Failure, Finding, Tree,
    item::Holdings,
    question::{Question, Topic},
    trial::Trial,
};

impl Trial<'_> {
    /// Checks and questions the store, each of whose answers must be right for one of `allowed`.
    /// Says whether it is sound.
    pub fn examine(&mut self, allowed: &[Holdings], check_first: bool) -> Result<bool, Finding> {
        let early = if check_first { Some(self.check()?) } else { None };
        let error = self.question("store", allowed)?;
        let faults = early.map_or_else(|| self.check(), Ok)?;
        match (&faults, error, &self.damage) {
            (None, Some(error), _) => {
                Err(Failure::WrongCheck.found(format!("sound, yet: {error}")))
            }
            (Some(faults), _, None) => {
                Err(Failure::WrongCheck.found(format!("no harm was done, yet: {faults}")))
            }
            (_, error, _) => {
                error.inspect(|error| self.expect_advice(error));
                Ok(faults.is_none())
            }
        }
    }

    /// Runs `store check`, for what it has against the store.
    pub fn check(&mut self) -> Result<Option<String>, Finding> {
        let before = Tree::read(&self.machine.path("store"));
        let ended = self.machine.run("store check")?;
        let after = Tree::read(&self.machine.path("store"));
        let is_data =
            |path: &&Path| !["lock", "owner", "tmp"].iter().any(|name| path.starts_with(name));
        let changed: Vec<_> = before.differences(&after).filter(is_data).collect();
        if !changed.is_empty() {
            self.record.findings.push(Failure::CheckWrote.found(format!("{changed:?}")));
        }
        let faults =
            (!ended.is_done()).then(|| format!("{} {}", ended.json["faults"], ended.log.trim()));
        self.log(format!("check: {:.300}", faults.as_deref().unwrap_or("sound")));
        Ok(faults)
    }

    /// Asks every question of the folder `store`, for the first error.
    pub fn question(
        &mut self,
        store: &str,
        allowed: &[Holdings],
    ) -> Result<Option<String>, Finding> {
        self.question_after(store, allowed, |_| {})
    }

    /// Does the same, but has `meddle` act once the daemon has started.
    pub fn question_after(
        &mut self,
        store: &str,
        allowed: &[Holdings],
        meddle: impl FnOnce(&mut Self),
    ) -> Result<Option<String>, Finding> {
        let machine = self.machine.clone();
        let daemon = match Daemon::start(&machine, store)? {
            Ok(daemon) => daemon,
            Err(ended) => {
                self.log(format!("{store} does not open: {:.300}", ended.log.trim()));
                self.record.errors += 1;
                return Ok(Some(ended.log));
            }
        };
        meddle(self);
        let outputs: Vec<_> = allowed[0].outputs.keys().map(|&run| Question::output(run)).collect();
        let questions = self.reference.questions.iter().chain(&outputs);
        let answers =
            daemon.ask_all(questions.clone().map(|question| question.request.as_str()))?;
        daemon.stop()?;

        let mut errors = Vec::new();
        for question in questions {
            match &answers[question.request.as_str()] {
                Ok(answer) => {
                    self.judge(question, answer, allowed).map_err(|finding| finding.at(store))?
                }
                Err(error) => errors.push(format!("{}: {error}", question.request)),
            }
        }
        self.log(format!(
            "{store} gives {} answers and {} errors",
            answers.len() - errors.len(),
            errors.len()
        ));
        self.record.errors += errors.len() as u64;
        Ok(errors.into_iter().next())
    }

    /// Fails unless `answer` is right for one of `allowed`.
    pub fn judge(
        &mut self,
        question: &Question,
        answer: &Value,
        allowed: &[Holdings],
    ) -> Result<(), Finding> {
        let (given, reference) = (question.essence(answer), self.reference);
        if allowed.iter().any(|held| reference.answer(question, held) == given) {
            self.record.right_answers += 1;
            return Ok(());
        }
        let due = reference.answer(question, &allowed[0]);
        let is_short = match (&question.topic, given.as_object().zip(due.as_object())) {
            (Topic::Sources, Some((given, due))) => given.len() < due.len(),
            _ => given.is_null(),
        };
        let failure = if is_short { Failure::LostData } else { Failure::WrongAnswer };
        let [given, due] = [given, due].map(|value| value.to_string());
        Err(failure.found(format!("{} gives {given:.400} for {due:.400}", question.request)))
    }

    /// An error about damage must say what to do.
    pub fn expect_advice(&mut self, error: &str) {
        if !error.contains("store repair") {
            self.record.findings.push(Failure::UnclearError.found(error));
        }
    }

    /// Looks for temporary files. Those beside a book or a backup stay until a command writes there
    /// again.
    pub fn expect_no_leftovers(&mut self, beside_books: bool) {
        let is_leftover = |path: &std::path::PathBuf| {
            let (text, name) =
                (path.to_string_lossy(), path.file_name().unwrap().to_string_lossy());
            let is_temporary = name.starts_with('.') && name != ".tabiya-files.json";
            let is_spared =
                path.starts_with("store/set-aside") || !text.starts_with("store/") && !beside_books;
            (is_temporary || text.starts_with("store/tmp/")) && !is_spared
        };
        let left: Vec<_> = Tree::paths(&self.machine.path("")).filter(is_leftover).collect();
        if !left.is_empty() {
            self.record.findings.push(Failure::Leftover.found(format!("{left:?}")));
        }
    }
}
