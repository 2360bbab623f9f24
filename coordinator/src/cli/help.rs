//! Keeps `-h` short. For each command, `help.txt` names the flags that most people need, and gives
//! examples. The other flags are left to `--help`.

use std::sync::LazyLock;

use clap::{Arg, Command};

static ENTRIES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("help.txt").split("\n\n").collect());

/// Applies the entries of `command` and of all those under it. `above` has the words before its name.
pub fn shorten(command: Command, above: &str) -> Command {
    let name = format!("{above}{}", command.get_name());
    let entry = ENTRIES.iter().find_map(|entry| entry.strip_prefix(&name)?.strip_prefix(':'));
    let (leading, examples) = entry.and_then(|entry| entry.split_once('\n')).unwrap_or_default();
    let leading = Vec::from_iter(leading.split_whitespace());
    let arrange = |arg: Arg| {
        let place = leading.iter().position(|&flag| arg.get_long() == Some(flag));
        let order = place.unwrap_or(leading.len() + arg.get_display_order());
        let is_hidden = place.is_none() && !arg.is_positional();
        arg.display_order(order).hide_short_help(is_hidden)
    };
    command
        .mut_args(arrange)
        .after_help(format!("Examples:\n{examples}"))
        .mut_subcommands(|inner| shorten(inner, &format!("{name} ")))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    /// As a shell splits a line that has only double quotes and a comment.
    fn words(line: &str) -> Vec<&str> {
        let parts = line.split(" # ").next().unwrap().split('"').enumerate();
        parts
            .flat_map(|(at, part)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            })
            .collect()
    }

    #[test]
    fn every_entry_names_real_flags_and_its_examples_parse() {
        let mut root = Cli::command();
        root.build();
        for entry in ENTRIES.iter() {
            let (name, rest) = entry.split_once(':').unwrap();
            let (leading, examples) = rest.split_once('\n').unwrap();
            let command = name
                .split(' ')
                .skip(1)
                .try_fold(&root, |command, word| command.find_subcommand(word))
                .unwrap_or_else(|| panic!("`{name}` is no command"));
            let leading = words(leading);
            for flag in &leading {
                let is_real = command.get_arguments().any(|arg| arg.get_long() == Some(flag));
                assert!(is_real, "`{name}` has no --{flag}");
            }
            for arg in command.get_arguments().filter(|arg| arg.is_required_set()) {
                assert!(!arg.is_hide_short_help_set(), "`{name} -h` lacks {arg}");
            }
            assert!(examples.contains(&format!("  {name}")), "`{name}` has no example of itself");
            for example in examples.lines() {
                assert!(example.len() <= 100, "this would be wrapped: {example}");
                let parsed = root.clone().try_get_matches_from(words(example));
                assert!(parsed.is_ok(), "{example}: {}", parsed.unwrap_err());
            }
        }
    }
}
