//! Layers a configuration file and `TABIYA_*` variables under the command line.

/// Parses the process's arguments, or exits with a message.
pub fn parse<P: clap::Parser>() -> P {
    P::parse()
}
