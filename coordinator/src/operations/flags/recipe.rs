//! A recipe as the daemon builds it: a `[recipes.NAME]` section of the configuration file, a book's
//! `recipe.toml`, or the first on top of the second.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use clap::{CommandFactory, Parser};
use croner::Cron;
use tabiya_shared::{keys::Keys, message::Message};
use tabiya_worker::{
    devices::Program,
    settings,
    settings::{Layer, Table},
    uci::EngineArgs,
};

use super::{BuildArgs, PlayerArgs, schedule};
use crate::{
    error::{Error, Result},
    files,
    jobs::Hub,
    operations::{
        books,
        build::{Build, NO_FILE},
        matches::NamedEngine,
        releases::{self, Gate, Rebuild, check_name},
        source,
    },
    store::Store,
};

/// The flags that say when and for how long to build and to keep, and not what.
const TIMING: [&str; 5] =
    ["keep-releases", "schedule", "time-zone", "node-allowance", "time-allowance"];

/// What to build, and when.
#[derive(Clone)]
pub struct Recipe {
    pub name: String,
    section: Table,
    /// What it said when it was first read.
    pub keys: RecipeKeys,
}

/// A recipe's keys are flags in all but spelling, so they are checked as flags are.
#[derive(Clone, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct RecipeKeys {
    /// A book's `recipe.toml`, which the other keys add to.
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    #[arg(long)]
    schedule: Option<Cron>,
    #[arg(long, default_value = "UTC", value_parser = time_zone)]
    time_zone: Tz,
    #[arg(long)]
    node_allowance: Option<u64>,
    #[arg(long, value_parser = humantime::parse_duration)]
    time_allowance: Option<Duration>,
    #[arg(long)]
    keep_releases: Option<usize>,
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
    #[command(flatten)]
    engine: EngineArgs,
    /// A hash of the keys that describe the book.
    #[arg(skip)]
    edition: String,
}

fn time_zone(name: &str) -> Result<Tz, &'static str> {
    let known = chrono_tz::TZ_VARIANTS
        .into_iter()
        .find(|zone| zone.name().eq_ignore_ascii_case(name.trim()));
    known.ok_or("a time zone is named as in the IANA database, such as Europe/Oslo")
}

impl RecipeKeys {
    /// The keys of an open book's recipe, whose `text` lies in `folder`, but for those in `left_out`.
    /// The book itself has its table, and any roots that the recipe could not name.
    pub fn of_book(text: &str, folder: &Path, left_out: &[&str]) -> Result<RecipeKeys> {
        let path = folder.join(books::RECIPE);
        let mut table = book_table(&settings::parse_toml(text, &path).map_err(Error::invalid)?);
        table.retain(|key, value| {
            !left_out.contains(&key.as_str()) && (key != "roots" || value.to_string() != NO_FILE)
        });
        table.insert("zobrist".into(), "polyglot".into());
        RecipeKeys::read(vec![(table, Some(folder))]).map_err(|error| error.at(path.display()))
    }

    fn of_section(section: &Table) -> Result<RecipeKeys> {
        let Some(path) = section.get("recipe").map(|path| PathBuf::from(path.to_string())) else {
            return RecipeKeys::read(vec![(section.clone(), None)]);
        };
        let book = book_table(&settings::read(&path).map_err(Error::invalid)?);
        RecipeKeys::read(vec![(book, Some(files::folder_of(&path))), (section.clone(), None)])
    }

