//! `tabiya edit`.

use std::{
    net::{Ipv4Addr, TcpListener},
    path::{Path, PathBuf},
};

use tabiya_shared::book::Format;
use tabiya_worker::{devices::DeviceArgs, link, secret::Secret};
use url::form_urlencoded::byte_serialize;

use super::Global;
use crate::{
    daemon::{PageArgs, ServeArgs, Server, endpoint},
    error::{Kind, Result},
    jobs::WorkerArgs,
    operations::{Operation, books, edit::OpenBook, flags::KeyArgs},
};

/// A port that stays the same lets an open tab find the editor again after a restart.
const PORT: u16 = 7472;

#[derive(clap::Args)]
pub struct Command {
    #[arg(help = book_help())]
    book: PathBuf,
    /// An EPD or PGN file of positions that the book starts from, besides the initial one
    #[arg(long, value_name = "FILE")]
    roots: Option<PathBuf>,
    /// The page's port on this machine [default: 7472, or any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's address without opening a browser
    #[arg(long)]
    no_browser: bool,
    /// The secret in the page's address; better set as TABIYA_ADMIN_TOKEN [default: a new one]
    #[arg(long, value_name = "TOKEN", hide_default_value = true)]
    admin_token: Option<Secret>,
    #[command(flatten)]
    page: PageArgs,
    #[command(flatten)]
    workers: WorkerArgs,
    #[command(flatten)]
    devices: DeviceArgs,
    #[command(flatten)]
    keys: KeyArgs,
}

fn book_help() -> String {
    let (endings, last) = Format::endings();
    format!("The book: {endings} or {last}")
}

impl Command {
    pub fn run(self, global: &Global) -> Result<()> {
        if global.target.link.coordinator.is_some() {
            bail!(Invalid, "edit-remote");
        }
        let roots = self.roots.as_deref().map(books::read_roots).transpose()?;
        let open = OpenBook::new(&self.book, &self.keys, &roots.unwrap_or_default())?;

        let loopback = |port: u16| (Ipv4Addr::LOCALHOST, port).into();
        let free = || TcpListener::bind((Ipv4Addr::LOCALHOST, PORT)).map_or(0, |_| PORT);
        let (listen, http) = (loopback(0), loopback(self.port.unwrap_or_else(free)));
        let args = ServeArgs {
            listen,
            http,
            http_setting: "port",
            workers: self.workers.clone(),
            page: self.page,
            devices: self.devices,
            admin_token: self.admin_token.clone(),
            ..ServeArgs::default()
        };
        let store = &global.target.store;
        let (mut opened, server) = match Server::start(store, &args, Vec::new()) {
            Ok(server) => (open.run(&server.daemon.context())?, Some(server)),
            // The daemon that has the store serves the page as well.
            Err(in_use) if in_use.kind == Kind::Conflict => {
                global.target.client().map_err(|_| in_use)?;
                (global.target.call(&self.workers, open)?, None)
            }
            Err(error) => return Err(error),
        };
        let mut url = opened.url.take().unwrap_or_default();
        let given = self.admin_token.filter(|_| server.is_some());
        if let Some(secret) = given.or_else(|| Some(link::own_secret(store)?.0)) {
            url += "&token=";
            url.extend(byte_serialize(secret.expose().as_bytes()));
        }
        opened.url = Some(url.clone());
        global.print(&opened, |_| &url)?;
        if !self.no_browser && browse(&url, store).is_none() {
            tracing::info!("open that address in a browser");
        }
        let Some(server) = server else { return Ok(()) };
        tracing::info!("every edit is kept in {}; Ctrl-C stops the editor", store.display());
        server.wait();
        Ok(())
    }
}

/// On Linux every user can read a browser's arguments, so it is sent by way of a private file.
fn browse(url: &str, store: &Path) -> Option<()> {
    if !cfg!(target_os = "linux") {
        return webbrowser::open(url).ok();
    }
    let path = std::path::absolute(store.join(endpoint::REDIRECT_FILE)).ok()?;
    let page = format!(r#"<meta http-equiv="refresh" content="0;url={url}">"#);
    endpoint::write_private(&path, &page).ok()?;
    webbrowser::open(url::Url::from_file_path(path).ok()?.as_str()).ok()
}
