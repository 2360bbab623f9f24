//! Connects to a Redis server, and tells one that is away from one that will never do.

use std::{fmt::Display, time::Duration};

use redis::{Client, Connection, ErrorKind, InfoDict, RedisError};

use crate::error::{Error, Kind, Result};

pub const GROUP: &str = "workers";
pub const TIMEOUT: Duration = Duration::from_secs(3);

/// A connection to a server that can keep the queue, with the stream and its group in place.
pub fn connect(client: &Client, stream: &str) -> Result<Connection> {
    let failed = |cause| failure(client, cause);
    let mut connection = client.get_connection_with_timeout(TIMEOUT).map_err(failed)?;
    connection.set_read_timeout(Some(TIMEOUT)).map_err(failed)?;
    connection.set_write_timeout(Some(TIMEOUT)).map_err(failed)?;
    // A user who may not ask this finds out from the commands that follow.
    match redis::cmd("INFO").query::<InfoDict>(&mut connection) {
        Ok(info) if info.get("cluster_enabled") == Some(1) => {
            return Err(unusable(client, Kind::Invalid, CLUSTER));
        }
        Err(cause) if cause.is_io_error() => return Err(failed(cause)),
        _ => {}
    }
    match redis::cmd("XGROUP")
        .arg(&["CREATE", stream, GROUP, "0", "MKSTREAM"])
        .exec(&mut connection)
    {
        Err(cause) if cause.code() != Some("BUSYGROUP") => return Err(failed(cause)),
        _ => {}
    }
    let newest_command = [stream, GROUP, "IDLE", "0", "-", "+", "1"];
    redis::cmd("XPENDING").arg(&newest_command).exec(&mut connection).map_err(
        |cause| match cause.code() {
            Some("ERR") => unusable(client, Kind::Invalid, "it is older than Redis 6.2"),
            _ => failed(cause),
        },
    )?;
    Ok(connection)
}

const CLUSTER: &str = "it is a node of a Redis Cluster, which is not supported; give --redis a \
                       single server, with cluster-enabled no";

/// [`Kind::Unavailable`] if waiting may mend it: the server is away, starting, full or failing over.
pub fn failure(client: &Client, cause: RedisError) -> Error {
    if cause.is_cluster_error() || cause.to_string().contains("in cluster mode") {
        return unusable(client, Kind::Invalid, CLUSTER);
    }
    let is_wrong = cause.kind() == ErrorKind::AuthenticationFailed
        || matches!(cause.code(), Some("NOAUTH" | "WRONGPASS" | "NOPERM" | "WRONGTYPE"))
        || cause.code() == Some("ERR") && !cause.to_string().contains("max number of clients")
        || cause.to_string().contains("invalid peer certificate");
    unusable(client, if is_wrong { Kind::Invalid } else { Kind::Unavailable }, cause)
}

pub fn unusable(client: &Client, kind: Kind, cause: impl Display) -> Error {
    kind.error(format!("cannot use Redis at {}: {cause}", client.get_connection_info().addr()))
}
