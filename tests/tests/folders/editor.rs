//! What the editor writes into a folder, and which builds take its edits.

use std::{fs, io::Cursor, process::Command};

use serde_json::{Value, json};
use tabiya_tests::{
    Sandbox,
    cluster::{Coordinator, wait_until},
};

use crate::{QUICK, reply, run, sandbox};

const ADMIN: &str = "hush-administering-0123456789";

struct Editor {
    daemon: Coordinator,
    sandbox: Sandbox,
}

impl Editor {
    /// A daemon, and `a.pgn` in the folder `a`.
    fn start() -> Editor {
        let sandbox = sandbox();
        run(&sandbox, "book convert a.pgn a/ --format packed");
        let tokens =
            ["--read-token", "hush-reading-0123456789", "--work-token", "hush-working-0123456789"];
        let args = [&tokens[..], &["--admin-token", ADMIN, "--workers", "1"]].concat();
        Editor { daemon: Coordinator::start(&sandbox, &args), sandbox }
    }

    fn request(&self, path: &str, body: Option<Value>) -> (u16, String) {
        let body = body.map(|body| body.to_string());
        self.daemon.request(path, &[("authorization", &format!("Bearer {ADMIN}"))], body.as_deref())
    }

    #[track_caller]
    fn ok(&self, path: &str, body: Option<Value>) -> Value {
        let (status, text) = self.request(path, body);
        assert!(status < 300, "{path}: {text}");
        text.parse().unwrap()
    }

    /// Opens a book and pins Black's moves on `line` in it, for its id.
    fn pin(&self, book: &str, line: Value) -> String {
        let id = run(&self.sandbox, &format!("edit {book} --no-browser"))["id"].take();
        let id = id.as_str().unwrap().to_owned();
        let edit = json!({"change": {"add": {"lines": [line], "side": "black"}}, "accept": true});
        self.ok(&format!("/api/books/{id}/edits"), Some(edit));
        id
    }

    fn rebuild(&self, id: &str) {
        let settings =
            json!({"strategy": "staged", "limit": {"entries": 4}, "effort": {"depth": 2}});
        let path = "/api/operations/books-build";
        let started = self.ok(path, Some(json!({"book": id, "settings": settings})));
        wait_until("the rebuild ends", || {
            let state = self.ok(&format!("/api/runs/{}", started["id"]), None);
            assert_ne!(state["state"], "failed", "{state}");
            state["state"] == "done"
        });
    }

    /// Whether a build with `flags` takes any edits.
    fn takes_edits(&self, flags: &str) -> bool {
        run(&self.sandbox, &format!("build {QUICK} {flags}"))["edits"][0].is_object()
    }
}

fn odd_reply() -> Value {
    json!({"moves": "e4 a6"})
}

#[test]
fn edits_reach_only_their_own_book() {
    let editor = Editor::start();
    let sandbox = &editor.sandbox;
    sandbox.write("a/experiment.json", sandbox.read("a/book_session.json"));
    editor.pin("a/experiment.json", json!({"moves": "d4 h6"}));
    assert!(!editor.takes_edits("--out a"));
    let id = editor.pin("a/book_session.json", odd_reply());
    assert!(!editor.takes_edits("--out b"));
    assert!(editor.takes_edits("--out b --edits a/book_session.json"));
    assert!(editor.takes_edits("--out a") && editor.takes_edits("--out a"));

    run(sandbox, "book convert b.pgn a/");
    assert!(!editor.takes_edits("--out a"));
    assert_eq!(editor.ok(&format!("/api/books/{id}"), None)["pins"], 0);
    assert_eq!(editor.ok("/api/books", None).as_array().unwrap().len(), 3);

    editor.pin("a/book_session.json", odd_reply());
    fs::remove_dir_all(sandbox.path("a")).unwrap();
    assert!(!editor.takes_edits("--out a") && !editor.takes_edits("--out a"));
}

