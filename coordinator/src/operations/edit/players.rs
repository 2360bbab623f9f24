//! The devices and networks that the page asks for by name, as no request may name a file.

use base64::{Engine, prelude::BASE64_STANDARD};
use tabiya_worker::devices::Program;

use crate::{error::Result, jobs::Jobs, operations::flags::maia};

/// The small engines of package managers that this process's workers could play just now. None is
/// started to find out.
pub fn installed_devices(jobs: &Jobs) -> impl Iterator<Item = Program> {
    let has_workers = jobs.hub.engine_args().is_some();
    let known = ["fairymax", "hoichess", "phalanx"].into_iter().filter(move |_| has_workers);
    let known = known.map(|name| Program { name: name.into(), path: name.into() });
    known.filter(|program| program.is_bare_name() && !program.is_only_a_name())
}

/// Has the workers take up the installed device `name`, unless they have one of that name.
pub fn provide(jobs: &Jobs, name: &str) -> Result<()> {
    let is_lacking = !jobs.devices()?.contains(name);
    let program = installed_devices(jobs).find(|program| is_lacking && program.name == name);
    program.map_or(Ok(()), |program| jobs.offer(&program))
}

/// If `network` is the name of one of Maia's, puts the file in its place and gives the name.
pub fn fetch_network(network: &mut String) -> Result<Option<String>> {
    let Some(published) = maia::named(network.as_ref()) else { return Ok(None) };
    let file = BASE64_STANDARD.encode(published.read()?);
    Ok(Some(std::mem::replace(network, file)))
}
