//! Layers a configuration file and `TABIYA_*` variables under the command line.
//!
//! A setting is a flag by another road: `budget = 500` and `TABIYA_BUDGET=500` both become
//! `--budget=500`, unless a higher layer gave that flag or one that conflicts with it. So every
//! flag is a setting, and is checked in one place.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use clap::{Arg, ArgAction, Command, error::ErrorKind, parser::ValueSource};
use config::{Environment, FileFormat, Map, Source, Value, ValueKind};

/// Settings by name.
pub type Table = Map<String, Value>;

/// The worker's section of a file that it shares with the coordinator.
const WORKER_SECTION: &str = "worker";

/// The scheduler's section, which it reads itself.
pub const RECIPES_SECTION: &str = "recipes";

/// These flags mean one thing to a worker or an ingest, and another elsewhere: a book's `--name` is
/// not a worker's. So other commands take them only from their own sections.
const HOMONYMS: [&str; 2] = ["name", "player"];

/// Between double quotes, TOML refuses `C:\games` and finds a tab in `C:\temp`.
const BACKSLASHES: &str = r"put a path with backslashes between single quotes, as in 'C:\games'";

/// How `--help` names the values that can only be paths.
const PATHS: [&str; 6] = ["FILE", "DIR", "PATH", "[NAME=]PATH", "SOURCE", "BOOK"];

/// Parses the process's arguments, or exits with a message.
pub fn parse<P: clap::Parser>() -> P {
    let mut command = P::command();
    command.build();
    let mut arguments: Vec<OsString> = env::args_os().collect();
    let added = settings(&command, &arguments)
        .unwrap_or_else(|cause| clap::Error::raw(ErrorKind::InvalidValue, cause + "\n").exit());
    let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    arguments.splice(end..end, added.iter().map(|(argument, _)| argument.into()));
    P::try_parse_from(arguments).unwrap_or_else(|error| {
        let message = error.to_string();
        error.print().ok();
        let blamed = |(argument, _): &&(String, String)| {
            message.contains(&format!("'{}", argument.split('=').next().unwrap_or_default()))
        };
        if let Some((_, origin)) = added.iter().find(blamed).filter(|_| error.use_stderr()) {
            eprintln!("That value comes from {origin}.");
        }
        std::process::exit(error.exit_code())
    })
}

/// Reads a TOML file.
pub fn read(path: &Path) -> Result<Table, String> {
    let bytes =
        fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))?;
    let text = tabiya_shared::text::decode(&bytes);
    config::File::from_str(&text, FileFormat::Toml).collect().map_err(|cause| {
        let cause = cause.to_string();
        // The parser's message quotes the line.
        let advice = if cause.contains('\\') { BACKSLASHES } else { "" };
        format!("{}: {cause}{advice}", path.display())
    })
}

/// The flag that a key stands for: `Threshold_CP` is `threshold-cp`.
pub fn flag_name(key: &str) -> String {
    key.to_ascii_lowercase().replace('_', "-")
}

/// The arguments that give the flag `key` of `command` its `value`.
pub fn arguments(command: &Command, key: &str, value: &Value) -> Result<Vec<String>, String> {
    let name = flag_name(key);
    let flag = flag(command, &name).ok_or_else(|| format!("there is no setting `{key}`"))?;
    let wrong = |cause: config::ConfigError| format!("`{key}`: {cause}");
    if matches!(flag.get_action(), ArgAction::SetTrue) {
        return Ok(Vec::from_iter(
            value.clone().into_bool().map_err(wrong)?.then(|| format!("--{name}")),
        ));
    }
    let values = value.clone().into_array().unwrap_or_else(|_| vec![value.clone()]);
    let is_path = flag.get_value_names().into_iter().flatten().any(|n| PATHS.contains(&n.as_str()));
    let argument = |value: Value| match value.into_string().map_err(wrong)? {
        path if is_path && path.contains(char::is_control) => {
            Err(format!("`{key}` has a control character, in {path:?}; {BACKSLASHES}"))
        }
        path if is_path && path.contains(char::REPLACEMENT_CHARACTER) => {
            Err(format!("`{key}` has letters that are not in UTF-8; save the file as UTF-8"))
        }
        value => Ok(format!("--{name}={value}")),
    };
    values.into_iter().map(argument).collect()
}

