//! A download that waits for a busy server, and takes up where a dropped connection left it.

pub mod checkpoint;
#[cfg(test)]
mod tests;

use std::{
    io::{self, Read},
    thread,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use tabiya_shared::{message, message::Message};
use ureq::{
    Agent, Body, BodyReader,
    http::Response,
    tls::{RootCerts, TlsConfig},
};
use url::Url;

use crate::progress::Progress;

const MAX_REDIRECTS: u32 = 5;

/// How long to wait for a connection, an answer or the next bytes.
const SILENCE: Duration = Duration::from_secs(if cfg!(test) { 1 } else { 20 });

/// The pause after the second failure in a row. Each further one is twice as long.
const FIRST_PAUSE: Duration = Duration::from_millis(if cfg!(test) { 1 } else { 1000 });

/// Failures in a row before giving up: with pauses of two minutes in all if the server has ever
/// answered, and sooner if not, as the address may be wrong.
const TRIES: u32 = 9;
const TRIES_UNANSWERED: u32 = 3;

/// The pause after too many requests, if the server names none. Lichess asks for this one.
const LIMITED_PAUSE: Duration = FIRST_PAUSE.saturating_mul(60);

/// A server that asks for a longer pause is left for a later ingest.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// What tells one file from another at the same address.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Identity {
    pub length: Option<u64>,
    /// The server's mark of this version of the file.
    pub version: Option<String>,
}

pub struct Download {
    server: Server,
    pub rest: Part,
}

impl Download {
    /// Begins at `offset` if the server can and `is_same` knows the file, and else at its start.
    pub fn start(
        url: &str,
        offset: u64,
        is_same: impl Fn(&Identity) -> bool,
        progress: &Progress,
    ) -> io::Result<Download> {
        let mut server = Server::new(url, progress)?;
        let rest = server.persist(None, |server| {
            let part = server.get(offset)?;
            if part.offset == 0 || is_same(&part.identity) { Ok(part) } else { server.get(0) }
        })?;
        Ok(Download { server, rest })
    }

    /// For a file whose checksum is known, so that it does not matter where a redirect leads.
    pub fn from_any_site(url: &str) -> io::Result<Download> {
        let mut server = Server { any_site: true, ..Server::new(url, &Progress::silent())? };
        Ok(Download { rest: server.persist(None, |server| server.get(0))?, server })
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Download { server, rest } = self;
        let length = rest.body.read(buffer).or_else(|cause| {
            server.persist(Some(cause.into()), |server| {
                let mut part = server.get(rest.offset)?;
                if part.identity != rest.identity {
                    return Err(Failure::Permanent(message!("download-changed")));
                }
                // A server that knows no ranges starts over.
                let behind = rest.offset - part.offset;
                if io::copy(&mut part.body.by_ref().take(behind), &mut io::sink())? < behind {
                    return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
                }
                rest.body = part.body;
                Ok(rest.body.read(buffer)?)
            })
        })?;
        rest.offset += length as u64;
        Ok(length)
    }
}

/// The file from some offset on.
pub struct Part {
    body: BodyReader<'static>,
    /// The place in the file of the next byte.
    pub offset: u64,
    pub identity: Identity,
}

enum Failure {
    /// Worth another try, after at least this pause.
    Transient(Message, Duration),
    Permanent(Message),
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Failure {
        ureq::Error::from(cause).into()
    }
}

impl From<ureq::Error> for Failure {
    fn from(cause: ureq::Error) -> Failure {
        let is_untrusted = |cause: &io::Error| {
            let inner = cause.get_ref().and_then(|inner| inner.downcast_ref());
            matches!(inner, Some(rustls::Error::InvalidCertificate(_)))
        };
        let text = |cause: &dyn ToString| Message::Text(cause.to_string());
        let transient = |cause| Failure::Transient(cause, Duration::ZERO);
        match cause {
            ureq::Error::Timeout(_) => transient(message!("download-timeout")),
            ureq::Error::Io(cause) if is_untrusted(&cause) => {
                Failure::Permanent(message!("download-untrusted", cause))
            }
            ureq::Error::Io(cause) => transient(text(&cause)),
            ureq::Error::HostNotFound | ureq::Error::ConnectionFailed => transient(text(&cause)),
            // This one quotes the address, which may hold a password.
            ureq::Error::BadUri(_) => Failure::Permanent(message!("download-address")),
            other => Failure::Permanent(text(&other)),
        }
    }
}

struct Server {
    agent: Agent,
    url: Url,
    progress: Progress,
    has_answered: bool,
    any_site: bool,
}

