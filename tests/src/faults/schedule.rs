//! Draws a schedule from its seed, and plays it.

use std::fs;

use fastrand::Rng;

use super::{
    Failure, Finding, Item, Machine, Reference,
    damage::Harm,
    item::Holdings,
    step::{Action, Step},
    trial::{Record, Trial},
};

/// A fault can miss, as when a command makes fewer calls than in its rehearsal. Another is then
/// drawn, up to this many in all.
const MAX_ROUNDS: usize = 12;

/// The store that a round begins with.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    Missing,
    /// The fixture's, which the round migrates. Its records have no second copy.
    Format1,
    /// The same as the release of format 3 left it, which the round migrates too.
    Format3,
    Current,
}

/// Plays the schedule of `seed` until its end, or until the store can no longer be trusted.
pub fn play(reference: &Reference, seed: u64) -> Record {
    let mut luck = Rng::with_seed(seed);
    let start = match luck.u8(..20) {
        0..2 => Start::Missing,
        2..5 => Start::Format1,
        5..9 => Start::Format3,
        _ => Start::Current,
    };
    let mut tree = match start {
        Start::Current => reference.migrated.clone(),
        Start::Format3 => reference.fixture.in_format_3(),
        _ => reference.fixture.tree.clone(),
    };
    let (held, backup) = match start {
        Start::Missing => {
            tree.0.retain(|path, _| path.starts_with("inputs"));
            (Holdings::default(), None)
        }
        // A backup of format 1 has no run outputs.
        Start::Format1 => {
            (reference.holdings(), Some(Holdings { outputs: [].into(), ..reference.holdings() }))
        }
        Start::Format3 | Start::Current => (reference.holdings(), Some(reference.holdings())),
    };
    let machine = Machine::new(&reference.program, &tree).into();
    let mut trial =
        Trial { reference, machine, luck, held, backup, damage: None, record: Record::default() };
    trial.log(format!("start: {start:?}"));
    let outcome = trial.play(start);
    trial.record.findings.extend(outcome.err());
    trial.record
}

impl Trial<'_> {
    fn play(&mut self, mut start: Start) -> Result<(), Finding> {
        let faults = [1, 1, 2, 3][self.luck.usize(..4)];
        for _ in 0..MAX_ROUNDS {
            while start == Start::Current && self.luck.u8(..5) < 2 {
                let step = Step::draw(&self.held, false, &mut self.luck);
                self.perform(step)?;
                self.refill()?;
            }
            self.round(start)?;
            self.refill()?;
            start = Start::Current;
            if self.record.faults.len() >= faults {
                break;
            }
        }
        self.finish()
    }

    /// One step with its faults, and the way back to a sound store on which the step is done.
    fn round(&mut self, start: Start) -> Result<(), Finding> {
        let mut step = Step::draw(&self.held, self.backup.is_some(), &mut self.luck);
        if start == Start::Missing {
            step.action = Action::Add(Item::Games(0));
        } else if self.luck.u8(..5) < 2 {
            self.harm(start, &mut step)?;
        }
        let is_harmed = self.damage.is_some();
        let interrupt = !is_harmed || step.action != Action::Restore && self.luck.u8(..5) == 0;
        if step.action == Action::Restore {
            self.restore(interrupt)?;
            self.expect_no_leftovers(true);
            return Ok(());
        }

        let old_backup = fs::read(self.machine.path("backup.tar")).ok();
        let ended = self.attempt(step, interrupt)?;
        if !ended.is_done() && !interrupt {
            self.expect_advice(&ended.log);
        }
        if step.action == Action::Backup {
            self.examine_backup(old_backup, ended.is_done())?;
        }
        let allowed = [self.held.clone(), self.after(step.action)];
        let check_first = start != Start::Missing && self.luck.u8(..4) > 0;
        match self.examine(&allowed, check_first)? {
            true => self.expect_no_leftovers(false),
            false => self.repair(&allowed)?,
        }
        self.damage = None;
        if !ended.is_done() {
            self.perform(step)?;
        }
        Ok(())
    }

    /// Damages the backup if `step` restores it, and otherwise the store.
    fn harm(&mut self, start: Start, step: &mut Step) -> Result<(), Finding> {
        let harms = [Harm::FlippedBit, Harm::FlippedBit, Harm::CutFile, Harm::MissingFile];
        let harm = self.luck.choice(harms).unwrap();
        if step.action == Action::Repair {
            step.action = Action::Query;
        }
        if step.action == Action::Restore {
            // The records of a backup in format 1 have no checksums.
            let old = &self.reference.fixture.tree.0[std::path::Path::new("backup.tar")];
            let is_old = fs::read(self.machine.path("backup.tar")).ok() == *old;
            self.inflict(if is_old { Harm::CutFile } else { harm }, "backup.tar");
        } else if start == Start::Format1 {
            self.inflict(harm, "store/indexes");
        } else if harm != Harm::FlippedBit && self.luck.u8(..5) == 0 {
            self.log("under a daemon:");
            let meddle = |trial: &mut Self| trial.inflict(harm, "store/indexes");
            let held = [self.held.clone()];
            self.question_after("store", &held, meddle)?;
        } else {
            self.inflict(harm, "store");
        }
        Ok(())
    }

    /// With every fault over, all must be exact. Damage that no question showed comes out when
    /// a build searches again, or when a game is not known by its id.
    fn finish(&mut self) -> Result<(), Finding> {
        let held = self.held.items.iter().copied();
        let sources: Vec<_> = held.clone().filter(|item| matches!(item, Item::Games(_))).collect();
        let builds: Vec<_> = held.filter(|item| matches!(item, Item::Analyses(_))).collect();
        let allowed = [self.held.clone()];
        self.examine(&allowed, false)?;
        if let Some(item) = self.luck.choice(sources) {
            let added = self.perform(Step::local(Action::Add(item)))?.json["added"].take();
            if added != 0 {
                return Err(Failure::WrongAnswer.found(format!("{added} known games were new")));
            }
        }
        for item in builds {
            self.perform(Step::local(Action::Add(item)))?;
        }
        self.expect_no_leftovers(true);
        Ok(())
    }
}
