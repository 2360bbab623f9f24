//! A temporary folder in which to run Tabiya as a user would.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// The admin token of the tests' daemons, which their workers and clients show.
pub const SECRET: &str = "the-secret-of-the-tests";

/// The root of the checkout.
pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in the workspace")
}

/// One of the workspace's binaries, from the build that made this test.
pub fn binary(name: &str) -> PathBuf {
    let test = env::current_exe().expect("the test has a path");
    let path = test
        .ancestors()
        .nth(2)
        .expect("tests are in target/*/deps")
        .join(name)
        .with_extension(env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{} is missing: run `cargo build --workspace`", path.display());
    path
}

/// A Python that has the packages of `tests/requirements.txt`: `$PYTHON`, or else `python3`.
pub fn python() -> Command {
    Command::new(env::var_os("PYTHON").unwrap_or("python3".into()))
}

/// A working directory that is deleted when it is dropped.
pub struct Sandbox(tempfile::TempDir);

impl Default for Sandbox {
    fn default() -> Sandbox {
        Sandbox(tempfile::tempdir().expect("a temporary folder can be made"))
    }
}

impl Sandbox {
    /// The full path of `name`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Reads a file.
    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Reads a text file.
    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// `tabiya` with `args`, set to run here and free of the caller's settings.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary("tabiya"));
        command.args(args).current_dir(self.0.path());
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TABIYA_"))
        {
            command.env_remove(name);
        }
        if args.contains(&"--coordinator") {
            command.env("TABIYA_TOKEN", SECRET);
        }
        command
    }

    /// Runs `tabiya` to its end.
    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// Runs `tabiya`, which must succeed, for its standard output.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args);
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "{args:?} failed: {stdout}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        stdout
    }

    /// Runs `tabiya --json`, which must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[args, &["--json"]].concat())).unwrap()
    }

    /// Runs `tabiya`, which must fail with no panic and name `cause` on standard error.
    #[track_caller]
    pub fn fails(&self, args: &[&str], cause: &str) {
        let output = self.run(args);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success(), "{args:?} succeeded: {stderr}");
        assert!(
            stderr.contains(cause) && !stderr.contains("panicked"),
            "{args:?} should name `{cause}`: {stderr}"
        );
    }
}
