//! Connects to a Redis server, and tells one that is away from one that will never do.

use std::time::Duration;

use redis::{Client, Connection, ErrorKind, InfoDict, RedisError};
use tabiya_shared::{message, message::Message};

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
            return Err(cluster_node(client));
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
            Some("ERR") => unusable(client, Kind::Invalid, message!("redis-too-old")),
            _ => failed(cause),
        },
    )?;
    Ok(connection)
}

fn cluster_node(client: &Client) -> Error {
    let cause = message!("redis-cluster");
    unusable(client, Kind::Invalid, cause)
}

/// [`Kind::Unavailable`] if waiting may mend it: the server is away, starting, full or failing over.
pub fn failure(client: &Client, cause: RedisError) -> Error {
    if cause.is_cluster_error() || cause.to_string().contains("in cluster mode") {
        return cluster_node(client);
    }
    let is_wrong = cause.kind() == ErrorKind::AuthenticationFailed
        || matches!(cause.code(), Some("NOAUTH" | "WRONGPASS" | "NOPERM" | "WRONGTYPE"))
        || cause.code() == Some("ERR") && !cause.to_string().contains("max number of clients")
        || cause.to_string().contains("invalid peer certificate");
    let kind = if is_wrong { Kind::Invalid } else { Kind::Unavailable };
    unusable(client, kind, Message::Text(cause.to_string()))
}

pub fn unusable(client: &Client, kind: Kind, cause: Message) -> Error {
    let address = client.get_connection_info().addr();
    kind.error(message!("redis-unusable", address, cause))
}
