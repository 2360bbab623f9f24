//! Plays seeded schedules of faults against a `tabiya` binary, and prints what came of them.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn main() -> std::process::ExitCode {
    use std::{path::PathBuf, time::Duration};

    use clap::Parser;
    use tabiya_tests::faults::{Fixture, Program, Reference, Tally};

    #[derive(Parser)]
    struct Args {
        /// The program to test [default: the tabiya of this build]
        #[arg(long)]
        binary: Option<PathBuf>,
        #[arg(long, default_value_t = 1000)]
        schedules: u64,
        /// The first schedule's seed
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 2)]
        threads: usize,
        /// Seconds after which a command is held to hang
        #[arg(long, default_value_t = 60)]
        patience: u64,
        /// Tell the story of every schedule, and not just of those that fail
        #[arg(long)]
        verbose: bool,
        /// Play nothing, but write the fixture of format 1 with --binary, a release of that format
        #[arg(long, requires = "binary")]
        write_fixture: bool,
    }

    let args = Args::parse();
    let path = args.binary.unwrap_or_else(|| tabiya_tests::binary("tabiya"));
    let path = path.canonicalize().expect("--binary names a file");
    let program = Program { path, patience: Duration::from_secs(args.patience) };
    if args.write_fixture {
        Fixture::write(&program).unwrap();
        return std::process::ExitCode::SUCCESS;
    }
    let (reference, seeds) =
        (Reference::new(program).unwrap(), args.seed..args.seed + args.schedules);
    let tally = Tally::play(&reference, seeds, args.threads, |story, failed| {
        if failed || args.verbose {
            eprintln!("{story}\n");
        }
    });
    print!("{tally}");
    u8::from(!tally.failures.is_empty()).into()
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
fn main() {
    panic!("the fault harness needs Linux on x86-64");
}
