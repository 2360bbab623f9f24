//! The things that a user does in a schedule.

use std::{thread, time::Duration};

use fastrand::Rng;
use serde_json::Value;

use super::{Daemon, Ended, Failure, Finding, Item, Machine, item::Holdings, question::Question};

/// How often a daemon is asked again once there is room, a quarter of a second apart.
const RETRIES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Add(Item),
    Remove(Item),
    Query,
    Backup,
    /// Into the store's own folder, which is deleted first.
    Restore,
    Check,
    Repair,
    /// All that can be pruned, which of the items is the analyses.
    Prune,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    /// Whether a daemon has the store meanwhile.
    pub served: bool,
}

/// What came of a step.
pub struct Attempt {
    pub ended: Ended,
    /// The daemon's newest run and its output, if that is done.
    pub output: Option<(u64, Value)>,
}

impl Step {
    pub fn local(action: Action) -> Step {
        Step { action, served: false }
    }

    /// A step that makes sense for a store that holds `held`.
    pub fn draw(held: &Holdings, has_backup: bool, luck: &mut Rng) -> Step {
        let has = |item| held.items.contains(&item);
        let add = |item: Item| match item {
            Item::Games(_) => Some(if has(item) { 1 } else { 12 }),
            Item::Openings => Some(if has(item) { 1 } else { 6 }),
            // The rest need the fixture's book or its analyses.
            _ if !has(Item::Analyses(0)) => None,
            // Starting the engine costs as much as several schedules.
            Item::Analyses(_) => Some(if has(item) { 3 } else { 2 }),
            _ => (!has(item)).then_some(4),
        };
        let mut weights =
            vec![(Action::Query, 4), (Action::Backup, 10), (Action::Check, 2), (Action::Repair, 2)];
        weights.push((Action::Prune, 4));
        weights.extend(has_backup.then_some((Action::Restore, 8)));
        weights.extend(Item::all().filter_map(|item| Some((Action::Add(item), add(item)?))));
        let sources = held.items.iter().filter(|item| item.source_name().is_some());
        weights.extend(sources.map(|&item| (Action::Remove(item), 4)));

        let lots = weights.into_iter().flat_map(|(action, weight)| vec![action; weight]);
        let action = luck.choice(lots.collect::<Vec<_>>()).unwrap();
        let served = match action {
            Action::Add(Item::Edit(_)) => true,
            Action::Restore | Action::Repair => false,
            _ => luck.u8(..4) == 0,
        };
        Step { action, served }
    }

    /// Does it on `machine`, where `book` is being edited.
    pub fn attempt(self, machine: &Machine, book: &str) -> Result<Attempt, Finding> {
        if !self.served {
            return Ok(Attempt { ended: self.run(machine)?, output: None });
        }
        let daemon = match Daemon::start(machine, "store")? {
            Ok(daemon) => daemon,
            Err(ended) => return Ok(Attempt { ended, output: None }),
        };
        let ask = || match self.action {
            Action::Add(item @ Item::Edit(_)) => {
                Ok(match daemon.ask(&item.request(book).unwrap())? {
                    Ok(json) if json["applied"] == true => {
                        Ended { status: Some(0), json, log: String::new() }
                    }
                    other => {
                        Ended { status: Some(6), json: Value::Null, log: format!("{other:?}") }
                    }
                })
            }
            _ => self.run(machine),
        };
        let mut ended = ask()?;
        if !ended.is_done() && machine.make_room() {
            for _ in 0..RETRIES {
                ended = ask()?;
                // Damage is for `store repair`, and is no reason to ask again.
                if self.is_over(&ended) || ended.log.contains("store repair") {
                    break;
                }
                thread::sleep(Duration::from_millis(250));
            }
            if !daemon.is_running() || !self.is_over(&ended) && !ended.log.contains("store repair")
            {
                let log = daemon.stop()?.log;
                let detail = format!("with room again, the daemon fails: {}\n{log}", ended.log);
                return Err(Failure::NoRecovery.found(detail));
            }
        }
        let output = if ended.is_done() { newest_output(&daemon)? } else { None };
        daemon.stop()?;
        Ok(Attempt { ended, output })
    }

    /// Whether a second try has left nothing to do. The first may have removed a source already.
    pub fn is_over(self, ended: &Ended) -> bool {
        ended.is_done()
            || matches!(self.action, Action::Remove(_)) && ended.log.contains("has no source")
    }

    fn run(self, machine: &Machine) -> Result<Ended, Finding> {
        machine.run(&match self.action {
            Action::Add(item) => item.command().unwrap(),
            Action::Remove(item) => format!("sources remove {}", item.source_name().unwrap()),
            Action::Query => "query".into(),
            Action::Backup => "store backup backup.tar".into(),
            Action::Restore => "store restore backup.tar".into(),
            Action::Check => "store check".into(),
            Action::Repair => "store repair".into(),
            // A rebuild that was killed after it had published is run again, and so makes a second.
            Action::Prune => "store prune --analyses --matches --keep-releases 2".into(),
        })
    }
}

fn newest_output(daemon: &Daemon) -> Result<Option<(u64, Value)>, Finding> {
    let runs = daemon.ask("/api/runs")?.unwrap_or_default();
    let Some(id) = runs[0]["id"].as_u64().filter(|_| runs[0]["state"] == "done") else {
        return Ok(None);
    };
    let output = daemon.ask(&Question::output(id).request)?.ok();
    Ok(output.filter(|output| !output.is_null()).map(|output| (id, output)))
}
