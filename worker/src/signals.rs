//! The system's request to stop.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{ctrl_c, ctrl_close};

/// Starts listening for Ctrl-C, and for SIGTERM or the closing of the console. The future ends at
/// the first of them.
pub fn termination() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut int, mut term) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    #[cfg(windows)]
    let (mut int, mut term) = (ctrl_c()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = int.recv() => {}
            _ = term.recv() => {}
        }
    })
}
