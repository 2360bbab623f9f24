//! Downloads from a server on loopback.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    io::{BufRead, BufReader, Cursor, Write},
    net::TcpListener,
    thread,
};

use super::{
    stockfish::{install, program_name},
    *,
};

/// The URL of a server that gives each of `answers` once: a status with headers, and a body.
fn serve(answers: Vec<(String, Vec<u8>)>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/file", listener.local_addr().unwrap());
    thread::spawn(move || {
        for (head, body) in answers {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            let head = format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    url
}

#[test]
fn a_file_is_fetched_once_and_again_only_if_its_copy_is_damaged() {
    // One answer for each download that should happen.
    let url = serve(["abd", "abc", "abc"].map(|body| ("200 OK".into(), body.into())).into());
    let folder = tempfile::tempdir().unwrap();
    // The first example of FIPS 180.
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad".into();
    let file = Published { url, sha256, copy: folder.path().join("cache/file") };
    assert!(file.read().unwrap_err().to_string().contains("checksum") && !file.copy.exists());
    assert_eq!(file.read().unwrap(), b"abc");
    fs::write(&file.copy, "ab").unwrap();
    assert_eq!(file.read().unwrap(), b"abc");
    assert_eq!(file.read().unwrap(), b"abc");
}

#[test]
fn each_system_of_the_release_has_a_checksum() {
    let known = |system, processor, ending| {
        let file = format!("{}.{ending}", program_name(system, processor));
        Published::find("", "STOCKFISH_MIRROR", &file).is_some()
    };
    for (system, ending) in [("linux", "tar.gz"), ("macos", "tar.gz"), ("windows", "zip")] {
        assert!(known(system, "x86_64", ending) && known(system, "aarch64", ending), "{system}");
    }
    assert!(!known("freebsd", "x86_64", "tar.gz"));
}

#[test]
fn the_program_alone_is_unpacked_from_either_archive_after_a_redirect_to_another_site() {
    let program = format!("stockfish/stockfish-test{EXE_SUFFIX}");
    let members = [("stockfish/Copying.txt", "licence"), (&program, "the engine")];
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(vec![], Default::default()));
    let mut zip = zip::ZipWriter::new(Cursor::new(vec![]));
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, content.as_bytes()).unwrap();
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    let tar = tar.into_inner().unwrap().finish().unwrap();
    for archive in [tar, zip.finish().unwrap().into_inner()] {
        let (folder, sha256) = (tempfile::tempdir().unwrap(), sha256(&archive));
        let storage = serve(vec![("200 OK".into(), archive)]);
        let redirect = (format!("302 Found\r\nlocation: {storage}"), vec![]);
        let url = serve(vec![redirect]);
        let release = Published { url, sha256, copy: folder.path().join("cache/archive") };
        let path = install(&release, "stockfish-test").unwrap();
        assert_eq!(files::read(&path).unwrap(), b"the engine");
        assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 2);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o755);
    }
}
