//! A download that takes up where a dropped connection left it.

use std::{
    io::{self, Read},
    thread,
    time::Duration,
};

use ureq::{Agent, BodyReader, http::Response, tls::TlsConfig};
use url::Url;

use crate::progress::Progress;

/// Tries in a row that bring no byte.
const TRIES: u32 = 6;

const MAX_REDIRECTS: u32 = 5;

/// ureq can only time a whole body, so a stalled connection is found by renewing each one this often.
const RENEW_AFTER: Duration = Duration::from_secs(120);

pub struct Download {
    agent: Agent,
    url: String,
    progress: Progress,
    body: BodyReader<'static>,
    received: u64,
    pub length: Option<u64>,
    /// The server's mark of this version of the file.
    pub version: Option<String>,
}

impl Download {
    pub fn start(url: &str, progress: &Progress) -> io::Result<Download> {
        let wait = Some(Duration::from_secs(30));
        let config =
            Agent::config_builder().user_agent(concat!("tabiya/", env!("CARGO_PKG_VERSION")));
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        let agent: Agent =
            config.tls_config(tls.build()).timeout_connect(wait).max_redirects(0).build().into();
        let response = request(&agent, url, 0, true)?;
        let (length, version) = (response.body().content_length(), version(&response));
        Ok(Download {
            agent,
            url: url.into(),
            progress: progress.clone(),
            body: response.into_body().into_reader(),
            received: 0,
            length,
            version,
        })
    }

    fn resume(&mut self) -> io::Result<()> {
        let mut response = request(&self.agent, &self.url, self.received, true)?;
        let range = header(&response, "content-range");
        if range.is_none() {
            // The server starts over each time, so this connection must last.
            response = request(&self.agent, &self.url, 0, false)?;
        }
        if version(&response) != self.version
            || range
                .as_ref()
                .is_some_and(|range| !range.starts_with(&format!("bytes {}-", self.received)))
        {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "the file changed on the server",
            ));
        }
        let mut body = response.into_body().into_reader();
        if range.is_none()
            && io::copy(&mut body.by_ref().take(self.received), &mut io::sink())? < self.received
        {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.body = body;
        Ok(())
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut outcome = self.body.read(buffer);
        for tries in 0..TRIES {
            match &outcome {
                Err(cause)
                    if cause.kind() != io::ErrorKind::InvalidData
                        && self.progress.check().is_ok() =>
                {
                    if tries > 0 {
                        self.progress
                            .note(format!("the download broke off ({cause}); trying again"));
                        thread::sleep(Duration::from_millis(250 << tries));
                    }
                    outcome = self.resume().and_then(|()| self.body.read(buffer));
                }
                _ => break,
            }
        }
        outcome.inspect(|&length| self.received += length as u64)
    }
}

/// Follows redirects within one site only, since a daemon has vetted no other.
fn request(agent: &Agent, url: &str, from: u64, renewed: bool) -> io::Result<Response<ureq::Body>> {
    let mut url = Url::parse(url).map_err(io::Error::other)?;
    for _ in 0..MAX_REDIRECTS {
        let response = get(agent, url.as_str(), from, renewed)?;
        let Some(location) =
            header(&response, "location").filter(|_| response.status().is_redirection())
        else {
            return Ok(response);
        };
        let mut next = url.join(&location).map_err(io::Error::other)?;
        let is_upgrade =
            next.scheme() == "https" && next.host() == url.host() && next.port().is_none();
        if next.origin() != url.origin() && !is_upgrade {
            next.set_query(None);
            let site = &next[url::Position::BeforeHost..];
            return Err(io::Error::other(format!(
                "it redirects to another site, {site}; name that address, or pipe in `curl -L`"
            )));
        }
        url = next;
    }
    Err(io::Error::other(format!("it redirects more than {MAX_REDIRECTS} times")))
}

fn get(agent: &Agent, url: &str, from: u64, renewed: bool) -> io::Result<Response<ureq::Body>> {
    let request = agent.get(url).config().timeout_recv_body(renewed.then_some(RENEW_AFTER)).build();
    let request =
        if from > 0 { request.header("range", format!("bytes={from}-")) } else { request };
    request.call().map_err(|cause| match cause {
        ureq::Error::StatusCode(status) => {
            io::Error::other(format!("the server answered with status {status}"))
        }
        // This one quotes the address, which may hold a password.
        ureq::Error::BadUri(_) => io::Error::other("the address is malformed"),
        other => other.into_io(),
    })
}

fn header(response: &Response<ureq::Body>, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().ok()?.to_owned())
}

fn version(response: &Response<ureq::Body>) -> Option<String> {
    header(response, "etag").or_else(|| header(response, "last-modified"))
}
