//! The flags of a daemon.

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    time::Duration,
};

use bytesize::ByteSize;
use clap::{Args, FromArgMatches};
use tabiya_worker::{devices::DeviceArgs, secret::Secret};
use url::Url;

use crate::jobs::WorkerArgs;

#[derive(Clone, Debug, Args)]
pub struct ServeArgs {
    /// Where to answer gRPC, for workers and commands; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7470", value_parser = address)]
    pub listen: SocketAddr,
    /// Where to answer HTTP: the web page, the JSON API and metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7471", value_parser = address)]
    pub http: SocketAddr,
    #[command(flatten)]
    pub workers: WorkerArgs,
    /// Keep the queue in Redis 6.2 or later, at redis://[:PASSWORD@]HOST or rediss://
    #[arg(long, value_name = "URL", hide_default_value = true)]
    pub redis: Option<Secret>,
    /// A PEM certificate to trust for rediss://, in place of the system's
    #[arg(long, value_name = "FILE")]
    pub redis_ca: Option<PathBuf>,
    /// The start of the Redis keys, which no other coordinator may use [default: the store's own]
    #[arg(long, value_name = "NAME")]
    pub redis_prefix: Option<String>,
    /// How long a silent worker keeps its jobs
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = lease)]
    pub lease: Duration,
    /// How often a job may fail before it is set aside
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..=100))]
    pub max_tries: u32,
    /// The largest file that a client may upload
    #[arg(long, value_name = "SIZE", default_value = "64GiB")]
    pub max_upload: ByteSize,
    #[command(flatten)]
    pub allowed: AllowArgs,
    /// The token for queries, status and metrics; better set as TABIYA_READ_TOKEN
    #[arg(long, value_name = "TOKEN", hide_default_value = true)]
    pub read_token: Option<Secret>,
    /// The token for workers; better set as TABIYA_WORK_TOKEN
    #[arg(long, value_name = "TOKEN", hide_default_value = true)]
    pub work_token: Option<Secret>,
    /// The token for everything; better set as TABIYA_ADMIN_TOKEN [default: a new one at each start]
    #[arg(long, value_name = "TOKEN", hide_default_value = true)]
    pub admin_token: Option<Secret>,
    /// A PEM certificate chain, for TLS on both addresses
    #[arg(long, value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,
    /// Its PEM private key
    #[arg(long, value_name = "FILE")]
    pub tls_key: Option<PathBuf>,
    #[command(flatten)]
    pub devices: DeviceArgs,
    #[command(flatten)]
    pub page: PageArgs,
    /// The setting that gave `http`, to be named if that address is taken.
    #[arg(skip = "http")]
    pub http_setting: &'static str,
    /// The setting of that name, which clients have too.
    #[arg(skip)]
    pub trusted_link: bool,
}

impl Default for ServeArgs {
    /// What `tabiya serve` does with no flags.
    fn default() -> ServeArgs {
        let matches = ServeArgs::augment_args(clap::Command::new("serve")).get_matches_from([""]);
        ServeArgs::from_arg_matches(&matches).expect("every flag has a default")
    }
}

/// Flags that open sources to requests. With none, clients can only upload their games.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct AllowArgs {
    /// A folder on this machine whose files requests may name as sources; repeatable
    #[arg(long, value_name = "DIR")]
    pub allow_path: Vec<PathBuf>,
    /// An address under which requests may name sources, such as https://database.lichess.org/; repeatable
    #[arg(long, value_name = "URL")]
    pub allow_url: Vec<Url>,
}

/// Where the page comes from, and which other pages may read the daemon.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct PageArgs {
    /// Serve the web page from this folder, in place of the built-in one
    #[arg(long, value_name = "DIR")]
    pub page: Option<PathBuf>,
    /// A site whose pages may read from this daemon (CORS), such as https://example.org, or * for
    /// any; repeatable
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    pub allow_origin: Vec<String>,
}

/// A site, spelt as a browser sends it.
fn origin(text: &str) -> Result<String, &'static str> {
    let is_site = |url: &Url| url.origin().is_tuple() && url.path() == "/";
    match Url::parse(text).ok().filter(is_site) {
        Some(url) => Ok(url.origin().ascii_serialization()),
        None if text == "*" => Ok(text.into()),
        None => Err("give a scheme and a host with no path, such as https://example.org, or *"),
    }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write it as HOST:PORT, such as 127.0.0.1:7470")
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    let range = Duration::from_secs(1)..=Duration::from_secs(3600);
    let lease = humantime::parse_duration(text).ok().filter(|lease| range.contains(lease));
    lease.ok_or("it must be from 1s to 1h")
}
