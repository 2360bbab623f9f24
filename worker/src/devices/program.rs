//! How a user names a device: a program with its arguments, or a serial port with its baud rate.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use tabiya_shared::{message, message::Message};

use crate::port::Port;

/// A device, and the name that it is offered under.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub name: String,
    /// A file, a port, or a command on `PATH` or in `/usr/games`. Arguments may follow, as in a shell.
    pub path: PathBuf,
}

/// A device that has been found.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub path: PathBuf,
    pub arguments: Vec<String>,
}

impl Program {
    /// Whether `text` can be a device's name. No path can.
    pub fn is_name(text: &str) -> bool {
        (1..=255).contains(&text.len())
            && !text.contains(['/', '\\'])
            && !text.contains(char::is_control)
    }

    /// Whether it is a bare name, and not that of a file in the working directory. Workers that
    /// offer the name then say which program it means.
    pub fn is_bare_name(&self) -> bool {
        self.path == Path::new(&self.name) && which::which(Path::new(".").join(&self.path)).is_err()
    }

    /// Whether it is a bare name that no program here has, so that only others can offer it.
    pub fn is_only_a_name(&self) -> bool {
        self.path == Path::new(&self.name) && self.locate().is_err()
    }

    /// Whether it is a board on a serial port of this machine.
    pub fn is_board(&self) -> bool {
        self.locate().is_ok_and(|place| Port::is_at(&place.path))
    }

    pub(crate) fn locate(&self) -> Result<Place, Message> {
        let Place { path, arguments } = split(&self.path);
        Ok(Place { path: find(&path)?, arguments })
    }
}

fn find(path: &Path) -> Result<PathBuf, Message> {
    if Port::is_at(path) {
        return Ok(path.into());
    }
    let here = Path::new(".").join(path);
    let places = [here.clone(), path.into(), Path::new("/usr/games").join(path)];
    let found = places.iter().find_map(|place| which::which(place).ok());
    found.ok_or_else(|| match here.exists() {
        true => message!("device-not-a-program"),
        false => message!("device-not-found"),
    })
}

/// Parts a command from its arguments, if it begins with a device and is not the name of a file.
fn split(command: &Path) -> Place {
    let text = command.to_string_lossy();
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text.into() };
    match shlex::split(&text).as_deref() {
        Some([path, arguments @ ..]) if !command.exists() && find(path.as_ref()).is_ok() => {
            Place { path: path.into(), arguments: arguments.into() }
        }
        _ => Place { path: command.into(), arguments: Vec::new() },
    }
}

impl FromStr for Program {
    type Err = Message;

    fn from_str(text: &str) -> Result<Program, Message> {
        let is_name =
            |name: &str| Program::is_name(name) && split(name.as_ref()).arguments.is_empty();
        let named = text.split_once('=').filter(|(name, _)| is_name(name));
        let program = split(text.as_ref()).path;
        let (name, path) = named.filter(|_| !Path::new(text).exists()).unwrap_or_else(|| {
            let file = program.file_name().and_then(|name| name.to_str()).unwrap_or("");
            let stem = file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("exe"));
            (stem.map_or(file, |(stem, _)| stem), text)
        });
        if !Program::is_name(name) || path.is_empty() {
            return Err(message!("device-spelling"));
        }
        Ok(Program { name: name.into(), path: path.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_named_by_its_file_or_as_given() {
        assert_eq!("/usr/games/fairymax".parse::<Program>().unwrap().name, "fairymax");
        assert_eq!("v2=build/engine".parse::<Program>().unwrap().name, "v2");
    }

    #[cfg(unix)]
    #[test]
    fn arguments_may_be_quoted_and_hold_signs_of_equality() {
        for (text, name) in [("sh --a=1 'b c/d'", "sh"), ("my sh=sh --a=1 'b c/d'", "my sh")] {
            let program: Program = text.parse().unwrap();
            assert_eq!(program.name, name);
            assert_eq!(program.locate().unwrap().arguments, ["--a=1", "b c/d"]);
        }
    }
}
