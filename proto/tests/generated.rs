//! `generated/` is committed, so that a build needs no protobuf compiler. After a change to
//! `tabiya/*.proto`, write it again with `UPDATE_GOLDEN=1 cargo test --workspace --test generated`.

use std::{env, fs, path::Path};

use prost::Message;

#[test]
fn the_generated_code_matches_the_proto_files() {
    let entries = fs::read_dir("tabiya").unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let descriptors = protox::compile(files, ["."]).unwrap();

    let fresh = tempfile::tempdir().unwrap();
    fs::write(fresh.path().join("descriptors.bin"), descriptors.encode_to_vec()).unwrap();
    tonic_prost_build::configure()
        .out_dir(fresh.path())
        .bytes(".")
        .boxed(".tabiya.v1.Job.kind.play")
        .compile_fds(descriptors)
        .unwrap();

    for name in ["descriptors.bin", "tabiya.v1.rs"] {
        let committed = Path::new("generated").join(name);
        let expected = fs::read(fresh.path().join(name)).unwrap();
        if env::var_os("UPDATE_GOLDEN").is_some() {
            fs::write(&committed, &expected).unwrap();
        }
        let is_current = fs::read(&committed).unwrap() == expected;
        assert!(is_current, "generated/{name} is out of date; run this test with UPDATE_GOLDEN=1");
    }
}
