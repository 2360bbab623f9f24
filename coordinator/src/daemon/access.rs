//! Who is asking, and what they may do. The same rules guard gRPC and HTTP.

use std::{fmt, net::IpAddr};

use axum::http::{HeaderMap, Method, Request, header, uri::Authority};
use subtle::ConstantTimeEq;
use tabiya_shared::message::Message;
use tabiya_worker::secret::Secret;

use super::endpoint;
use crate::{error::Result, flags::ServeArgs};

const SHORTEST_TOKEN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        f.write_str(match self {
            Access::Read => "read",
            Access::Work => "work",
            Access::Admin => "admin",
        })
    }
}

/// Who sent a request. Guards put it among the request's extensions.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    access: Access,
    /// Whether they can read the store's private credential, and so are the daemon's own user.
    pub(super) local: bool,
}

impl Caller {
    /// Fails unless the caller has `needed`.
    pub fn require(self, needed: Access) -> Result<Caller> {
        if self.access == needed || self.access == Access::Admin {
            return Ok(self);
        }
        let given = self.access;
        Err(error!(Denied, "needs-other-token", needed, given))
    }
}

/// Marks a request from another site that may read.
#[derive(Clone, Copy)]
struct OtherSite;

pub(super) struct Authoriser {
    /// With none, everybody who can reach the daemon is its administrator.
    tokens: Vec<(Access, Secret)>,
    local_credential: String,
    /// Other sites whose pages may read.
    readers: Vec<String>,
}

impl Authoriser {
    pub fn new(serve: &ServeArgs, local_credential: String) -> Result<Authoriser> {
        let (args, addresses) = (&serve.tokens, [serve.listen.ip(), serve.http.ip()]);
        let mut tokens: Vec<(Access, Secret)> = Vec::new();
        for (access, token) in [
            (Access::Read, &args.read_token),
            (Access::Work, &args.work_token),
            (Access::Admin, &args.admin_token),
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
        match addresses.iter().find(|address| !address.is_loopback()) {
            Some(address) if tokens.len() < 3 => {
                Err(error!(Invalid, "public-needs-tokens", address))
            }
            _ => Ok(Authoriser {
                tokens,
                local_credential,
                readers: serve.page.allow_origin.clone(),
            }),
        }
    }

    /// Refuses what a browser sends on behalf of another site.
    pub fn check_site<B>(&self, request: &Request<B>) -> Result<()> {
        if self.is_foreign(request)? {
            bail!(Denied, "other-site-refused");
        }
        Ok(())
    }

    /// As [`check_site`](Authoriser::check_site), but lets in the sites that may read, and marks their
    /// requests so that [`caller`](Authoriser::caller) lets them do no more.
    pub fn admit_site<B>(&self, request: &mut Request<B>) -> Result<()> {
        let origin = text(request.headers(), header::ORIGIN.as_str());
        if self.is_foreign(request)? && origin.is_some_and(|origin| self.may_read(origin)) {
            request.extensions_mut().insert(OtherSite);
            return Ok(());
        }
        self.check_site(request)
    }

    pub fn may_read(&self, origin: &str) -> bool {
        self.readers.iter().any(|site| site == "*" || site == origin)
    }

    /// Who sent an HTTP request, if they have `needed`.
    pub fn caller<B>(&self, request: &Request<B>, needed: Access) -> Result<Caller> {
        let caller = self.identify(request.headers())?.require(needed)?;
        match request.extensions().get::<OtherSite>() {
            None => Ok(caller),
            Some(_) if needed == Access::Read => Ok(Caller { access: needed, local: false }),
            Some(_) => Err(error!(Denied, "other-site-reads-only")),
        }
    }

    fn is_foreign<B>(&self, request: &Request<B>) -> Result<bool> {
        let headers = request.headers();
        let host = text(headers, header::HOST.as_str())
            .or(request.uri().authority().map(Authority::as_str))
            .unwrap_or_default();
        // A site can point its own name at 127.0.0.1. Where there are tokens, it lacks one.
        if self.tokens.is_empty() && !is_loopback(host) {
            bail!(Denied, "localhost-only");
        }
        // The browser's own word holds behind a proxy too, which may send another `Host`.
        if text(headers, "sec-fetch-site") == Some("same-origin") {
            return Ok(false);
        }
        let foreign_origin = text(headers, header::ORIGIN.as_str()).is_some_and(|origin| {
            origin.split_once("://").is_none_or(|(_, site)| !site.eq_ignore_ascii_case(host))
        });
        // A link to the page is harmless, as the other site cannot read what it opens.
        let followed_link =
            request.method() == Method::GET && text(headers, "sec-fetch-dest") == Some("document");
        let foreign_fetch = !matches!(text(headers, "sec-fetch-site"), None | Some("none"));
        Ok(foreign_origin || foreign_fetch && !followed_link)
    }

    pub fn identify(&self, headers: &HeaderMap) -> Result<Caller> {
        let equal = |a: &str, b: &str| bool::from(a.as_bytes().ct_eq(b.as_bytes()));
        if let Some(credential) = text(headers, endpoint::HEADER) {
            return equal(credential, &self.local_credential)
                .then_some(Caller { access: Access::Admin, local: true })
                .ok_or_else(|| error!(Unauthenticated, "another-store"));
        }
        if self.tokens.is_empty() {
            return Ok(Caller { access: Access::Admin, local: false });
        }
        let given = text(headers, header::AUTHORIZATION.as_str())
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| error!(Unauthenticated, "token-missing"))?;
        let known = self.tokens.iter().find(|(_, token)| equal(given.1.trim(), token.expose()));
        known
            .map(|&(access, _)| Caller { access, local: false })
            .ok_or_else(|| error!(Unauthenticated, "token-unknown"))
    }
}

/// A header's value. One that is not text counts as empty, not as absent.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
