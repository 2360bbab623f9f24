//! The ways back from a fault: repair, backup and restore.

use std::fs;

use super::{
    Failure, Finding, Item, Tree,
    item::Holdings,
    step::{Action, Step},
    trial::Trial,
};

impl Trial<'_> {
    /// Repairs the store, sometimes at the second try, and ingests what the repair asks for.
    pub fn repair(&mut self, allowed: &[Holdings]) -> Result<(), Finding> {
        let (step, damage) = (Step::local(Action::Repair), self.damage.clone().unwrap());
        let was_there = fs::read(self.machine.path(&damage.path)).ok() == damage.remains;
        let interrupt = self.luck.u8(..3) == 0;
        let first = self.attempt(step, interrupt)?;
        let report = if first.is_done() { first.json } else { self.perform(step)?.json };
        self.log(format!("  {:.600}", report.to_string()));
        self.record.repairs += 1;

        let names = |list: &str| {
            report[list].as_array().into_iter().flatten().filter_map(|name| name.as_str())
        };
        let exists =
            |path: &str| ["", "store"].iter().any(|top| self.machine.path(top).join(path).exists());
        if let Some(path) = names("set_aside").find(|path| !exists(path)) {
            return Err(Failure::LostData.found(format!("{path} was set aside, and is not there")));
        }
        let hit_games = damage.path.starts_with("store/indexes");
        if let Some(remains) = damage.remains.as_deref().filter(|_| hit_games && was_there)
            && names("ingest_again").next().is_some()
            && Tree::read(&self.machine.path("store")).files().all(|(_, bytes)| bytes != remains)
        {
            return Err(Failure::LostData.found("the repair deleted the damaged file"));
        }
        for name in names("ingest_again") {
            let is_held = |item: &Item| allowed.iter().any(|held| held.items.contains(item));
            let Some(item) = Item::source(name).filter(is_held) else {
                return Err(Failure::WrongAnswer.found(format!("`{name}` is no source")));
            };
            if !hit_games {
                return Err(Failure::LostData.found(format!("`{name}` had no damage")));
            }
            self.perform(Step::local(Action::Add(item)))?;
        }
        // Analyses have no second copy, and are searched again.
        if damage.path.starts_with("store/results") {
            self.held = self.after(Action::Prune);
            self.refill()?;
        }
        // A run's output has none either, so it goes with its own file.
        let own_file = |run: &u64| {
            let file = damage.path.strip_prefix("store/runs").map(|file| file.to_string_lossy());
            file.is_ok_and(|file| file.is_empty() || file.starts_with(&format!("{run}.")))
        };
        self.held.outputs.retain(|run, _| !own_file(run));
        Ok(())
    }

    /// `backup.tar` must be as it was, with the bytes `old`, or else restore all that is held.
    pub fn examine_backup(&mut self, old: Option<Vec<u8>>, is_done: bool) -> Result<(), Finding> {
        if fs::read(self.machine.path("backup.tar")).ok() == old && !is_done {
            return Ok(());
        }
        let held = [self.held.clone()];
        let restored = self.machine.run("store restore backup.tar --store copy")?;
        let error = match restored.is_done() {
            true => self.question("copy", &held)?,
            false => Some(restored.log),
        };
        if let Some(error) = error {
            return Err(Failure::BadBackup.found(error));
        }
        self.backup = Some(self.held.clone());
        fs::remove_dir_all(self.machine.path("copy")).unwrap();
        Ok(())
    }

    /// Deletes the store and restores it, from a backup that may be damaged.
    pub fn restore(&mut self, interrupt: bool) -> Result<(), Finding> {
        let (step, before) =
            (Step::local(Action::Restore), Tree::read(&self.machine.path("store")));
        let keep_folder = self.luck.bool();
        self.machine.alter(|top| {
            Tree::default().write(&top.join("store"));
            (!keep_folder).then(|| fs::remove_dir(top.join("store")).unwrap());
        });
        let is_done = self.attempt(step, interrupt)?.is_done();
        let is_empty = Tree::paths(&self.machine.path("store")).next().is_none();
        let (is_damaged, whole) = (self.damage.take().is_some(), self.after(Action::Restore));
        if is_damaged {
            self.backup = None;
            self.machine.alter(|top| fs::remove_file(top.join("backup.tar")).ok());
        }
        if !is_done && is_damaged {
            if !is_empty {
                return Err(Failure::BadRestore.found("a backup that was refused left files"));
            }
            self.machine.alter(|top| before.write(&top.join("store")));
            return Ok(());
        }
        if !is_done {
            // What is left may pass for a store only if it is the whole one.
            let passes = !is_empty && self.luck.bool() && self.check()?.is_none();
            let is_there = passes || !self.attempt(step, false)?.is_done();
            if is_there {
                let error = self.question("store", std::slice::from_ref(&whole));
                let error = error.unwrap_or_else(|finding| Some(finding.detail));
                error.map_or(Ok(()), |error| Err(Failure::BadRestore.found(error)))?;
            }
        }
        self.held = whole.clone();
        self.examine(&[whole], true).map(drop)
    }
}
