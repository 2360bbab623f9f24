//! Layers a configuration file and `TABIYA_*` variables under the command line.
//!
//! A setting is a flag by another road: `budget = 500` and `TABIYA_BUDGET=500` both become
//! `--budget=500`, unless a higher layer gave that flag or one that conflicts with it. So every
//! flag is a setting, and is checked in one place.
//!
//! A command's section names flags as that command does. The top of the file and the variables
//! speak to all commands at once, so they name a flag by its clap id, which has one meaning in the
//! whole program: the `--min-games` of an ingest is `ingest-min-games` there.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use clap::{
    Arg, ArgAction, Command,
    error::{ContextKind, ErrorKind},
    parser::ValueSource,
};
use config::{Environment, FileFormat, Map, Source, Value, ValueKind};
use tabiya_shared::{message, message::Message};

pub type Table = Map<String, Value>;

/// The worker's section of a file that it shares with the coordinator.
const WORKER_SECTION: &str = "worker";
/// The scheduler's section, which it reads itself.
pub const RECIPES_SECTION: &str = "recipes";

/// How `--help` names the values that can only be paths.
const PATHS: [&str; 6] = ["FILE", "DIR", "PATH", "[NAME=]PATH", "SOURCE", "BOOK"];

/// Settings from one place.
pub struct Layer {
    table: Table,
    origin: String,
    /// How it names a flag.
    name_of: fn(&Arg) -> String,
    /// Where a relative path is looked for before the working folder.
    folder: Option<PathBuf>,
}

impl Layer {
    /// A section, whose keys are the flags of one command.
    pub fn section(table: Table, origin: &str, folder: Option<&Path>) -> Layer {
        Layer { table, origin: origin.into(), name_of: local_name, folder: folder.map(Into::into) }
    }

    fn general(table: Table, origin: &str) -> Layer {
        Layer { name_of: global_name, ..Layer::section(table, origin, None) }
    }
}

/// Parses the process's arguments, or exits with a message. A variable may also be meant for one of
/// the `others`, which are programs that share this one's environment.
pub fn parse<P: clap::Parser>(others: &[Command]) -> P {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    // Building every command's flags takes longer than a query does.
    let begins = |text: &OsString, start| text.to_string_lossy().to_lowercase().starts_with(start);
    if !arguments.iter().any(|argument| begins(argument, "--config"))
        && !env::vars_os().any(|(name, _)| begins(&name, "tabiya_"))
    {
        return P::parse();
    }
    let mut command = P::command();
    command.build();
    let added = settings(&command, others, &arguments).unwrap_or_else(|cause| {
        clap::Error::raw(ErrorKind::InvalidValue, format!("{cause}\n")).exit()
    });
    let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    arguments.splice(end..end, added.iter().map(|(argument, _)| argument.into()));
    P::try_parse_from(arguments).unwrap_or_else(|error| {
        error.print().ok();
        let flag = |text: &str| text.split([' ', '=', '[']).next().map(str::to_owned);
        let blamed = error.get(ContextKind::InvalidArg).and_then(|one| flag(&one.to_string()));
        if let Some((_, origin)) = added.iter().find(|(argument, _)| flag(argument) == blamed) {
            eprintln!("That value comes from {origin}.");
        }
        std::process::exit(error.exit_code())
    })
}

pub fn read(path: &Path) -> Result<Table, Message> {
    let bytes =
        fs::read(path).map_err(|cause| message!("cannot-read", path = path.display(), cause))?;
    parse_toml(&tabiya_shared::text::decode(&bytes), path)
}

/// The settings in `text`, which is that of the file at `path`.
pub fn parse_toml(text: &str, path: &Path) -> Result<Table, Message> {
    config::File::from_str(text, FileFormat::Toml).collect().map_err(|cause| {
        // Between double quotes, TOML refuses `C:\games` and finds a tab in `C:\temp`.
        let fault = Message::Text(cause.to_string()).at(path.display());
        if text.contains('\\') { message!("settings-backslashes", fault) } else { fault }
    })
}