fn flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command
        .get_arguments()
        .find(|flag| flag.get_long() == Some(name) && !matches!(name, "help" | "version"))
}

/// The arguments to add, each with where it comes from.
fn settings(root: &Command, given: &[OsString]) -> Result<Vec<(String, String)>, String> {
    let Ok(matches) = root.clone().ignore_errors(true).try_get_matches_from(given) else {
        return Ok(Vec::new());
    };
    let (mut command, mut matches) = (root, &matches);
    let is_worker = !root.has_subcommands();
    let mut sections = Vec::from_iter(is_worker.then_some(WORKER_SECTION));
    while let Some((inner, inner_matches)) = matches
        .subcommand()
        .and_then(|(name, matches)| Some((command.find_subcommand(name)?, matches)))
    {
        (command, matches) = (inner, inner_matches);
        sections.push(command.get_name());
    }

    let owns_homonyms = is_worker || sections == ["ingest"];
    let general = |mut table: Table| {
        table.retain(|key, _| owns_homonyms || !HOMONYMS.contains(&flag_name(key).as_str()));
        table
    };

    // From the lowest layer to the highest.
    let mut layers = Vec::new();
    let variables = Environment::with_prefix("TABIYA")
        .ignore_empty(true)
        .collect()
        .map_err(|cause| cause.to_string())?;
    let path = matches.try_get_one::<PathBuf>("config").ok().flatten().cloned();
    if let Some(path) = path.or_else(|| variables.get("config").map(|path| path.to_string().into()))
    {
        let mut table = read(&path)?;
        let origin = path.display().to_string();
        let checked = if is_worker { section(&table, WORKER_SECTION) } else { table.clone() };
        check(root, &checked, "").map_err(|cause| format!("{origin}: {cause}"))?;
        table = general(table);
        for name in sections {
            let inner = section(&table, name);
            layers.push((std::mem::replace(&mut table, inner), origin.clone()));
        }
        layers.push((table, origin));
    }
    layers.push((general(variables), "a TABIYA_* variable".into()));

    let mut set: Vec<&Arg> = command
        .get_arguments()
        .filter(|flag| {
            matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        })
        .collect();
    let mut added = Vec::new();
    for (table, origin) in layers.into_iter().rev() {
        let higher = set.clone();
        let clashes = |a: &Arg, b: &Arg| {
            a == b
                || command.get_arg_conflicts_with(a).contains(&b)
                || command.get_arg_conflicts_with(b).contains(&a)
        };
        for (key, value) in
            table.iter().filter(|(_, value)| !matches!(value.kind, ValueKind::Table(_)))
        {
            if let Some(flag) = flag(command, &flag_name(key))
                .filter(|flag| !higher.iter().any(|other| clashes(flag, other)))
            {
                let arguments =
                    arguments(command, key, value).map_err(|cause| format!("{origin}: {cause}"))?;
                added.extend(arguments.into_iter().map(|argument| (argument, origin.clone())));
                set.push(flag);
            }
        }
    }
    Ok(added)
}

/// The table called `name` within `table`; empty if there is none.
pub fn section(table: &Table, name: &str) -> Table {
    table
        .iter()
        .find(|(key, _)| flag_name(key) == name)
        .and_then(|(_, value)| value.clone().into_table().ok())
        .unwrap_or_default()
}

/// Refuses a key that no command would take, since a misspelt setting would silently do nothing.
fn check(command: &Command, table: &Table, above: &str) -> Result<(), String> {
    fn takes(command: &Command, name: &str) -> bool {
        flag(command, name).is_some() || command.get_subcommands().any(|inner| takes(inner, name))
    }
    for (key, value) in table {
        let name = flag_name(key);
        match (&value.kind, command.find_subcommand(&name)) {
            (ValueKind::Table(inner), Some(command)) => {
                check(command, inner, &format!("{above}{key}."))?
            }
            (ValueKind::Table(_), None)
                if above.is_empty()
                    && [WORKER_SECTION, RECIPES_SECTION].contains(&name.as_str()) => {}
            (ValueKind::Table(_), None) => {
                return Err(format!("the section [{above}{key}] names no command"));
            }
            _ if takes(command, &name) => {}
            _ => {
                return Err(format!(
                    "there is no setting `{above}{key}`; settings are named as the flags in --help"
                ));
            }
        }
    }
    Ok(())
}
