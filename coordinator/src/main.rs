//! The `tabiya` command.

fn main() -> std::process::ExitCode {
    tabiya_worker::resources::fit_address_space();
    tabiya::cli::main()
}
