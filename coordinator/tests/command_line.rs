//! The command line is well formed. This test also makes Cargo build the binary for `tests/`.

#[test]
fn flags_are_consistent_and_completions_name_the_commands() {
    // A debug build checks every flag of every command as it writes the script.
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_tabiya"))
        .args(["completions", "bash"])
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("--store"));
}
