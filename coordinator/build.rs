//! Gives the main thread on Windows the 8 MiB of stack that it has on Linux and macOS, in place of
//! 1 or 2. A command that uses a local store does its work on that thread.

use std::env;

const STACK: u32 = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET").unwrap_or_default();
    if target.ends_with("windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK}");
    } else if target.contains("windows") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK}");
    }
}