/// A key as flags are spelt: `Threshold_CP` is `threshold-cp`.
fn plain(key: &str) -> String {
    key.to_ascii_lowercase().replace('_', "-")
}

fn local_name(flag: &Arg) -> String {
    flag.get_long().unwrap_or_default().into()
}

fn global_name(flag: &Arg) -> String {
    plain(flag.get_id().as_str())
}

fn flags(command: &Command) -> impl Iterator<Item = &Arg> {
    command
        .get_arguments()
        .filter(|flag| !matches!(flag.get_long(), None | Some("help" | "version")))
}

/// The names of the flags of `command` and of all the commands under it.
fn all_names(command: &Command, name_of: fn(&Arg) -> String) -> Vec<String> {
    let inner = command.get_subcommands().flat_map(|inner| all_names(inner, name_of));
    flags(command).map(name_of).chain(inner).collect()
}

/// The arguments that give `flag` its `value`.
fn arguments(flag: &Arg, value: &Value, folder: Option<&Path>) -> Result<Vec<String>, Message> {
    let key = local_name(flag);
    let wrong = |cause: config::ConfigError| message!("setting-wrong", key, cause);
    if matches!(flag.get_action(), ArgAction::SetTrue) {
        let is_set = value.clone().into_bool().map_err(wrong)?;
        return Ok(Vec::from_iter(is_set.then(|| format!("--{key}"))));
    }
    let values = value.clone().into_array().unwrap_or_else(|_| vec![value.clone()]);
    let is_path = flag.get_value_names().into_iter().flatten().any(|n| PATHS.contains(&n.as_str()));
    let argument = |value: Value| match value.into_string().map_err(wrong)? {
        path if is_path && path.contains(char::is_control) => {
            Err(message!("setting-control-character", key, path = format!("{path:?}")))
        }
        value => {
            let beside =
                folder.map(|folder| folder.join(&value)).filter(|path| is_path && path.exists());
            Ok(format!("--{key}={}", beside.map_or(value, |path| path.display().to_string())))
        }
    };
    values.into_iter().map(argument).collect()
}

/// The arguments to add, each with where it comes from.
fn settings(
    root: &Command,
    others: &[Command],
    given: &[OsString],
) -> Result<Vec<(String, String)>, Message> {
    let Ok(matches) = root.clone().ignore_errors(true).try_get_matches_from(given) else {
        return Ok(Vec::new());
    };
    let (mut command, mut matches) = (root, &matches);
    let is_worker = !root.has_subcommands();
    let mut sections = Vec::from_iter(is_worker.then_some(WORKER_SECTION));
    while let Some((name, inner_matches)) = matches.subcommand()
        && let Some(inner) = command.find_subcommand(name)
    {
        (command, matches) = (inner, inner_matches);
        sections.push(name);
    }

    // From the lowest layer to the highest.
    let mut layers = Vec::new();
    let variables = variables(root, others)?;
    let path = matches.try_get_one::<PathBuf>("config").ok().flatten().cloned();
    if let Some(path) = path.or_else(|| variables.get("config").map(|path| path.to_string().into()))
    {
        let (mut table, origin) = (read(&path)?, path.display().to_string());
        let checked = if is_worker { section(&table, WORKER_SECTION) } else { table.clone() };
        check(root, &checked, "").map_err(|cause| cause.at(&origin))?;
        layers.push(Layer::general(table.clone(), &origin));
        // A book's recipe is for the folder that it lies in, wherever that has been moved.
        let folder = path
            .parent()
            .filter(|_| origin.to_lowercase().ends_with("recipe.toml"))
            .map(|folder| Path::new(".").join(folder));
        for name in sections {
            table = section(&table, name);
            layers.push(Layer::section(table.clone(), &origin, folder.as_deref()));
        }
    }
    layers.push(Layer::general(variables, "a TABIYA_* variable"));
    let is_given = |flag: &&Arg| {
        matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    layered(command, layers, command.get_arguments().filter(is_given).collect())
}

/// The arguments that `layers` come to, each with its origin. A later layer overrides an earlier one,
/// and the flags in `set` override them all.
pub fn layered<'a>(
    command: &'a Command,
    layers: Vec<Layer>,
    mut set: Vec<&'a Arg>,
) -> Result<Vec<(String, String)>, Message> {
    let clashes = |a: &Arg, b: &Arg| {
        a == b
            || command.get_arg_conflicts_with(a).contains(&b)
            || command.get_arg_conflicts_with(b).contains(&a)
    };

    let mut added = Vec::new();
    for Layer { table, origin, name_of, folder } in layers.into_iter().rev() {
        let higher = set.clone();
        for (key, value) in &table {
            if !matches!(value.kind, ValueKind::Table(_))
                && let Some(flag) = flags(command).find(|flag| name_of(flag) == plain(key))
                && !higher.iter().any(|other| clashes(flag, other))
            {
                let arguments =
                    arguments(flag, value, folder.as_deref()).map_err(|cause| cause.at(&origin))?;
                added.extend(arguments.into_iter().map(|argument| (argument, origin.clone())));
                set.push(flag);
            }
        }
    }
    Ok(added)
}

