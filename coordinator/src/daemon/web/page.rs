//! The page's own files: those built into the binary, or a folder's.

use std::{borrow::Cow, fs};

use axum::{
    Router,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};

use crate::{
    daemon::blocking,
    error::{Kind, Result},
    flags::PageArgs,
};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
const INDEX: &str = "index.html";

/// Path, file and media type. No other name is served, so a request never chooses a file.
const FILES: [(&str, &str, &str); 3] = [
    ("/", INDEX, "text/html; charset=utf-8"),
    ("/app.js", "app.js", "text/javascript; charset=utf-8"),
    ("/app.css", "app.css", "text/css; charset=utf-8"),
];

/// Whatever text gets into the page, it runs no other script and reaches no other server.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HOW_TO_GET_IT: &str = "this tabiya was built without its web page; run `npm ci && npm run \
                             build` in coordinator/web, then build tabiya again or add \
                             --page coordinator/web/dist";

impl PageArgs {
    /// Fails, with advice, if there is no page to serve.
    pub fn check(&self) -> Result<()> {
        self.read(INDEX).map(drop)
    }

    pub(super) fn routes(&self) -> Result<Router> {
        match self.check() {
            Err(missing) if self.page.is_none() => tracing::warn!("{missing}"),
            outcome => outcome?,
        }
        Ok(FILES.into_iter().fold(Router::new(), |routes, (path, name, media)| {
            let page = self.clone();
            routes.route(
                path,
                get(async move || respond(media, blocking(move || page.read(name)).await)),
            )
        }))
    }

    fn read(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        let Some(folder) = &self.page else {
            let found = EMBEDDED.iter().find(|file| file.0 == name).map(|file| file.1.into());
            return found.ok_or_else(|| Kind::NotFound.error(HOW_TO_GET_IT));
        };
        fs::read(folder.join(name)).map(Cow::Owned).map_err(|cause| {
            Kind::NotFound.error(format!(
                "--page {}: cannot read {name}: {cause}; give the folder that `npm run build` writes",
                folder.display()
            ))
        })
    }
}

fn respond(media: &'static str, file: Result<Cow<'static, [u8]>>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    match file {
        Ok(content) => (headers, content).into_response(),
        Err(missing) => (StatusCode::NOT_FOUND, missing.message).into_response(),
    }
}
