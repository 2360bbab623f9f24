//! A gRPC connection to a coordinator, for workers and for the command line.

use std::{
    error::Error,
    fs, iter,
    net::IpAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use tabiya_shared::{message, message::Message, text};
use tonic::{
    Code, Request, Status,
    metadata::{Ascii, MetadataValue},
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Uri},
};

use crate::secret::Secret;

/// How long a connection may be quiet before it is pinged, and how long the ping may take.
pub const KEEPALIVE: Duration = Duration::from_secs(20);
/// Bytes in flight on one stream: what backpressure lets a slow reader fall behind by.
pub const STREAM_WINDOW: u32 = 4 << 20;

/// The store's folder, unless a setting names another.
pub const DEFAULT_STORE: &str = "tabiya-store";
/// A private file in a daemon's store, which [`own_secret`] reads.
pub const SECRET_FILE: &str = "secret";

/// A channel that presents a credential.
pub type Link = InterceptedService<Channel, Credential>;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct LinkArgs {
    /// The gRPC address of a `tabiya serve`, such as http://127.0.0.1:7470; HOST:PORT means
    /// https://, except on this machine
    #[arg(long, global = true, value_name = "URL")]
    pub coordinator: Option<String>,
    /// The token to show it; better set as TABIYA_TOKEN
    #[arg(long, global = true, hide_default_value = true)]
    pub token: Option<Secret>,
    /// A PEM certificate to trust for https://, in place of the system's
    #[arg(long, global = true, value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// Let tokens cross the network without TLS, as something else protects the link, such as a VPN
    #[arg(long, global = true)]
    pub trusted_link: bool,
    /// The store whose daemon needs no token from its own user.
    #[arg(skip = DEFAULT_STORE)]
    pub store: PathBuf,
}

/// The admin secret that the daemon of `store` has made, and its gRPC address if it has no tokens.
/// `None` if there is no daemon, or it is another user's.
pub fn own_secret(store: &Path) -> Option<(Secret, Option<Uri>)> {
    let text = fs::read_to_string(store.join(SECRET_FILE)).ok()?;
    let (secret, address) = text.split_once(' ')?;
    Some((secret.parse().ok()?, address.parse().ok()))
}

/// Whether `address`, with or without a scheme and a port, names this machine.
pub fn is_loopback(address: &str) -> bool {
    let uri = address.parse::<Uri>().unwrap_or_default();
    let name = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// A header that goes with each request.
#[derive(Clone, Default)]
pub struct Credential(Option<(&'static str, MetadataValue<Ascii>)>);

impl Credential {
    /// Sends `value` under `header`.
    pub fn new(header: &'static str, value: &str) -> Result<Credential, Status> {
        let mut value = MetadataValue::try_from(value)
            .map_err(|_| Status::invalid_argument("a token may hold only printable ASCII"))?;
        value.set_sensitive(true);
        Ok(Credential(Some((header, value))))
    }
}

impl Interceptor for Credential {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some((header, value)) = &self.0 {
            request.metadata_mut().insert(*header, value.clone());
        }
        Ok(request)
    }
}

impl LinkArgs {
    /// `--token`, or else the secret of the store's daemon if that is the very one that is named.
    pub fn token(&self) -> Option<Secret> {
        self.token.clone().or_else(|| {
            let (secret, address) = own_secret(&self.store)?;
            (address? == self.uri().ok()?).then_some(secret)
        })
    }

    /// Connects with that token. It is worth trying again after [`Code::Unavailable`].
    pub async fn connect(&self) -> Result<Link, Status> {
        let bearer =
            |token: Secret| Credential::new("authorization", &format!("Bearer {}", token.expose()));
        self.connect_as(self.token().map(bearer).transpose()?.unwrap_or_default()).await
    }

    /// Connects with another credential.
    pub async fn connect_as(&self, credential: Credential) -> Result<Link, Status> {
        let endpoint =
            self.endpoint().map_err(|cause| Status::invalid_argument(cause.to_string()))?;
        let channel = endpoint.connect().await.map_err(|error| {
            let message = message!(
                "coordinator-unreachable",
                uri = endpoint.uri(),
                cause = root_cause(&error)
            );
            Status::unavailable(message.to_string())
        })?;
        Ok(InterceptedService::new(channel, credential))
    }

    fn uri(&self) -> Result<Uri, Message> {
        let address = self.coordinator.as_deref().unwrap_or_default().trim();
        let scheme = if address.contains("://") {
            ""
        } else if is_loopback(address) && self.tls_ca.is_none() {
            "http://"
        } else {
            "https://"
        };
        let uri = format!("{scheme}{address}").parse::<Uri>().ok();
        uri.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
            .filter(|_| !address.contains('@'))
            .ok_or_else(|| message!("coordinator-spelling"))
    }

    fn endpoint(&self) -> Result<Endpoint, Message> {
        let uri = self.uri()?;
        let secure = uri.scheme_str() == Some("https");
        let is_protected = secure || self.trusted_link || is_loopback(&uri.to_string());
        if self.token.is_some() && !is_protected {
            return Err(message!("token-needs-tls", uri));
        }
        let endpoint = Endpoint::from(uri)
            .connect_timeout(Duration::from_secs(10))
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(8 * STREAM_WINDOW);
        let tls = match (&self.tls_ca, secure) {
            (None, false) => return Ok(endpoint),
            (Some(_), false) => {
                return Err(message!("tls-ca-unused"));
            }
            (None, true) => ClientTlsConfig::new().with_native_roots(),
            (Some(path), true) => {
                let pem = fs::read(path).map_err(|cause| {
                    let path = path.display();
                    message!("tls-ca-unreadable", path, cause)
                })?;
                ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&*text::decode(&pem)))
            }
        };
        endpoint
            .tls_config(tls.timeout(Duration::from_secs(10)))
            .map_err(|error| message!("tls-setup", cause = root_cause(&error)))
    }
}

/// The same status, or [`Code::Unavailable`] with its cause if it comes from a broken connection
/// and not from the coordinator.
pub fn explain(status: Status) -> Status {
    // tonic tells this case from others by nothing but its words.
    if status.message().starts_with("grpc-status header missing") {
        let message = message!("coordinator-not-grpc", cause = status.message());
        return Status::new(status.code(), message.to_string());
    }
    if status.source().is_none() && status.code() != Code::Unknown {
        return status;
    }
    let message = message!("coordinator-connection-failed", cause = root_cause(&status));
    Status::unavailable(message.to_string())
}

/// What lies at the bottom of a chain of errors.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
