//! Sockets, with or without TLS.

use std::net::{SocketAddr, TcpListener};

use axum::Router;
use axum_server::{
    accept::NoDelayAcceptor,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use tabiya_worker::link::{KEEPALIVE, STREAM_WINDOW, root_cause};
use tonic::{
    service::Routes,
    transport::{Identity, Server, ServerTlsConfig, server::TcpIncoming},
};

use super::no_runtime;
use crate::error::{Error, Kind, Result};

/// One certificate, in the form that each server takes.
#[derive(Clone)]
pub struct Tls {
    grpc: ServerTlsConfig,
    http: RustlsConfig,
}

impl Tls {
    pub async fn new(cert: Vec<u8>, key: Vec<u8>) -> Result<Tls> {
        let grpc =
            ServerTlsConfig::new().identity(Identity::from_pem(&cert, &key)).timeout(KEEPALIVE);
        let http = RustlsConfig::from_pem(cert, key).await.map_err(|cause| {
            Error::invalid(format!(
                "--tls-cert and --tls-key must be a PEM certificate and its key: {cause}"
            ))
        })?;
        Ok(Tls { grpc, http })
    }
}

/// A socket and its URL, with the port that it really got.
pub fn bind(address: SocketAddr, flag: &str, secure: bool) -> Result<(TcpListener, String)> {
    let bind = || {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let url = format!("http{}://{}", if secure { "s" } else { "" }, listener.local_addr()?);
        Ok((listener, url))
    };
    bind().map_err(|cause: std::io::Error| {
        Kind::Conflict.error(format!("cannot listen on {address}: {cause}; choose another {flag}"))
    })
}

pub async fn grpc(listener: TcpListener, services: Routes, tls: Option<Tls>) -> Result<()> {
    let failure = |error: tonic::transport::Error| Kind::Io.error(root_cause(&error));
    let mut server = Server::builder()
        .http2_keepalive_interval(Some(KEEPALIVE))
        .http2_keepalive_timeout(Some(KEEPALIVE))
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(8 * STREAM_WINDOW);
    if let Some(tls) = tls {
        server = server.tls_config(tls.grpc).map_err(failure)?;
    }
    let listener = tokio::net::TcpListener::from_std(listener).map_err(no_runtime)?;
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    server.add_routes(services).serve_with_incoming(incoming).await.map_err(failure)
}

pub async fn http(listener: TcpListener, routes: Router, tls: Option<Tls>) -> Result<()> {
    let (server, service) =
        (axum_server::from_tcp(listener).map_err(no_runtime)?, routes.into_make_service());
    match tls {
        Some(tls) => {
            server
                .acceptor(RustlsAcceptor::new(tls.http).acceptor(NoDelayAcceptor))
                .serve(service)
                .await
        }
        None => server.acceptor(NoDelayAcceptor).serve(service).await,
    }
    .map_err(no_runtime)
}
