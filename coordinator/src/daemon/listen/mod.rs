//! Sockets, with or without TLS, and the rules that keep clients from using them up.

mod connections;
mod requests;

use std::{convert::Infallible, io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::Router;
use futures_util::{FutureExt, future};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use rustls::{
    ServerConfig,
    crypto::ring,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tabiya_shared::message::Message;
use tabiya_worker::link::{KEEPALIVE, STREAM_WINDOW};
use tokio::{
    net::{TcpListener, TcpStream},
    time,
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{either::Either, io::InspectWriter};

pub use self::connections::Connections;
use self::connections::{Connection, IDLE, PROGRESS};
use crate::error::Result;

/// How long to stop accepting after a failure, which would otherwise repeat at once.
const PAUSE: Duration = Duration::from_millis(20);
/// How long an idle connection gets to end by its protocol, so that its client sees no error.
const FAREWELL: Duration = Duration::from_secs(1);

/// Reads a certificate chain and its key.
pub fn tls(cert: &[u8], key: &[u8]) -> Result<TlsAcceptor> {
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let chain = CertificateDer::pem_slice_iter(cert).collect::<Result<_, _>>()?;
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let config = ServerConfig::builder_with_provider(ring::default_provider().into());
        let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
        Ok(config.with_single_cert(chain, PrivateKeyDer::from_pem_slice(key)?)?)
    };
    let mut config = read().map_err(|cause| error!(Invalid, "tls-bad-certificate", cause))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

/// A socket and its URL, with the port that it really got. `setting` is the one that gave `address`.
pub fn bind(address: SocketAddr, setting: Message, secure: bool) -> Result<(TcpListener, String)> {
    let bind = || {
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let url = format!("http{}://{}", if secure { "s" } else { "" }, listener.local_addr()?);
        Ok((TcpListener::from_std(listener)?, url))
    };
    bind().map_err(|cause: io::Error| error!(Conflict, "cannot-listen", address, cause, setting))
}

/// What one listener serves.
#[derive(Clone)]
pub struct Site {
    routes: Router,
    tls: Option<TlsAcceptor>,
    protocol: Builder<TokioExecutor>,
}

impl Site {
    pub fn http(routes: Router, tls: Option<TlsAcceptor>) -> Site {
        let mut protocol = Builder::new(TokioExecutor::new());
        protocol
            .http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE);
        Site { routes, tls, protocol }
    }

    pub fn grpc(routes: Router, tls: Option<TlsAcceptor>) -> Site {
        let mut site = Site::http(routes, tls);
        site.protocol
            .http2()
            .max_concurrent_streams(None)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(8 * STREAM_WINDOW);
        Site { protocol: site.protocol.http2_only(), ..site }
    }

    /// Answers for as long as the runtime lasts.
    pub async fn accept(self, listener: TcpListener, connections: Connections) {
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    if let Some((connection, evicted)) = connections.admit().await {
                        let serve = Box::pin(self.clone().serve(stream, peer, connection));
                        tokio::spawn(future::select(serve, evicted).map(drop));
                    }
                }
                Err(error) => {
                    tracing::debug!(%error, "cannot accept a connection");
                    connections.evict();
                    time::sleep(PAUSE).await;
                }
            }
        }
    }

    async fn serve(self, stream: TcpStream, peer: SocketAddr, connection: Connection) {
        stream.set_nodelay(true).ok();
        // Progress in sending is noted, so that a long answer on a slow link is not idleness.
        let (sender, mut sent) = (connection.clone(), 0);
        let socket = InspectWriter::new(stream, move |bytes: &[u8]| {
            sent += bytes.len();
            if sent >= PROGRESS {
                sent = 0;
                sender.touch();
            }
        });
        let stream = match &self.tls {
            None => Either::Left(socket),
            Some(tls) => match time::timeout(IDLE, tls.accept(socket)).await {
                Ok(Ok(secure)) => Either::Right(secure),
                _ => return,
            },
        };
        let service = hyper::service::service_fn(|mut request: hyper::Request<_>| {
            request.extensions_mut().insert(peer);
            let answer = requests::answer(request, self.routes.clone(), connection.clone());
            async { Ok::<_, Infallible>(answer.await) }
        });
        let mut served = pin!(self.protocol.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            _ = &mut served => return,
            () = connection.idle() => served.as_mut().graceful_shutdown(),
        }
        // A request that crossed the farewell is still answered.
        tokio::select! {
            _ = served => {}
            () = async { time::sleep(FAREWELL).await; connection.idle().await } => {}
        }
    }
}
