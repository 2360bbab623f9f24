//! The certificate and the queue that the daemon's settings name.

use std::path::Path;

use tabiya_shared::text;

use crate::{
    daemon::{flags::ServeArgs, listen},
    error::Result,
    files,
    jobs::queue::{MemoryQueue, Queue, RedisQueue},
    store::Store,
};

impl ServeArgs {
    pub(super) fn tls(&self) -> Result<Option<tokio_rustls::TlsAcceptor>> {
        match (&self.tls_cert, &self.tls_key) {
            (Some(cert), Some(key)) => listen::tls(&read_pem(cert)?, &read_pem(key)?).map(Some),
            (None, None) => Ok(None),
            _ => Err(error!(Invalid, "tls-needs-both")),
        }
    }

    pub(super) fn queue(&self, store: &Store, lane: &str) -> Result<Box<dyn Queue>> {
        let Some(url) = &self.redis else { return Ok(Box::<MemoryQueue>::default()) };
        let prefix = self.redis_prefix.clone().map_or_else(|| own_prefix(store), Ok)?;
        let ca = self.redis_ca.as_deref().map(read_pem).transpose()?;
        Ok(Box::new(RedisQueue::connect(url.expose(), ca, format!("{prefix}:{lane}"))?))
    }
}

fn read_pem(path: &Path) -> Result<Vec<u8>> {
    Ok(text::decode(&files::read(path)?).into_owned().into())
}

/// Keeps two coordinators on one Redis server from deleting each other's jobs.
fn own_prefix(store: &Store) -> Result<String> {
    let table = store.table("daemon");
    let prefix = table.get("redis-prefix")?.unwrap_or(format!("tabiya-{:08x}", fastrand::u32(..)));
    table.put("redis-prefix", &prefix)?;
    Ok(prefix)
}
