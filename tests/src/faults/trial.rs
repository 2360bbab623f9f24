//! One schedule under way: its machine, what its store should hold, and what has happened.

use std::{fs, path::Path, rc::Rc};

use fastrand::Rng;

use super::{
    Ended, Failure, Finding, Interruption, Item, Machine, Reference,
    damage::{Damage, Harm},
    item::Holdings,
    step::{Action, Attempt, Step},
};

/// The files of a build that are compared.
const BOOK_FILES: [&str; 3] = ["debut_book.c", "book.bin", "book_session.json"];

pub struct Trial<'a> {
    pub reference: &'a Reference,
    pub machine: Rc<Machine>,
    pub luck: Rng,
    /// What commands have reported as done.
    pub held: Holdings,
    /// What `backup.tar` holds, if there is one.
    pub backup: Option<Holdings>,
    /// Harm that has yet to be repaired.
    pub damage: Option<Damage>,
    pub record: Record,
}

/// The story of a schedule.
#[derive(Default)]
pub struct Record {
    pub log: Vec<String>,
    /// The faults that took effect, by name.
    pub faults: Vec<&'static str>,
    pub findings: Vec<Finding>,
    pub right_answers: u64,
    pub errors: u64,
    pub repairs: u64,
}

impl Trial<'_> {
    pub fn log(&mut self, line: impl Into<String>) {
        self.record.log.push(line.into());
    }

    /// Harms a file at or below `within`.
    pub fn inflict(&mut self, harm: Harm, within: &str) {
        self.damage = Damage::inflict(&self.machine, harm, within, &mut self.luck);
        self.note_damage(harm);
    }

    pub fn note_damage(&mut self, harm: Harm) {
        if let Some(damage) = &self.damage {
            self.record.log.push(format!("! {}", damage.description));
            self.record.faults.push(match harm {
                Harm::FlippedBit => "flipped bit",
                Harm::CutFile => "cut file",
                Harm::MissingFile => "missing file or folder",
            });
        }
    }

    /// What the store holds once `action` is done.
    pub fn after(&self, action: Action) -> Holdings {
        let mut held = self.held.clone();
        match action {
            Action::Add(item) => drop(held.items.insert(item)),
            Action::Remove(item) => drop(held.items.remove(&item)),
            Action::Prune => held.items.retain(|item| !matches!(item, Item::Analyses(_))),
            Action::Restore => held = self.backup.clone().unwrap(),
            _ => {}
        }
        held
    }

    /// Does `step`, which must succeed, since no fault is in its way.
    pub fn perform(&mut self, step: Step) -> Result<Ended, Finding> {
        let ended = self.attempt(step, false)?;
        if !step.is_over(&ended) {
            return Err(Failure::NoRecovery.found(format!("{step:?} fails: {}", ended.log)));
        }
        self.held = self.after(step.action);
        Ok(ended)
    }

    /// Searches again what the fixture had searched, if that has gone, since other items need it.
    pub fn refill(&mut self) -> Result<(), Finding> {
        let has = |item| self.held.items.contains(&item);
        if has(Item::Edit(0)) && !has(Item::Analyses(0)) {
            self.perform(Step::local(Action::Add(Item::Analyses(0))))?;
        }
        Ok(())
    }

    /// Does `step`, perhaps with an interruption, and believes it if it says that it is done.
    pub fn attempt(&mut self, step: Step, interrupt: bool) -> Result<Ended, Finding> {
        let (book, served) =
            (self.reference.fixture.book(), if step.served { ", served" } else { "" });
        self.log(format!("{:?}{served}", step.action));
        let Attempt { ended, output } = match interrupt {
            true => self.interrupt(step)?,
            false => step.attempt(&self.machine, book)?,
        };
        if !ended.is_done() {
            let last = ended.log.lines().last().unwrap_or_default();
            self.log(format!("  status {:?}: {last:.300}", ended.status));
        }
        self.examine_output(step.action, &ended)?;
        if ended.is_done() {
            self.held = self.after(step.action);
            if let Some((run, output)) = output {
                self.held.outputs.entry(run).or_insert(output);
            }
            if step.action == Action::Backup {
                self.backup = Some(self.held.clone());
            }
        }
        Ok(ended)
    }

    /// A rehearsal on a copy counts the step's calls, so that each is as likely to be struck.
    fn interrupt(&mut self, step: Step) -> Result<Attempt, Finding> {
        let book = self.reference.fixture.book();
        let copy = Machine::new(&self.reference.program, &self.machine.tree());
        step.attempt(&copy, book)?;
        let call = (self.luck.f64() * copy.calls() as f64) as usize;
        let cut_too = self.luck.u8(..4) == 0;
        let (name, interruption, call, cut) = match self.luck.u8(..12) {
            0..3 => ("kill", Interruption::Kill, call, false),
            3..6 => ("power cut", Interruption::Kill, call, true),
            6..8 => ("power cut", Interruption::Kill, usize::MAX, true),
            8..10 => ("failed write", Interruption::FailedWrite, call, cut_too),
            _ => ("full disk", Interruption::FullDisk, call, cut_too),
        };
        self.machine.arm(interruption, call);
        let attempt = step.attempt(&self.machine, book);
        let struck = self.machine.disarm();
        if let Some(call) = &struck {
            self.log(format!("! {name} at {call}"));
            self.record.faults.push(name);
        }
        let in_part = self.luck.bool();
        if cut && attempt.is_ok() && self.machine.cut_power(in_part.then_some(&mut self.luck)) {
            let share = if in_part { "some" } else { "all" };
            self.log(format!("! the power cut drops {share} of what was not synced"));
            let is_counted = struck.is_some() && interruption == Interruption::Kill;
            self.record.faults.extend((!is_counted).then_some("power cut"));
        }
        attempt
    }

    /// Judges what a command printed and the files that it wrote.
    fn examine_output(&mut self, action: Action, ended: &Ended) -> Result<(), Finding> {
        match action {
            Action::Query if ended.is_done() => {
                let (start, held) = (&self.reference.questions[1], [self.held.clone()]);
                self.judge(start, &ended.json, &held)?;
            }
            Action::Add(item @ Item::Analyses(number)) => {
                for name in BOOK_FILES.map(|name| Path::new(&format!("book-{number}")).join(name)) {
                    match fs::read(self.machine.path(&name)).ok() {
                        None if !ended.is_done() => {}
                        None => return Err(Failure::LostData.found(format!("{name:?} is gone"))),
                        bytes if bytes == self.reference.full.0[&name] => {}
                        _ => return Err(Failure::WrongAnswer.found(format!("{name:?} differs"))),
                    }
                }
                if ended.is_done() && self.held.items.contains(&item) && ended.json["nodes"] != 0 {
                    return Err(Failure::LostData.found("a build searched again"));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
