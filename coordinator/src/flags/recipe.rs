//! A `[recipes.NAME]` section of the configuration file.

use std::{path::Path, time::Duration};
use tabiya_shared::message::Message;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use clap::{CommandFactory, Parser};
use croner::Cron;
use tabiya_worker::{devices::Program, settings};

use super::{BuildArgs, PlayerArgs, schedule};
use crate::{
    error::{Error, Result},
    operations::{
        releases::{Gate, Rebuild, RecipeVersion, check_name},
        source,
    },
    store::Store,
};

/// The flags that say when and for how long to build, and not what.
const TIMING: [&str; 4] = ["schedule", "time-zone", "node-allowance", "time-allowance"];

/// What to build, and when.
#[derive(Clone)]
pub struct Recipe {
    pub name: String,
    keys: RecipeKeys,
    /// A hash of the keys that describe the book.
    edition: String,
}

/// A recipe's keys are flags in all but spelling, so they are checked as flags are.
#[derive(Clone, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]

struct RecipeKeys {
    #[arg(long)]
    schedule: Option<Cron>,
    #[arg(long, default_value = "UTC", value_parser = time_zone)]
    time_zone: Tz,
    #[arg(long)]
    node_allowance: Option<u64>,
    #[arg(long, value_parser = humantime::parse_duration)]
    time_allowance: Option<Duration>,
    #[arg(long)]
    judge: Vec<String>,
    #[arg(long, default_value_t = 0.02)]
    tolerance: f64,
    #[arg(long)]
    device: Option<Program>,
    #[arg(long, default_value_t = 20.0, requires = "device")]
    elo_tolerance: f64,
    #[arg(long, default_value_t = 5000, requires = "device")]
    rounds: u32,
    #[arg(long, requires = "device")]
    for_device: bool,

    #[command(flatten)]
    players: PlayerArgs,
    #[command(flatten)]
    build: BuildArgs,
}

fn time_zone(name: &str) -> Result<Tz, &'static str> {
    let known = chrono_tz::TZ_VARIANTS
        .into_iter()
        .find(|zone| zone.name().eq_ignore_ascii_case(name.trim()));
    known.ok_or("a time zone is named as in the IANA database, such as Europe/Oslo")
}

impl Recipe {
    /// The recipes of a configuration file, by name.
    pub fn read_all(config: Option<&Path>) -> Result<Vec<Recipe>> {
        let Some(path) = config else { return Ok(Vec::new()) };
        let sections = settings::section(
            &settings::read(path).map_err(Error::invalid)?,
            settings::RECIPES_SECTION,
        );
        let read = |(name, section): (String, config::Value)| {
            let place = format!("{}: [recipes.{name}]", path.display());
            Recipe::read(name, section).map_err(|error| error.at(place))
        };
        let mut recipes = sections.into_iter().map(read).collect::<Result<Vec<_>>>()?;
        recipes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(recipes)
    }

    fn read(name: String, section: config::Value) -> Result<Recipe> {
        check_name(&name)?;
        let (table, command) = (
            section.into_table().map_err(|_| error!(Invalid, "recipe-not-a-section"))?,
            RecipeKeys::command(),
        );
        let arguments = table.iter().map(|(key, value)| settings::arguments(&command, key, value));
        let mut arguments = arguments.collect::<Result<Vec<_>, _>>().map_err(Error::invalid)?;
        arguments.sort();
        let keys = RecipeKeys::try_parse_from(arguments.concat());
        let is_timing =
            |flag: &String| TIMING.iter().any(|name| flag.starts_with(&format!("--{name}=")));
        arguments.retain(|flags| !flags.iter().any(is_timing));
        let edition = blake3::hash(arguments.concat().join("\n").as_bytes()).to_string();
        let first_line = |error: clap::Error| {
            Error::invalid(Message::Text(
                error.to_string().lines().next().unwrap_or_default().replace("error: ", ""),
            ))
        };
        let recipe = Recipe { name, keys: keys.map_err(first_line)?, edition };
        if recipe.keys.schedule.is_some() && recipe.next_after(Utc::now()).is_none() {
            bail!(Invalid, "schedule-never-due");
        }
        if recipe.keys.device.is_none() && recipe.keys.players != PlayerArgs::default() {
            bail!(Invalid, "recipe-match-without-device");
        }
        Ok(recipe)
    }

