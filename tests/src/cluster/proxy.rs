//! A TCP link that can be cut, slowed and pointed elsewhere.

use std::{sync::Arc, time::Duration};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    runtime::Runtime,
    sync::{mpsc, watch},
    time::{self, Instant},
};

/// It keeps its own address while the server behind it comes and goes.
pub struct Proxy {
    /// Its `host:port`.
    pub address: String,
    target: Arc<watch::Sender<String>>,
    _runtime: Runtime,
}

impl Proxy {
    /// Passes connections on to `target`, an address or a URL, `delay` later in each direction.
    pub fn start(target: &str, delay: Duration) -> Proxy {
        let runtime = super::runtime();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let target = Arc::new(watch::Sender::new(target.to_owned()));
        let targets = target.clone();
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(connect(client, targets.subscribe(), delay));
            }
        });
        Proxy { address, target, _runtime: runtime }
    }

    /// Cuts all connections.
    pub fn cut(&self) {
        self.target.send_modify(|_| ());
    }

    /// Cuts all connections, and passes new ones to `target`.
    pub fn point_at(&self, target: &str) {
        self.target.send_replace(target.into());
    }
}

async fn connect(client: TcpStream, mut target: watch::Receiver<String>, delay: Duration) {
    let address = target.borrow_and_update().trim_start_matches("http://").to_owned();
    let Ok(server) = TcpStream::connect(address).await else { return };
    let [(from_client, to_client), (from_server, to_server)] = [client, server].map(|socket| {
        socket.set_nodelay(true).ok();
        socket.into_split()
    });
    tokio::select! {
        () = pass(from_client, to_server, delay) => {}
        () = pass(from_server, to_client, delay) => {}
        _ = target.changed() => {}
    }
}

async fn pass(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, delay: Duration) {
    let (sender, mut in_flight) = mpsc::channel(256);
    let read = async move {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer).await
            && sender.send((Instant::now() + delay, buffer[..length].to_vec())).await.is_ok()
        {
        }
    };
    let write = async move {
        while let Some((due, bytes)) = in_flight.recv().await {
            time::sleep_until(due).await;
            if to.write_all(&bytes).await.is_err() {
                return;
            }
        }
    };
    tokio::join!(read, write);
}
