//! The page's own files: those built into the binary, or a folder's.

use std::{borrow::Cow, fs};

use axum::{
    Router,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};

use crate::{
    daemon::{blocking, flags::PageArgs},
    error::Result,
};

/// Path, file, media type and built-in content.
type File = (&'static str, &'static str, &'static str, &'static [u8]);

macro_rules! built_in {
    ($path:literal, $name:literal, $media:literal) => {
        ($path, $name, $media, include_bytes!(concat!("../../../web/dist/", $name)))
    };
}

/// No other name is served, so a request never chooses a file.
const FILES: [File; 3] = [
    built_in!("/", "index.html", "text/html; charset=utf-8"),
    built_in!("/app.js", "app.js", "text/javascript; charset=utf-8"),
    built_in!("/app.css", "app.css", "text/css; charset=utf-8"),
];

/// Whatever text gets into the page, it runs no other script and reaches no other server.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
                      connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

impl PageArgs {
    /// Fails, with advice, if `--page` names a folder with no page.
    pub fn check(&self) -> Result<()> {
        self.read(FILES[0]).map(drop)
    }

    pub fn routes(&self) -> Router {
        FILES.into_iter().fold(Router::new(), |routes, file| {
            let page = self.clone();
            routes.route(file.0, get(move || respond(page, file)))
        })
    }

    fn read(&self, (_, name, _, built_in): File) -> Result<Cow<'static, [u8]>> {
        let Some(folder) = &self.page else {
            return Ok(built_in.into());
        };
        fs::read(folder.join(name)).map(Cow::Owned).map_err(|cause| {
            error!(NotFound, "page-unreadable", folder = folder.display(), name, cause)
        })
    }
}

async fn respond(page: PageArgs, file @ (_, _, media, _): File) -> Response {
    let headers = [
        (header::CONTENT_TYPE, media),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-cache"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    match blocking(move || page.read(file)).await {
        Ok(content) => (headers, content).into_response(),
        Err(missing) => (StatusCode::NOT_FOUND, missing.to_string()).into_response(),
    }
}
