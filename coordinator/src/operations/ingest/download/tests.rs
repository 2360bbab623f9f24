//! Downloads from servers on loopback that are silent or busy.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use super::*;

const BUSY: &str = "HTTP/1.1 503 Busy\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
const HALF: &str = "HTTP/1.1 200 OK\r\ncontent-length: 4\r\n\r\nab";
const REST: &str = "HTTP/1.1 206 Part\r\ncontent-range: bytes 2-3/4\r\ncontent-length: 2\r\n\r\ncd";

/// Downloads from a server that gives these answers in turn, and then keeps each line open.
fn download(answers: &[&str]) -> Result<String, String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let answers: Vec<String> = answers.iter().map(|&answer| answer.into()).collect();
    let server = thread::spawn(move || {
        let answer = |answer: &String| {
            let (mut line, _) = listener.accept().unwrap();
            BufReader::new(&line).lines().find(|row| row.as_ref().unwrap().is_empty());
            line.write_all(answer.as_bytes()).ok();
            line
        };
        answers.iter().map(answer).collect::<Vec<_>>()
    });

    let outcome =
        Download::start(&url, 0, |_| true, &Progress::silent()).and_then(io::read_to_string);
    drop(server);
    outcome.map_err(|cause| cause.to_string())
}

#[test]
fn silence_before_the_answer_or_within_it_times_out_and_is_tried_again() {
    assert_eq!(download(&["", HALF, REST]).as_deref(), Ok("abcd"));
    assert!(download(&["", "", "", REST]).unwrap_err().contains("timed out (3 tries)"));
}

#[test]
fn a_busy_server_is_waited_for_but_not_for_ever() {
    assert_eq!(download(&[BUSY, BUSY, BUSY, BUSY, HALF, BUSY, REST]).as_deref(), Ok("abcd"));
    assert!(download(&[BUSY; 9]).unwrap_err().contains("status 503 (9 tries)"));
    for when in ["86400", "Fri, 31 Dec 2100 23:59:59 GMT"] {
        let busy = BUSY.replace("connection", &format!("retry-after: {when}\r\nconnection"));
        assert!(download(&[&busy]).unwrap_err().contains("asks to wait for"), "{when}");
    }
}

#[test]
fn too_many_requests_are_followed_by_a_long_pause() {
    let began = Instant::now();
    assert_eq!(
        download(&[&BUSY.replace("503", "429"), HALF.replace("4\r", "2\r").as_str()]).as_deref(),
        Ok("ab")
    );
    assert!(began.elapsed() >= 60 * FIRST_PAUSE);
}
