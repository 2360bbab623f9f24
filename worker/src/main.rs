//! The `tabiya-worker` command.

use std::process::ExitCode;

use tabiya_worker::{daemon, resources, settings};
use tonic::Code;

fn main() -> ExitCode {
    resources::fit_address_space();
    resources::claim_open_files();
    let Err(status) = daemon::run(&settings::parse(&[])) else { return ExitCode::SUCCESS };
    eprintln!("error: {}", status.message());
    // The same numbers as `tabiya` gives.
    ExitCode::from(match status.code() {
        Code::Unauthenticated | Code::PermissionDenied => 4,
        Code::FailedPrecondition => 5,
        Code::Internal => 6,
        _ => 2,
    })
}
