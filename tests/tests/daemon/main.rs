//! A daemon among bad clients, bad engines and a Redis that is away, and input at its limits.

#![cfg(unix)]

mod answers;
mod connections;
#[cfg(target_os = "linux")]
mod limits;
mod redis;

use std::process::Command;

use tabiya_tests::Sandbox;

/// Starts a daemon on free ports.
const SERVE: [&str; 6] = ["serve", "--json", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"];

/// `tabiya` with `args`, under `ulimit` with `limit`.
fn limited(sandbox: &Sandbox, limit: &str, args: &[&str]) -> Command {
    let (tabiya, mut shell) = (sandbox.command(args), Command::new("sh"));
    shell.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"]);
    shell.arg(tabiya.get_program()).args(args).current_dir(sandbox.path(""));
    for (name, _) in tabiya.get_envs() {
        shell.env_remove(name);
    }
    shell
}
