//! One run of a recipe: build, search deeper while the allowance lasts, judge, and publish.

use std::time::Duration;

use chrono::Utc;
use serde_json::Value;
use tabiya_shared::{games::Split, message, message::Message};

use super::{
    Figures, Gate, Listed, Rebuild, RebuildRecipe, Release, ReleaseId, allowance::Allowance,
    changes, check_name, contents::Contents, history::Releases, value,
};
use crate::{
    context::Context,
    error::{Kind, Result},
    operations::{
        Operation, books,
        build::{Build, Built},
        check_range,
        evaluate::Evaluate,
        from_json, ingest,
        source::Source,
    },
};

/// How often the effort may be doubled.
const MAX_LEVEL: u8 = 12;

impl Operation for Rebuild {
    const NAME: &'static str = "rebuild";
    type Output = Release;

    fn check(&self) -> Result<()> {
        check_name(&self.recipe)?;
        check_range("tolerance", self.tolerance, 0.0..=1.0)?;
        self.gate.iter().try_for_each(Gate::check)?;
        if !self.build.games.is_empty() || self.games > self.sources.len() {
            bail!(Invalid, "rebuild-games-misplaced");
        }
        self.build.check()
    }

    fn sources(&mut self) -> &mut [Source] {
        &mut self.sources
    }

    fn run(self, context: &Context) -> Result<Release> {
        let lock = context.store.turn(&format!("rebuild {}", self.recipe));
        let _turn = loop {
            match lock.try_lock_for(Duration::from_millis(200)) {
                Some(turn) => break turn,
                None => context.progress.check()?,
            }
        };
        let releases = Releases::of(&context.store);
        let earlier = releases.list(Some(&self.recipe))?;
        if let Some(listed) = earlier.iter().find(|listed| listed.release.due == self.due) {
            return Ok(listed.release.clone());
        }
        let allowance = Allowance::resume(context, &self)?;
        let was = self.level_to_match(&releases)?;
        let (level, built) = allowance.record(|| self.deepen(context, &allowance, was))?;

        // Someone may have promoted another release in the meantime.
        let earlier = releases.list(Some(&self.recipe))?;
        let current = earlier.iter().find(|listed| listed.current).map(|listed| &listed.release.id);
        let old = match current.map(|id| releases.contents(id)?.built(&context.store)) {
            // A repair has found it lost.
            Some(Err(error)) if error.kind == Kind::NotFound => None,
            old => old.transpose()?,
        };
        let nodes = context.progress.spent();
        let figures = self.figures(context, &built)?;
        let before = old.as_ref().map(|old| self.figures(context, old)).transpose()?;
        let changes = changes::between(old.as_ref(), &built, &self.build, &context.store)?;
        let was = self.level_to_match(&releases)?;
        let objection = if self.is_outdated(&context.store)? {
            Some(message!("held-recipe-changed"))
        } else if level < was {
            Some(message!("held-shallower", level, was))
        } else if let Some((old, before)) = old.as_ref().zip(before.as_ref()) {
            self.objection(context, [&built, old], [&figures, before])?
        } else {
            None
        };
        let release = Release {
            id: ReleaseId {
                recipe: self.recipe.clone(),
                number: earlier.first().map_or(1, |last| last.release.id.number + 1),
            },
            due: self.due,
            published: Utc::now(),
            level,
            effort: self.build.deepened(level).effort,
            nodes,
            games: built.report.games,
            entries: built.report.entries,
            held_back: objection,
            figures,
            against: current.map(|id| id.number),
            before,
            changes: changes::count(&changes),
            files: built.files.iter().map(|(name, _)| name.to_owned()).collect(),
        };
        let contents = || Contents::save(&context.store, &built, &changes);
        let release = releases.publish(release, self.asked(), self.edition.clone(), contents)?;
        allowance.close()?;
        if self.keep_releases.is_some() {
            releases.prune(Some(&self.recipe), self.keep_releases, false)?;
        }
        if let Some(reason) = &release.held_back {
            context.progress.note(message!("held-back", reason));
        }
        Ok(release)
    }
}

/// A daemon turns this into a [`Rebuild`], so it is run only where there is none.
impl Operation for RebuildRecipe {
    const NAME: &'static str = "rebuild-recipe";
    type Output = Release;

    fn check(&self) -> Result<()> {
        check_name(&self.recipe)
    }

    fn run(self, _: &Context) -> Result<Release> {
        bail!(NotFound, "rebuild-needs-config", name = self.recipe)
    }
}

impl Rebuild {
    fn deepens(&self) -> bool {
        self.node_allowance.is_some() || self.time_allowance.is_some()
    }

    /// The level at which this recipe searches as long as its current release did, or 0 if there is none.
    fn level_to_match(&self, releases: &Releases) -> Result<u8> {
        let current = releases.list(Some(&self.recipe))?.into_iter().find(|listed| listed.current);
        let Some(Listed { release, .. }) = current.filter(|_| self.deepens()) else { return Ok(0) };
        let is_alike = releases.is_of(&release.id, &self.edition)?;
        let matches = |&level: &u8| is_alike && self.build.deepened(level).effort == release.effort;
        Ok((0..=MAX_LEVEL).find(matches).unwrap_or(0))
    }