    /// Each of `tables` overrides those before it, and may have a folder for its relative paths.
    fn read(tables: Vec<(Table, Option<&Path>)>) -> Result<RecipeKeys> {
        let (mut command, mut layers) = (RecipeKeys::command(), Vec::new());
        command.build();
        for (table, folder) in tables {
            settings::check_section(&command, &table).map_err(Error::invalid)?;
            layers.push(Layer::section(table, "the recipe", folder));
        }
        let arguments = settings::layered(&command, layers, Vec::new()).map_err(Error::invalid)?;
        let mut arguments = Vec::from_iter(arguments.into_iter().map(|(argument, _)| argument));
        // The values of one flag stay in their order.
        arguments.sort_by_key(|argument| argument.split_inclusive('=').next().map(str::to_owned));
        let keys = RecipeKeys::try_parse_from(&arguments).map_err(|error| {
            let text = error.to_string().replace("error: ", "");
            Error::invalid(Message::Text(text.split("\n\n").next().unwrap_or_default().into()))
        })?;
        if keys.device.is_none() && keys.players != PlayerArgs::default() {
            bail!(Invalid, "recipe-match-without-device");
        }
        arguments.retain(|flag| !TIMING.iter().any(|name| flag.starts_with(&format!("--{name}="))));
        let edition = blake3::hash(arguments.join("\n").as_bytes()).to_string();
        Ok(RecipeKeys { edition, ..keys })
    }

    fn device(&self) -> Option<(&Program, NamedEngine)> {
        let device = self.device.as_ref().filter(|_| self.for_device)?;
        Some((device, self.players.device.named(device)))
    }

    /// Refuses a daemon whose own workers were not started with the engine that it names. No program
    /// is run to find out, as a book and its recipe may have come from anyone.
    pub fn require_engine(&self, hub: &Hub) -> Result<()> {
        let (asked, own) = (&self.engine, hub.engine_args().unwrap_or_default());
        let file = |args: &EngineArgs| dunce::canonicalize(args.locate().ok()?).ok();
        let is_other =
            asked.engine.is_some() && (file(asked).is_none() || file(asked) != file(&own));
        if is_other || !asked.engine_option.iter().all(|option| own.engine_option.contains(option))
        {
            bail!(Invalid, "recipe-other-engine");
        }
        Ok(())
    }

    /// Its build, without what is in files.
    pub fn settings(&self) -> Result<Build> {
        let (program, device) = self.device().unzip();
        let named = self.build.named(program, &self.engine);
        Ok(Build { named, ..self.build.settings(device, Keys::computed())? })
    }

    /// Its build, with its files as they are now.
    pub fn build(&self) -> Result<Build> {
        self.build.operation(self.device(), &self.engine, None)
    }
}

/// The settings of a book's recipe, as keys of a section.
fn book_table(file: &Table) -> Table {
    let mut table = settings::section(file, "build");
    table.remove("out");
    if table.contains_key("device") {
        table.insert("for-device".into(), true.into());
    }
    table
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
        let section = section.into_table().map_err(|_| error!(Invalid, "recipe-not-a-section"))?;
        let recipe = Recipe { name, keys: RecipeKeys::of_section(&section)?, section };
        if recipe.keys.schedule.is_some() && recipe.next_after(Utc::now()).is_none() {
            bail!(Invalid, "schedule-never-due");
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
        let keys = &RecipeKeys::of_section(&self.section)?;
        let mut build = keys.build()?;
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
            edition: Some(keys.edition.clone()),
            keep_releases: keys.keep_releases,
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

    /// Fills in what `flags` leave open with the engine that it names.
    pub fn lend_engine(&self, flags: &mut EngineArgs) {
        let own = self.keys.engine.clone();
        flags.engine = flags.engine.take().or(own.engine);
        if flags.engine_option.is_empty() {
            flags.engine_option = own.engine_option;
        }
    }

    /// The engines that play in its match, if it has one.
    pub fn programs(&self) -> Vec<Program> {
        self.keys.device.iter().flat_map(|device| self.keys.players.programs(device)).collect()
    }

    /// Tells the store that this is the recipe now. `request` is its own, if its files can be read.
    pub fn adopt(&self, store: &Store, request: Option<&Rebuild>) -> Result<()> {
        releases::adopt(store, &self.name, &self.keys.edition, request)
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