impl Server {
    fn new(url: &str, progress: &Progress) -> io::Result<Server> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());

        let config = Agent::config_builder()
            .user_agent(concat!("tabiya/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build())
            .timeout_resolve(Some(SILENCE))
            .timeout_connect(Some(SILENCE))
            .timeout_recv_response(Some(SILENCE))
            .timeout_per_read(Some(SILENCE))
            .http_status_as_error(false)
            .max_redirects(0);
        let (agent, url) = (config.build().into(), Url::parse(url).map_err(io::Error::other)?);
        Ok(Server { agent, url, progress: progress.clone(), has_answered: false, any_site: false })
    }

    /// Repeats `attempt` through transient failures, of which `first` may have happened already.
    fn persist<T>(
        &mut self,
        mut first: Option<Failure>,
        mut attempt: impl FnMut(&mut Server) -> Result<T, Failure>,
    ) -> io::Result<T> {
        let mut tries = 0;
        loop {
            let (cause, asked) = match first.take().map_or_else(|| attempt(self), Err) {
                Ok(value) => return Ok(value),
                Err(Failure::Permanent(cause)) => return Err(io::Error::other(cause)),
                Err(Failure::Transient(cause, asked)) => (cause, asked),
            };
            let pause = asked.max(FIRST_PAUSE * ((1 << tries) / 2));
            let time = humantime::format_duration(Duration::from_secs(pause.as_secs()));
            tries += 1;
            if pause > LONGEST_PAUSE {
                return Err(io::Error::other(message!("download-long-wait", cause, time)));
            }
            if tries == if self.has_answered { TRIES } else { TRIES_UNANSWERED } {
                return Err(io::Error::other(message!("download-tries", cause, tries)));
            }
            if !pause.is_zero() {
                self.progress.note(message!("download-retry", cause, time));
            }
            self.pause(pause)?;
        }
    }

    fn pause(&self, pause: Duration) -> io::Result<()> {
        let end = Instant::now() + pause;
        loop {
            self.progress.check().map_err(|error| io::Error::other(error.message))?;
            let Some(left) = end.checked_duration_since(Instant::now()) else { return Ok(()) };
            thread::sleep(left.min(Duration::from_millis(200)));
        }
    }

    /// The file from `offset` on, or else from its start.
    fn get(&mut self, offset: u64) -> Result<Part, Failure> {
        let response = self.follow(offset)?;
        let status = response.status().as_u16();
        let answer = message!("download-status", status);
        let (offset, length) = match status {
            206 => {
                let range = header(&response, "content-range").unwrap_or_default();
                let rest = range.strip_prefix(&format!("bytes {offset}-"));
                let other = message!("download-range", answer);
                let rest = rest.ok_or(Failure::Permanent(other))?;
                (offset, rest.split_once('/').and_then(|(_, length)| length.parse().ok()))
            }
            200..300 => (0, response.body().content_length()),
            416 if offset > 0 => return self.get(0),
            408 | 429 | 500 | 502..=504 => {
                let usual = if status == 429 { LIMITED_PAUSE } else { Duration::ZERO };
                return Err(Failure::Transient(answer, retry_after(&response).unwrap_or(usual)));
            }
            _ => return Err(Failure::Permanent(answer)),
        };
        let version = header(&response, "etag").or_else(|| header(&response, "last-modified"));
        let identity = Identity { length, version: version.map(Into::into) };
        Ok(Part { body: response.into_body().into_reader(), offset, identity })
    }

    /// Follows redirects within one site only, since a daemon has vetted no other.
    fn follow(&mut self, offset: u64) -> Result<Response<Body>, Failure> {
        let mut url = self.url.clone();
        for _ in 0..MAX_REDIRECTS {
            let mut request = self.agent.get(url.as_str());
            if offset > 0 {
                request = request.header("range", format!("bytes={offset}-"));
            }
            let response = request.call()?;
            self.has_answered = true;
            let Some(location) =
                header(&response, "location").filter(|_| response.status().is_redirection())
            else {
                return Ok(response);
            };
            let mut next = url
                .join(location)
                .map_err(|cause| Failure::Permanent(Message::Text(cause.to_string())))?;
            let is_upgrade =
                next.scheme() == "https" && next.host() == url.host() && next.port().is_none();
            if next.origin() != url.origin() && !is_upgrade && !self.any_site {
                next.set_query(None);
                let site = &next[url::Position::BeforeHost..];
                return Err(Failure::Permanent(message!("download-other-site", site)));
            }
            url = next;
        }
        Err(Failure::Permanent(message!("download-redirects", limit = MAX_REDIRECTS)))
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The pause that a busy server asks for, in seconds or as a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let text = header(response, "retry-after")?.trim();
    let until = || (DateTime::parse_from_rfc2822(text).ok()?.to_utc() - Utc::now()).to_std().ok();
    text.parse().map(Duration::from_secs).ok().or_else(until)
}