/// The `TABIYA_*` variables. One that is a setting but for a slip is refused. Any other is not,
/// as it may be a script's own or one that Kubernetes has made for a service.
fn variables(root: &Command, others: &[Command]) -> Result<Table, Message> {
    let variables = Environment::with_prefix("TABIYA").ignore_empty(true).collect();
    let variables = variables.map_err(|cause| Message::Text(cause.to_string()))?;
    if variables.is_empty() {
        return Ok(variables);
    }
    let known =
        Vec::from_iter(others.iter().chain([root]).flat_map(|one| all_names(one, global_name)));
    let variable = |name: &str| format!("TABIYA_{}", name.to_uppercase().replace('-', "_"));
    for name in variables.keys().map(|key| plain(key)).filter(|name| !known.contains(name)) {
        let slips = |other: &&String| strsim::damerau_levenshtein(&name, other);
        let nearest = known.iter().min_by_key(slips);
        if let Some(meant) = nearest.filter(|meant| slips(meant) <= (meant.len() / 4).min(2)) {
            return Err(message!(
                "variable-misspelt",
                name = variable(&name),
                meant = variable(meant)
            ));
        }
        // A worker does not know the coordinator's settings.
        if root.has_subcommands() {
            eprintln!("warning: {} is no setting, and is not used", variable(&name));
        }
    }
    Ok(variables)
}

/// The table called `name` within `table`; empty if there is none.
pub fn section(table: &Table, name: &str) -> Table {
    let found = table.iter().find(|(key, _)| plain(key) == name);
    found.and_then(|(_, value)| value.clone().into_table().ok()).unwrap_or_default()
}

/// Refuses a key that is no flag of `command`.
pub fn check_section(command: &Command, table: &Table) -> Result<(), Message> {
    let known = all_names(command, local_name);
    let unknown = table.keys().find(|key| !known.contains(&plain(key)));
    unknown.map_or(Ok(()), |key| Err(message!("no-such-setting", key)))
}

/// Refuses a key that no command would take, since a misspelt setting would silently do nothing.
fn check(command: &Command, table: &Table, above: &str) -> Result<(), Message> {
    let known = all_names(command, if above.is_empty() { global_name } else { local_name });
    for (key, value) in table {
        let name = plain(key);
        let is_reserved = above.is_empty() && [WORKER_SECTION, RECIPES_SECTION].contains(&&*name);
        match (&value.kind, command.find_subcommand(&name)) {
            (ValueKind::Table(inner), Some(command)) => {
                check(command, inner, &format!("{above}{key}."))?
            }
            (ValueKind::Table(_), None) if is_reserved => {}
            (ValueKind::Table(_), None) => {
                return Err(message!("no-such-section", name = format!("{above}{key}")));
            }
            _ if known.contains(&name) => {}
            _ => {
                return Err(message!("no-such-setting", key = format!("{above}{key}")));
            }
        }
    }
    Ok(())
}