    /// The deepest build that the allowance completes; the first is completed whatever it takes. The
    /// levels between that and the `current` release's are left out, as they could not replace it.
    /// Stored searches are free, so the searches of a build that was cut off are a head start for the
    /// next, and a rebuild that is started again repeats its deepest build at no cost.
    fn deepen(&self, context: &Context, allowance: &Allowance, current: u8) -> Result<(u8, Built)> {
        let progress = &context.progress;
        let build = Build { games: self.sources[..self.games].to_vec(), ..self.build.clone() };
        let mut deepest = match allowance.level() {
            0 => (0, build.clone().run(context)?),
            level => (level, build.deepened(level).run(context)?),
        };
        if !self.deepens() {
            return Ok(deepest);
        }
        for level in current.max(deepest.0 + 1)..=MAX_LEVEL {
            let deeper = build.deepened(level);
            if deeper.check().is_err() || deepest.1.report.engine.is_none() {
                break;
            }

            let built = allowance.limit(|| deeper.run(context));
            progress.check()?;
            match built {
                Ok(built) => deepest = (level, built),
                Err(error) if error.kind == Kind::Cancelled => break,
                Err(error) => return Err(error),
            }
            allowance.finish_level(level)?;
            progress.note(message!("rebuild-level-finished", level, nodes = progress.spent()));
        }
        Ok(deepest)
    }

    /// The context to judge in. With no games of its own for that, a rebuild needs those that it has
    /// just read, which the store that a daemon fixed for the run lacks.
    fn with_new_games(&self, context: &Context) -> Context {
        let has_read = self.games > 0 && self.games == self.sources.len();
        let store = if has_read { context.store.present() } else { context.store.clone() };
        Context { store, ..context.clone() }
    }

    /// With no games to judge by, the build's own estimate stands in.
    fn figures(&self, context: &Context, built: &Built) -> Result<Figures> {
        let games = self.sources[self.games..].to_vec();
        let has_judge = !games.is_empty();
        let Build { keys, filter, side, .. } = self.build.clone();
        let evaluate = Evaluate {
            book: built.book.clone(),
            keys,
            games,
            filter,
            side: Some(side),
            ..Evaluate::default()
        };
        match evaluate.run(&self.with_new_games(context)) {
            Ok(judged) => Ok(Figures {
                book_moves_per_game: judged.book_moves_per_game,
                score: Some(judged.score),
                score_interval: Some(judged.score_interval),
            }),
            Err(error) if error.kind == Kind::NotFound && !has_judge => Ok(Figures {
                book_moves_per_game: built.report.book_moves_per_game,
                score: None,
                score_interval: None,
            }),
            Err(error) => Err(error),
        }
    }

    /// Why the new book may not replace the old.
    fn objection(
        &self,
        context: &Context,
        books @ [new, old]: [&Built; 2],
        figures: [&Figures; 2],
    ) -> Result<Option<Message>> {
        let keys = |built: &Built| {
            Some(from_json::<Value>(built.files.get(books::KEYS_NOTE)?).ok()?["keys"].take())
        };
        let (is, was) = (&new.report, &old.report);
        if keys(new) != keys(old) {
            return Ok(Some(message!("held-other-keys")));
        }
        if is.side != was.side {
            return Ok(Some(message!("held-other-side", is = is.side, was = was.side)));
        }
        if is.games < was.games {
            return Ok(Some(message!("held-fewer-games", is = is.games, was = was.games)));
        }
        if new.book == old.book {
            return Ok(None);
        }
        if let Some(gate) = &self.gate {
            return gate.objection(context, &self.build, books);
        }
        if is.engine.is_none() {
            return Ok(objection_by_results(figures, self.tolerance));
        }
        let games = match &self.sources[self.games..] {
            [] => self.with_new_games(context).store.games(),
            judge => ingest::apart(context, judge)?,
        };
        games.counting(&self.build.filter, |counts| {
            value::objection(context, &self.build, &Split::HeldOut(counts), books, self.tolerance)
        })
    }
}

/// A book that was made with no engine is judged by results. Those are noisy, so the old score must
/// lie above the new one's 95% interval.
fn objection_by_results([new, old]: [&Figures; 2], tolerance: f64) -> Option<Message> {
    let (is, was) = (new.book_moves_per_game, old.book_moves_per_game);
    if is < was * (1.0 - tolerance) {
        return Some(message!("held-shorter", is = format!("{is:.2}"), was = format!("{was:.2}")));
    }
    let (is, was, [_, high]) = (new.score?, old.score?, new.score_interval?);
    (was > high)
        .then(|| message!("held-scores-less", is = format!("{is:.3}"), was = format!("{was:.3}")))
}