#[test]
fn a_save_or_an_export_writes_the_whole_folder() {
    let editor = Editor::start();
    run(&editor.sandbox, &format!("build --out a --format packed {QUICK}"));
    for (san, save) in [("a6", json!({})), ("h6", json!({"name": "debut_book.c"}))] {
        let id = editor.pin("a/book_session.json", json!({"moves": format!("e4 {san}")}));
        editor.ok(&format!("/api/books/{id}/save"), Some(save));
        for name in ["debut_book.c", "debut_book_packed.c", "book_session.json", "book.bin"] {
            assert_eq!(reply(&editor.sandbox, &format!("a/{name}"), "e4"), san, "{name}");
        }
    }
    assert!(editor.sandbox.path("a/report.json").exists());
    assert!(!editor.sandbox.path("a/book_session.json.bak").exists());
    assert!(editor.takes_edits("--out a"));
}

#[test]
fn a_copy_leaves_the_folders_book_alone_unless_it_is_to_replace_it() {
    let editor = Editor::start();
    let sandbox = &editor.sandbox;
    let original = sandbox.read("a/book_session.json");
    sandbox.write("a/experiment.json", &original);
    let id = editor.pin("a/experiment.json", odd_reply());
    let save = format!("/api/books/{id}/save");
    editor.rebuild(&id);
    editor.ok(&save, Some(json!({})));
    assert_eq!(editor.request(&save, Some(json!({"name": "debut_book.c"}))).0, 409);
    assert_eq!(reply(sandbox, "a/experiment.json", "e4"), "a6");
    assert_eq!(reply(sandbox, "a/debut_book.c", "e4"), "e5");
    assert_eq!(sandbox.read("a/book_session.json"), original);

    editor.ok(&save, Some(json!({"name": "debut_book.c", "overwrite": true})));
    assert_eq!(reply(sandbox, "a/book.bin", "e4"), "a6");
    assert_eq!(sandbox.read("a/book_session.json.bak"), original);
}

#[test]
fn a_pin_from_a_fen_reaches_a_rebuild() {
    let editor = Editor::start();
    let fen = run(&editor.sandbox, "book key --moves e4 _ e5 _ a3")["fen"].take();
    let id = editor.pin("a/book_session.json", json!({"fen": fen, "moves": "h6"}));
    editor.rebuild(&id);
    assert_eq!(reply(&editor.sandbox, "a/debut_book.c", "e4 e5 a3"), "h6");
    run(&editor.sandbox, "book verify a/debut_book.c");
}

#[test]
fn an_upload_must_tell_the_scheme_of_its_table() {
    let editor = Editor::start();
    let table = Command::new("base64").arg("-w0").arg(editor.sandbox.path("mine.h")).output();
    let mut upload =
        json!({"name": "new.json", "zobrist": String::from_utf8(table.unwrap().stdout).unwrap()});
    let (status, text) = editor.request("/api/books", Some(upload.clone()));
    assert!(status == 400 && text.contains("known-key"), "{text}");
    upload["key_scheme"] = "polyglot".into();
    assert_eq!(editor.ok("/api/books", Some(upload))["own_table"], true);
}

#[test]
fn a_download_is_new_and_has_no_header_of_a_firmwares_own() {
    let editor = Editor::start();
    let id = editor.pin("a/book_session.json", odd_reply());
    let asked = chrono::Utc::now().timestamp();
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let request = agent.get(format!("{}/api/books/{id}/zip", editor.daemon.http));
    let mut answer = request.header("authorization", format!("Bearer {ADMIN}")).call().unwrap();
    let bytes = answer.body_mut().read_to_vec().unwrap();
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let source = zip.by_name("debut_book.c").unwrap();
    assert!(source.last_modified().unwrap().year() > 2020);
    let is_new = |field: &zip::ExtraField| matches!(field, zip::ExtraField::ExtendedTimestamp(time) if time.mod_time() >= Some(asked as u32));
    assert!(source.extra_data_fields().any(is_new));
    drop(source);

    let sandbox = &editor.sandbox;
    let header = sandbox.text("a/polyglot.h") + "/* mine */\n";
    sandbox.write("firmware/polyglot.h", &header);
    sandbox.write("firmware/zobrist_table.h", "#error mine\n");
    zip.extract(sandbox.path("firmware")).unwrap();
    assert_eq!(sandbox.text("firmware/polyglot.h"), header);
    assert_eq!(sandbox.text("firmware/zobrist_table.h"), "#error mine\n");
    let mut gcc = Command::new("gcc");
    gcc.args(["-c", "debut_book.c", "tabiya_table.c", "tabiya_probe.c"]);
    assert!(gcc.current_dir(sandbox.path("firmware")).status().unwrap().success());
}
