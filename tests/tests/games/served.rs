//! Queries over HTTP and gRPC.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use serde_json::json;
use tabiya_proto::v1::{QueryBatchRequest, QueryRequest, explorer_client::ExplorerClient};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, Process, runtime, worker},
    project_root, python, synthetic,
};

use crate::games;

#[test]
fn counts_from_a_remote_worker_agree_with_python_chess_in_every_position() {
    let sandbox = Sandbox::default();
    sandbox.write("a.pgn", synthetic::pgn(5, 1500));
    let coordinator = Coordinator::start_open(&sandbox, &["--workers", "0"]);
    let _worker = worker(&coordinator.grpc, &["--token", coordinator.secret.as_ref().unwrap()]);
    sandbox.ok(&["ingest", "a.pgn"]);
    let mut script = python();
    script.args([project_root().join("tests/python/count_games.py"), sandbox.path("a.pgn")]);
    let output = script.arg(&coordinator.http).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let positions: u32 =
        String::from_utf8(output.stdout).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(positions > 1000, "{positions}");
}

#[test]
fn the_lichess_route_and_grpc_answer_alike_during_an_ingest() {
    let sandbox = Sandbox::default();
    let line = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5";
    sandbox.write(
        "a.pgn",
        format!("[WhiteElo \"1500\"] {line} 4. O-O 1-0 {line} 4. O-O 0-1 {line} 4. d3 1/2-1/2"),
    );
    let coordinator = Coordinator::start(&sandbox, &[]);
    sandbox.ok(&["ingest", "a.pgn"]);
    let site = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut slow = Process::start(
        &mut sandbox.command(&["ingest", &format!("http://{}/", site.local_addr().unwrap())]),
    );
    let (mut download, _) = site.accept().unwrap();
    BufReader::new(&download).lines().find(|line| line.as_ref().unwrap().is_empty());
    download.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 12\r\n\r\n1. d4 ").unwrap();

    let play = "e2e4,e7e5,g1f3,g8f6,f1c4,f8c5";
    let answer = coordinator.json(
        &format!("/lichess?variant=standard&play={play}&moves=1&since=0000-01&speeds="),
        None,
    );
    assert_eq!((games(&answer), &answer["topGames"]), (3, &json!([])));
    let castles = json!({"uci": "e1h1", "san": "O-O", "white": 1, "draws": 0, "black": 1, "score": 0.5, "averageRating": 1500, "opening": null, "game": null});
    assert_eq!(answer["moves"], json!([castles]));
    assert_eq!(games(&coordinator.json(&format!("/lichess?play={play},e1h1"), None)), 2);
    for bad in [
        "play=e2e5",
        "fen=x",
        "speeds=slow",
        "ratings=-7",
        "since=May",
        "moves=-1",
        "variant=atomic",
    ] {
        assert_eq!(coordinator.request(&format!("/lichess?{bad}"), &[], None).0, 400, "{bad}");
    }

    runtime().block_on(async {
        let mut client = ExplorerClient::new(coordinator.link().await);
        let query = |moves: &str| QueryRequest { moves: moves.into(), ..QueryRequest::default() };
        let one = client.query(query(line)).await.unwrap().into_inner();
        assert_eq!((one.white, one.draws, one.black, one.moves[0].uci.as_str()), (1, 1, 1, "e1g1"));
        let batch =
            client.query_batch(QueryBatchRequest { queries: vec![query("a3"), query(play)] }).await;
        assert_eq!(batch.unwrap().into_inner().replies[1], one);
        let refusal =
            client.query_batch(QueryBatchRequest { queries: vec![query(""); 1001] }).await;
        assert!(refusal.unwrap_err().message().contains("limited to 1000"));
    });

    download.write_all(b"d5 1-0").unwrap();
    slow.succeeds();
    sandbox.ok(&["store", "backup", "b.tar"]);
    sandbox.ok(&["store", "restore", "b.tar", "--store", "copy"]);
    assert_eq!(games(&sandbox.json(&["query", "--store", "copy"])), 4);
}
