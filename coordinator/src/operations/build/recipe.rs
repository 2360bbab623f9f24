//! `recipe.toml`: the settings that shaped a book, as a settings file that builds it again.

use std::collections::BTreeMap;

use clap::Args;
use serde_json::{Map, Value, json};
use tabiya_shared::{book::Limit, keys::Scheme, line::Line};

use super::{Build, report::Report, strategy::StrategyName};
use crate::operations::source::Location;

/// Stands for what a recipe cannot name, such as games from a pipe. A build from it fails unless that
/// setting is given again.
pub const NO_FILE: &str = "(not recorded).pgn";

/// The files, folders, URLs and programs that a build's flags named, by flag.
pub type Named = BTreeMap<String, Vec<String>>;

/// The fields of a build that are not spelt as their flags are.
const RENAMED: [(&str, &str); 4] = [
    ("threshold", "threshold_cp"),
    ("line_threshold", "line_threshold_cp"),
    ("ban_openings", "ban_opening"),
    ("pin_openings", "pin_opening"),
];

pub fn write(build: &Build, report: &Report) -> String {
    let mut settings = Map::from_iter([("out".into(), ".".into())]);
    settings.extend(flags_of(build, report.strategy));
    let mut set = |flag: &str, value: Value| settings.insert(flag.into(), value);
    match build.limit {
        Limit::Entries(entries) => set("budget", entries.into()),
        Limit::Bytes(_, bytes) => set("flash", bytes.into()),
    };
    for (prefix, fields) in [
        ("", json!(build.effort)),
        ("", json!(build.filter)),
        ("device-", json!(build.optimised.device.as_ref().map(|device| device.effort))),
    ] {
        for (field, value) in fields.as_object().into_iter().flatten() {
            set(&format!("{prefix}{field}"), value.clone());
        }
    }
    let parts = match build.keys.scheme {
        Scheme::POLYGLOT => vec![("key-scheme", "polyglot".into())],
        scheme if scheme == Scheme::default() => vec![("key-scheme", "literal".into())],
        scheme => scheme.settings().into(),
    };
    for (flag, value) in parts {
        set(flag, value.into());
    }
    set(
        "edits",
        report.edits.iter().map(|edits| edits.id.clone().unwrap_or(edits.book.clone())).collect(),
    );
    for (flag, mut values) in unnamed(build).into_iter().chain(build.named.clone()) {
        let is_list = ["games", "pin", "ban", "engine-option"].contains(&&*flag);
        set(&flag, if is_list { values.into() } else { values.pop().into() });
    }

    settings.retain(|_, value| !value.is_null() && *value != json!([]));
    let table = toml::to_string(&json!({"build": settings})).expect("settings are plain values");
    format!("# `tabiya build --config` with this file builds the book again.\n{table}")
}

/// The fields of `build` that are flags in themselves.
fn flags_of(build: &Build, strategy: StrategyName) -> Map<String, Value> {
    let mut fields = json!(build);
    fields["strategy"] = json!(strategy);
    if strategy != StrategyName::Staged {
        fields["multipv"].take();
    }
    let almanac = fields["almanac"].take();
    let almanac = almanac.as_object().filter(|_| strategy == StrategyName::Almanac);
    let command = Build::augment_args(clap::Command::new(""));
    let mut flags = Map::new();
    for (field, value) in fields.as_object().into_iter().chain(almanac).flatten() {
        let renamed = RENAMED.iter().find(|(name, _)| name == field);
        let flag = renamed.map_or(&**field, |(_, flag)| flag).replace('_', "-");
        if command.get_arguments().any(|one| one.get_long() == Some(&flag)) && *value != false {
            flags.insert(flag, value.clone());
        }
    }
    if almanac.is_some() {
        flags.insert("relative".into(), build.almanac.relative.into());
    }
    flags
}

/// How to name what the build holds, where its flags did not.
fn unnamed(build: &Build) -> Named {
    let spelt = |line: &Line| match line.start == Default::default() {
        true => line.to_string(),
        false => NO_FILE.into(),
    };
    let games = build.games.iter().map(|source| match &source.location {
        Location::File(path) => path.display().to_string(),
        Location::Url(url) => without_secrets(url),
        Location::Stdin => NO_FILE.into(),
    });
    let table = match build.keys.table {
        _ if build.keys.is_computed() => "computed",
        Some(_) => "tabiya_table.c",
        None => "polyglot",
    };
    let mut named = Named::from([
        ("games".into(), games.collect()),
        ("pin".into(), build.preferences.pins.iter().map(spelt).collect()),
        ("ban".into(), build.preferences.bans.iter().map(spelt).collect()),
        ("device".into(), build.optimised.device.iter().map(|one| one.name.clone()).collect()),
        ("zobrist".into(), vec![table.into()]),
    ]);
    for (flag, is_given) in [
        ("model", build.model.is_some() || build.optimised.network.is_some()),
        ("roots", !build.roots.is_empty()),
        ("keep", !build.keep.entries.is_empty()),
        ("focus", build.focus.is_some()),
        ("device-games", build.optimised.device_games.is_some()),
    ] {
        named.extend(is_given.then(|| (flag.into(), vec![NO_FILE.into()])));
    }
    named
}

/// A source as a recipe may name it. Whoever may read a daemon gets its books' recipes, so a URL
/// with credentials or a query, which may be a signed one, has to be given again.
pub fn without_secrets(source: &str) -> String {
    let has_secret =
        |url: url::Url| url.has_host() && (url.query().is_some() || url.authority().contains('@'));
    if url::Url::parse(source).is_ok_and(has_secret) { NO_FILE.into() } else { source.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_that_may_hold_a_secret_is_not_recorded() {
        for url in [
            "https://token@a.test/g.pgn",
            "https://ann:word@a.test/g.pgn",
            "https://a.test/g.pgn?sig=1",
        ] {
            assert_eq!(without_secrets(url), NO_FILE, "{url}");
        }
        assert_eq!(without_secrets("https://a.test/@ann/g.pgn"), "https://a.test/@ann/g.pgn");
    }
}
