//! One run of a recipe: build, search deeper while the allowance lasts, judge, and publish.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use parking_lot::{Condvar, Mutex};
use serde::{Deserialize, Serialize};

use super::{Figures, Release, ReleaseId, changes, history::Releases};
use crate::{
    context::Context,
    error::{Error, Kind, Result},
    operations::{
        Operation,
        build::{Build, Built},
        evaluate::Evaluate,
        source::Source,
    },
};

/// How often the effort may be doubled.
const MAX_LEVEL: u8 = 12;

/// Rebuilds a recipe's book and makes a release of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rebuild {
    /// The recipe's name.
    pub recipe: String,
    /// The time that it serves. A second run for the same time gives the first one's release.
    pub due: DateTime<Utc>,
    /// The build at its least effort. Its games are in `sources`.
    pub build: Build,
    /// The games to build for, and then those to judge by.
    pub sources: Vec<Source>,
    /// How many of `sources` are to build for.
    pub games: usize,
    /// Nodes after which it searches no deeper.
    pub node_allowance: Option<u64>,
    /// Time after which it searches no deeper.
    pub time_allowance: Option<Duration>,
    /// The share of its book moves a game that a release may lose without being held back.
    pub tolerance: f64,
}

impl Operation for Rebuild {
    const NAME: &'static str = "rebuild";
    type Output = Release;

    fn check(&self) -> Result<()> {
        check_name(&self.recipe)?;
        if !(0.0..=1.0).contains(&self.tolerance) {
            return Err(Error::invalid("tolerance must be from 0 to 1"));
        }
        if !self.build.games.is_empty() || self.games > self.sources.len() {
            return Err(Error::invalid(
                "a rebuild's games go in `sources`, and `games` counts them",
            ));
        }
        self.build.check()
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    fn run(self, context: &Context) -> Result<Release> {
        let _turn = Turn::take(context, &self.recipe)?;
        let releases = Releases::of(&context.store)?;
        let earlier = releases.list(Some(&self.recipe))?;
        if let Some(listed) = earlier.iter().find(|listed| listed.release.due == self.due) {
            return Ok(listed.release.clone());
        }
        let (level, built) = self.deepen(context)?;

        let current = earlier.iter().find(|listed| listed.current).map(|listed| &listed.release.id);
        let old = current.map(|id| releases.built(id)).transpose()?;
        let figures = self.judge(context, &built)?;
        let before = old.as_ref().map(|old| self.judge(context, old)).transpose()?;
        let changes = changes::between(old.as_ref(), &built, &self.build, &context.store)?;
        let release = Release {
            id: ReleaseId {
                recipe: self.recipe.clone(),
                number: earlier.first().map_or(1, |last| last.release.id.number + 1),
            },
            due: self.due,
            published: Utc::now(),
            level,
            effort: self.build.deepened(level).effort,
            nodes: context.progress.spent(),
            games: built.report.games,
            entries: built.report.entries,
            held_back: before.as_ref().and_then(|before| self.objection(before, &figures)),
            figures,
            against: current.map(|id| id.number),
            before,
            changes: changes::count(&changes),
            files: built.files.iter().map(|(name, _)| name.to_owned()).collect(),
        };
        releases.publish(&release, &built, &changes)?;
        release
            .held_back
            .iter()
            .for_each(|reason| context.progress.note(format!("held back: {reason}")));
        Ok(release)
    }
}

impl Rebuild {
    /// The deepest build that the allowance completes; the first is completed whatever it takes.
    /// Stored searches are free, so each rebuild gets further than the last, and the searches of a
    /// build that was cut off are a head start for the next.
    fn deepen(&self, context: &Context) -> Result<(u8, Built)> {
        let (progress, began) = (&context.progress, Instant::now());
        let build = Build { games: self.sources[..self.games].to_vec(), ..self.build.clone() };
        let mut deepest = (0, build.clone().run(context)?);
        if self.node_allowance.is_none() && self.time_allowance.is_none() {
            return Ok(deepest);
        }
        for level in 1..=MAX_LEVEL {
            let deeper = build.deepened(level);
            if deeper.check().is_err() || deepest.1.report.engine.is_none() {
                break;
            }
            progress.allow(
                self.node_allowance,
                self.time_allowance.and_then(|time| began.checked_add(time)),
            );
            let built = progress.check().and_then(|()| deeper.run(context));
            progress.allow(None, None);
            progress.check()?;
            match built {
                Ok(built) => deepest = (level, built),
                Err(error) if error.kind == Kind::Cancelled => break,
                Err(error) => return Err(error),
            }
            progress.note(format!("finished level {level}, after {} nodes", progress.spent()));
        }
        Ok(deepest)
    }

    /// With no games to judge by, the build's own estimate stands in.
    fn judge(&self, context: &Context, built: &Built) -> Result<Figures> {
        let games = self.sources[self.games..].to_vec();
        if games.is_empty() && context.store.games().is_empty() {
            return Ok(Figures {
                book_moves_per_game: built.report.book_moves_per_game,
                score: None,
                score_interval: None,
            });
        }
        let (keys, filter) = (self.build.keys.clone(), self.build.filter.clone());
        let judged = Evaluate {
            book: built.book.clone(),
            keys,
            games,
            filter,
            side: Some(self.build.side),
            ..Evaluate::default()
        }
        .run(context)?;
        Ok(Figures {
            book_moves_per_game: judged.book_moves_per_game,
            score: Some(judged.score),
            score_interval: Some(judged.score_interval),
        })
    }

    /// Scores are noisy, so one counts as different only outside the new book's 95% interval.
    fn objection(&self, old: &Figures, new: &Figures) -> Option<String> {
        match old.score.zip(new.score).zip(new.score_interval) {
            Some(((was, is), [_, high])) if was > high => {
                Some(format!("it scores {is:.3}, where the current release scores {was:.3}"))
            }
            Some(((was, _), [low, _])) if was < low => None,
            _ => {
                let (was, is) = (old.book_moves_per_game, new.book_moves_per_game);
                (is < was * (1.0 - self.tolerance)).then(|| format!("it gives {is:.2} book moves a game, where the current release gives {was:.2}"))
            }
        }
    }
}

/// A name goes into addresses and keys, so it is plain.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let plain = (1..=64).contains(&name.len())
        && name.bytes().all(|c| c.is_ascii_alphanumeric() || matches!(c, b'-' | b'_'));
    if plain {
        Ok(())
    } else {
        Err(Error::invalid("a recipe's name is up to 64 letters, digits, `-` and `_`"))
    }
}

/// The right to rebuild one recipe of one store, however the run was started.
struct Turn((PathBuf, String));

static REBUILDING: Mutex<BTreeSet<(PathBuf, String)>> = Mutex::new(BTreeSet::new());
static ENDED: Condvar = Condvar::new();

impl Turn {
    fn take(context: &Context, recipe: &str) -> Result<Turn> {
        let key = (context.store.folder().to_owned(), recipe.to_owned());
        let mut rebuilding = REBUILDING.lock();
        while !rebuilding.insert(key.clone()) {
            context.progress.check()?;
            ENDED.wait_for(&mut rebuilding, Duration::from_millis(200));
        }
        Ok(Turn(key))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        REBUILDING.lock().remove(&self.0);
        ENDED.notify_all();
    }
}