    /// Its cron pattern and time zone. With no pattern, it runs only when it is asked to.
    pub fn schedule(&self) -> (Option<String>, String) {
        (self.keys.schedule.as_ref().map(Cron::to_string), self.keys.time_zone.to_string())
    }

    /// The first time that falls due after `time`.
    pub fn next_after(&self, time: DateTime<Utc>) -> Option<DateTime<Utc>> {
        schedule::next_after(self.keys.schedule.as_ref()?, self.keys.time_zone, time)
    }

    /// The run for the time `due`, with the files and folders of the recipe as they are now.
    pub fn rebuild(&self, due: DateTime<Utc>) -> Result<Rebuild> {
        let keys = &self.keys;
        let device = keys.device.as_ref().filter(|_| keys.for_device);
        let mut build =
            keys.build.operation(device.map(|device| keys.players.device.named(device)), None)?;
        let mut sources = std::mem::take(&mut build.games);
        let games = sources.len();
        sources.extend(source::resolve(&keys.judge)?);
        let conditions = keys
            .device
            .as_ref()
            .map(|device| keys.players.conditions(device, build.filter.clone()));
        let RecipeKeys { node_allowance, time_allowance, tolerance, elo_tolerance, rounds, .. } =
            *keys;
        Ok(Rebuild {
            recipe: self.name.clone(),
            due,
            asked: Some(Utc::now()),
            edition: Some(self.edition.clone()),
            gate: conditions.transpose()?.map(|conditions| Gate {
                conditions,
                elo_tolerance,
                rounds,
            }),
            build,
            sources,
            games,
            node_allowance,
            time_allowance,
            tolerance,
        })
    }

    /// The engines that play in its match, if it has one.
    pub fn programs(&self) -> Vec<Program> {
        self.keys.device.iter().flat_map(|device| self.keys.players.programs(device)).collect()
    }

    /// Tells the store that this is the recipe now, so that no rebuild from an earlier one becomes
    /// current. `request` is the recipe's own, if its files can be read.
    pub fn adopt(&self, store: &Store, request: Option<&Rebuild>) -> Result<()> {
        RecipeVersion::new(self.edition.clone(), request)?.adopt(store, &self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recipe(toml: &str) -> Result<Recipe> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("[recipes.a]\n{toml}")).unwrap();
        Ok(Recipe::read_all(Some(file.path()))?.remove(0))
    }

    #[test]
    fn a_nightly_time_comes_once_a_day_when_the_clocks_change() {
        let recipe = recipe("schedule = '30 2 * * *'\ntime_zone = 'europe/oslo'").unwrap();
        let after = |time: &str| {
            let times = std::iter::successors(time.parse().ok(), |&time| recipe.next_after(time));
            times
                .skip(1)
                .take(3)
                .map(|time| time.format("%d %H:%M").to_string())
                .collect::<Vec<_>>()
        };
        assert_eq!(after("2026-03-27T12:00:00Z"), ["28 01:30", "29 01:00", "30 00:30"]);
        assert_eq!(after("2026-10-23T12:00:00Z"), ["24 00:30", "25 00:30", "26 01:30"]);
    }

    #[test]
    fn a_fault_names_the_recipe_and_the_key() {
        for (toml, cause) in [
            ("schedule = 'nightly'", "--schedule"),
            ("schedule = '0 0 30 2 *'", "never comes"),
            ("time-zone = 'Mars'", "Europe/Oslo"),
            ("opponent = 'maia.pb.gz'", "no `device`"),
            ("bugdet = 5", "no setting `bugdet`"),
        ] {
            let message = recipe(toml).err().unwrap().to_string();
            assert!(message.contains("[recipes.a]") && message.contains(cause), "{message}");
        }
    }
}
