//! Who is asking, and what they may do. The same rules guard gRPC and HTTP.

use std::{fmt, path::Path};

use axum::http::{HeaderMap, Method, Request, header, uri::Authority};
use serde::Serialize;
use subtle::ConstantTimeEq;
use tabiya_shared::message::Message;
use tabiya_worker::{link::is_loopback, secret::Secret};

use super::endpoint::{self, LocalEndpoint};
use crate::{daemon::flags::ServeArgs, error::Result};

const SHORTEST_TOKEN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// To look at the store, runs and status.
    Read,
    /// To take jobs and give results.
    Work,
    /// To change anything. It includes the others.
    Admin,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who sent a request. Guards put it among the request's extensions.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    /// `None` if they have shown no secret, and so may only read.
    access: Option<Access>,
    /// Whether they can read the store's private credential, and so are the daemon's own user.
    pub(super) local: bool,
}

impl Caller {
    /// Fails unless the caller has `needed`.
    pub fn require(self, needed: Access) -> Result<Caller> {
        match self.access {
            Some(given) if given == needed || given == Access::Admin => Ok(self),
            Some(given) => Err(error!(Denied, "needs-other-token", needed, given)),
            None if needed == Access::Read => Ok(self),
            None => Err(error!(Unauthenticated, "needs-secret")),
        }
    }
}

pub(super) struct Authoriser {
    /// Those that were set. With none, everybody who can reach the daemon may read.
    tokens: Vec<(Access, Secret)>,
    /// For its [`LocalEndpoint`].
    credential: String,
    /// It is made at each start, and does all that the admin token does.
    pub secret: String,
    /// Other sites whose pages may read.
    readers: Vec<String>,
}

impl Authoriser {
    pub fn new(serve: &ServeArgs) -> Result<Authoriser> {
        let addresses = [serve.listen.ip(), serve.http.ip()];
        let mut tokens: Vec<(Access, Secret)> = Vec::new();
        for (access, token) in [
            (Access::Read, &serve.read_token),
            (Access::Work, &serve.work_token),
            (Access::Admin, &serve.admin_token),
        ] {
            let Some(token) = token else { continue };
            let text = token.expose();
            if text.len() < SHORTEST_TOKEN || !text.bytes().all(|c| c.is_ascii_graphic()) {
                bail!(
                    Invalid,
                    "token-too-weak",
                    setting = Message::setting(&format!("{access}-token")),
                    least = SHORTEST_TOKEN
                );
            }
            if tokens.iter().any(|(_, other)| other == token) {
                bail!(Invalid, "tokens-equal");
            }
            tokens.push((access, token.clone()));
        }
        if let Some(address) = addresses.iter().find(|address| !address.is_loopback()) {
            if tokens.len() < 3 {
                bail!(Invalid, "public-needs-tokens", address);
            }
            if serve.tls_cert.is_none() && !serve.trusted_link {
                bail!(Invalid, "public-needs-tls", address);
            }
        }
        let readers = serve.page.allow_origin.clone();
        Ok(Authoriser { tokens, credential: random()?, secret: random()?, readers })
    }

    /// Leaves the way in for the store's user. With no tokens set, clients show the secret unasked
    /// at the address `public`.
    pub fn publish(&self, folder: &Path, local: String, public: &str) -> Result<()> {
        let secret =
            format!("{} {}", self.secret, if self.tokens.is_empty() { public } else { "" });
        LocalEndpoint { address: local, credential: self.credential.clone() }.write(folder, &secret)
    }

    /// As [`check_site`], but lets in the sites that may read. [`caller`](Authoriser::caller) lets
    /// them do no more.
    pub fn admit_site<B>(&self, request: &Request<B>) -> Result<()> {
        let origin = text(request.headers(), header::ORIGIN.as_str());
        if origin.is_some_and(|origin| self.may_read(origin)) {
            Ok(())
        } else {
            check_site(request)
        }
    }

    pub fn may_read(&self, origin: &str) -> bool {
        self.readers.iter().any(|site| site == "*" || site == origin)
    }

    /// Who sent an HTTP request, if they have `needed`.
    pub fn caller<B>(&self, request: &Request<B>, needed: Access) -> Result<Caller> {
        let caller = self.identify(request)?.require(needed)?;
        match needed {
            _ if !is_foreign(request) => Ok(caller),
            Access::Read => Ok(Caller { access: Some(needed), local: false }),
            _ => Err(error!(Denied, "other-site-reads-only")),
        }
    }

    pub fn identify<B>(&self, request: &Request<B>) -> Result<Caller> {
        let headers = request.headers();
        let equal = |a: &str, b: &str| bool::from(a.as_bytes().ct_eq(b.as_bytes()));
        if let Some(credential) = text(headers, endpoint::HEADER) {
            return equal(credential, &self.credential)
                .then_some(Caller { access: Some(Access::Admin), local: true })
                .ok_or_else(|| error!(Unauthenticated, "another-store"));
        }
        let bearer = text(headers, header::AUTHORIZATION.as_str())
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let access = match bearer {
            None if !self.tokens.is_empty() => bail!(Unauthenticated, "token-missing"),
            // A site can point its own name at 127.0.0.1, but cannot know a secret.
            None if !is_loopback(host(request)) => bail!(Denied, "localhost-only"),
            None => None,
            Some((_, given)) if equal(given.trim(), &self.secret) => Some(Access::Admin),
            Some((_, given)) => {
                let known = self.tokens.iter().find(|(_, own)| equal(given.trim(), own.expose()));
                Some(known.ok_or_else(|| error!(Unauthenticated, "token-unknown"))?.0)
            }
        };
        Ok(Caller { access, local: false })
    }
}

fn random() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|cause| error!(Io, "no-random-numbers", cause))?;
    Ok(blake3::Hash::from(bytes).to_string())
}

/// Refuses what a browser sends on behalf of another site.
pub fn check_site<B>(request: &Request<B>) -> Result<()> {
    if is_foreign(request) { Err(error!(Denied, "other-site-refused")) } else { Ok(()) }
}

fn is_foreign<B>(request: &Request<B>) -> bool {
    let headers = request.headers();
    // The browser's own word holds behind a proxy too, which may send another `Host`.
    if text(headers, "sec-fetch-site") == Some("same-origin") {
        return false;
    }
    let foreign_origin = text(headers, header::ORIGIN.as_str()).is_some_and(|origin| {
        origin.split_once("://").is_none_or(|(_, site)| !site.eq_ignore_ascii_case(host(request)))
    });
    // A link to the page is harmless, as the other site cannot read what it opens.
    let followed_link =
        request.method() == Method::GET && text(headers, "sec-fetch-dest") == Some("document");
    let foreign_fetch = !matches!(text(headers, "sec-fetch-site"), None | Some("none"));
    foreign_origin || foreign_fetch && !followed_link
}

fn host<B>(request: &Request<B>) -> &str {
    text(request.headers(), header::HOST.as_str())
        .or(request.uri().authority().map(Authority::as_str))
        .unwrap_or_default()
}

/// A header's value. One that is not text counts as empty, not as absent.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
