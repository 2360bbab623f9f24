//! Downloads, from a server on loopback that drops its connections.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
    thread,
};

use tabiya_tests::{Sandbox, synthetic};

use crate::{counts, games, pzstd};

#[derive(Clone, Copy, PartialEq)]
enum Server {
    Ranges,
    NoRanges,
    FileChanges,
    /// Loses the file for one request after each answer that it cuts.
    Outages,
}

/// Serves 400 games as the dump of May 2025, cutting its first two answers short. Gives its
/// address, and the offset of each request.
fn serve(kind: Server) -> (String, Receiver<usize>) {
    serve_file(kind, pzstd(synthetic::pgn(1, 400).as_bytes(), 20_000))
}

fn serve_file(kind: Server, file: Vec<u8>) -> (String, Receiver<usize>) {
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
            let is_out = kind == Server::Outages && matches!(number, 1 | 3);
            let number = if kind == Server::Outages { number / 2 } else { number };
            if is_out || !head[0].contains("/lichess_db_standard_rated_2025-05.pgn.zst ") {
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

#[test]
fn the_next_ingest_goes_on_where_the_last_one_stopped() {
    // Equal games with no id lie on both sides of each stop, and a bad one lies after them.
    let twin = "[Event \"twin\"]\n\n1. b3 e5 1-0\n\n";
    let text = [twin, &synthetic::pgn(1, 400), twin, "[Event \"x\"]\n\n1. e5 1-0\n"].concat();
    for file in [pzstd(text.as_bytes(), 20_000), text.clone().into_bytes()] {
        let (sandbox, third) = (Sandbox::default(), file.len() / 3);
        let (url, asked) = serve_file(Server::Outages, file);
        let ingest = ["ingest", "--lichess", "2025-05", "--lichess-url", &url, "--store", "parts"];
        sandbox.fails(&ingest, "status 404");
        sandbox.fails(&ingest, "status 404");
        let read = sandbox.json(&ingest);
        let offsets: Vec<usize> = asked.try_iter().collect();
        assert!(offsets[1] > third / 2 && offsets[2] > third, "{offsets:?}");

        sandbox.write("whole.pgn", &text);
        let whole = sandbox.json(&["ingest", "whole.pgn", "--store", "whole"]);
        for field in ["/games", "/skipped", "/first_skipped/illegal_move/line"] {
            assert_eq!(read.pointer(field), whole.pointer(field), "{field}");
        }
        assert_eq!(counts(&sandbox, "parts"), counts(&sandbox, "whole"));
    }
}

#[test]
fn a_file_that_has_changed_is_read_from_its_start() {
    let (sandbox, (url, asked)) = (Sandbox::default(), serve(Server::FileChanges));
    let ingest = ["ingest", "--lichess", "2025-05", "--lichess-url", &url];
    sandbox.fails(&ingest, "the file changed");
    assert_eq!(sandbox.json(&ingest)["games"], 400);
    assert_eq!(asked.try_iter().last(), Some(0));
}

#[test]
#[cfg(target_os = "linux")]
fn the_systems_certificates_count() {
    use std::process::{Command, Stdio};

    use tabiya_tests::cluster::certificate;

    let sandbox = Sandbox::default();
    let ([own, key], [other, _]) = (certificate(&sandbox, "own"), certificate(&sandbox, "other"));
    sandbox.write("a.pgn", "1. e4 e5 1-0\n");
    let mut server = Command::new("openssl")
        .args(["s_server", "-WWW", "-naccept", "2", "-accept", "127.0.0.1:0"])
        .args(["-cert", &own, "-key", &key])
        .current_dir(sandbox.path(""))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let url =
        said.find_map(|line| Some(format!("https://{}/a.pgn", line.strip_prefix("ACCEPT ")?)));
    let [refused, read] = [other, own].map(|trusted| {
        let mut ingest = sandbox.command(&["ingest", url.as_ref().unwrap()]);
        ingest.env("SSL_CERT_FILE", trusted).output().unwrap()
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("certificate"), "{refused:?}");
    assert!(read.stdout.starts_with(b"1 games read"), "{read:?}");
}
