//! Downloads, from a server on loopback that drops its connections.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
    thread,
};

use tabiya_tests::{Sandbox, synthetic};

use crate::{games, pzstd};

#[derive(Clone, Copy, PartialEq)]
enum Server {
    Ranges,
    NoRanges,
    FileChanges,
}

/// Serves 400 games as the dump of May 2025, cutting its first two answers short. Gives its
/// address, and the offset of each request.
fn serve(kind: Server) -> (String, Receiver<usize>) {
    let file = pzstd(synthetic::pgn(1, 400).as_bytes(), 20_000);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (offsets, asked)) = (listener.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || {
        for (number, stream) in listener.incoming().take(20).enumerate() {
            let mut stream = stream.unwrap();
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            if let Some(to) =
                head[0].split(' ').nth(1).and_then(|path| path.strip_prefix("/moved?to="))
            {
                write!(stream, "HTTP/1.1 302 Found\r\nlocation: {to}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n").ok();
                continue;
            }
            if !head[0].contains("/lichess_db_standard_rated_2025-05.pgn.zst ") {
                write!(stream, "HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n").ok();
                continue;
            }
            let range = head.iter().find_map(|line| {
                line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok()
            });
            offsets.send(range.unwrap_or(0)).ok();
            let (from, status) = match range.filter(|_| kind != Server::NoRanges) {
                Some(from) => (
                    from,
                    format!(
                        "206 Partial Content\r\ncontent-range: bytes {from}-{}/{}",
                        file.len() - 1,
                        file.len()
                    ),
                ),
                None => (0, "200 OK".into()),
            };
            let version = if kind == Server::FileChanges { number } else { 0 };
            let end = if number < 2 { file.len() * (number + 1) / 3 } else { file.len() };
            write!(stream, "HTTP/1.1 {status}\r\netag: \"{version}\"\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", file.len() - from).ok();
            stream.write_all(&file[from..end]).ok();
        }
    });
    (format!("http://{address}"), asked)
}

#[test]
fn a_dropped_download_resumes_with_or_without_ranges() {
    for kind in [Server::Ranges, Server::NoRanges] {
        let (sandbox, (url, asked)) = (Sandbox::default(), serve(kind));
        let read = sandbox.json(&["ingest", "--lichess", "2025-05", "--lichess-url", &url]);
        assert_eq!(
            (read["games"].as_u64(), read["warnings"].as_array().map(Vec::len)),
            (Some(400), Some(0))
        );
        let offsets: Vec<usize> = asked.try_iter().collect();
        assert!(
            kind != Server::Ranges || offsets.len() == 3 && offsets.is_sorted_by(|a, b| a < b),
            "{offsets:?}"
        );
    }
}

#[test]
fn a_failed_download_says_why_keeps_its_games_and_hides_its_password() {
    let (sandbox, (url, _asked)) = (Sandbox::default(), serve(Server::FileChanges));
    let url = url.replace("//", "//me:secret@");
    sandbox.fails(
        &["ingest", "--lichess", "2025-05", "--lichess-url", &url],
        "the file changed on the server",
    );
    assert!((50..200).contains(&games(&sandbox.json(&["query"]))));
    assert!(!sandbox.ok(&["sources", "list"]).contains("secret"));
    sandbox.fails(&["ingest", &format!("{url}/other.pgn")], "status 404");
}

#[test]
fn a_redirect_is_followed_within_its_site_only() {
    let (sandbox, (url, _asked), (other, asked)) =
        (Sandbox::default(), serve(Server::Ranges), serve(Server::Ranges));
    let file = "/lichess_db_standard_rated_2025-05.pgn.zst";
    assert_eq!(sandbox.json(&["ingest", &format!("{url}/moved?to={file}")])["games"], 400);
    sandbox
        .fails(&["ingest", &format!("{url}/moved?to={other}{file}")], "redirects to another site");
    assert!(asked.try_recv().is_err());
}

#[test]
fn max_games_stops_a_download_early() {
    let (sandbox, (url, _asked)) = (Sandbox::default(), serve(Server::Ranges));
    sandbox.ok(&["ingest", "--lichess", "2025-05", "--lichess-url", &url, "--max-games", "77"]);
    assert_eq!(games(&sandbox.json(&["query"])), 77);
}
