//! The command line is well formed. This test also makes Cargo build the binary for `tests/`.

use std::process::Command;

/// Two screens.
const SHORT_HELP_LINES: usize = 48;
const COLUMNS: usize = 100;

fn printed(words: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tabiya"));
    let output = command.args(words).env("COLUMNS", COLUMNS.to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn flags_are_consistent_and_completions_name_the_commands() {
    // A debug build checks every flag of every command as it writes the script.
    let script = printed(&["completions", "bash"]);
    assert!(script.contains("--store") && script.contains("--key-en-passant"));
}

/// Checks a command and all those under it, and says how many they are.
fn check_short_help(words: &[&str]) -> usize {
    let help = printed(&[words, &["-h"]].concat());
    let name = [&["tabiya"], words].concat().join(" ");
    assert!(help.lines().count() <= SHORT_HELP_LINES, "{help}");
    assert!(help.lines().all(|line| line.chars().count() <= COLUMNS), "{help}");
    assert!(help.contains(&format!("Examples:\n  {name}")), "cli/help.txt lacks `{name}`");
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let inner = listed
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|word| !["", "help"].contains(word));
    1 + inner.map(|word| check_short_help(&[words, &[word]].concat())).sum::<usize>()
}

#[test]
fn every_short_help_fits_two_screens_and_has_an_example() {
    assert!(check_short_help(&[]) > 40);
}

#[test]
fn short_help_leads_with_the_usual_flags_and_long_help_has_the_rest() {
    let (short, long) = (printed(&["build", "-h"]), printed(&["build", "--help"]));
    let flags = short.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    assert_eq!(Vec::from_iter(flags.take(4)), ["out", "games", "side", "flash"]);
    for flag in ["--key-en-passant", "--trusted-link"] {
        assert!(!short.contains(flag) && long.contains(flag), "{flag}");
    }
}
