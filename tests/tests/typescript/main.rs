//! What the web page takes from the Rust source: the API's types, and the codes of messages.
//!
//! The types are read from the source here, and not derived, so that no user's build pays for them.

mod attributes;
mod declarations;
mod source;
mod translations;

use std::{env, fs, path::PathBuf};

use source::Source;

const GENERATED: &str = "coordinator/web/src/api/generated.ts";

/// What the page reads, each by its name and any one module above it.
const ANSWERS: &[&str] = &[
    "almanac::Report",
    "book::FormatInfo",
    "books::KeysNote",
    "build::Report",
    "daemon::Explored",
    "daemon::Offer",
    "daemon::Overview",
    "daemon::Scheduled",
    "edit::Gap",
    "edit::Outcome",
    "edit::Page",
    "edit::Probe",
    "edit::Verified",
    "edit::Worth",
    "edit::Wrote",
    "jobs::Status",
    "matches::MatchReport",
    "releases::Shown",
    "review::Report",
    "store::Ingested",
    "web::Game",
];

/// What the page sends.
const REQUESTS: &[&str] = &[
    "almanac::Almanac",
    "build::Build",
    "edit::BuildBook",
    "edit::ConfigureBook",
    "edit::EditBook",
    "edit::MatchBook",
    "edit::SaveBook",
    "edit::Seen",
    "edit::UploadBook",
    "edit::Window",
    "ingest::Ingest",
    "matches::Match",
    "query::Query",
    "releases::RebuildRecipe",
    "review::Review",
    "web::Analyse",
];

/// The TypeScript of the types that implement `Serialize` by hand, and of serde's `with` modules.
const BY_HAND: &[(&str, &str)] = &[("as_fen", "string")];

fn root() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn the_pages_types_are_those_of_the_api() {
    let source = Source::of_crates(&root());
    let types = declarations::write(&source, ANSWERS, REQUESTS, BY_HAND);
    let types = format!(
        "// Generated from the Rust types by `UPDATE_GOLDEN=1 cargo test --test typescript`.\n{types}"
    );
    let path = root().join(GENERATED);
    if env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(&path, &types).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(types.lines()),
        "{GENERATED} is out of date; run this test with UPDATE_GOLDEN=1, and then \
         `deploy/build-page.sh typecheck build`"
    );
}

/// The declarations for a crate `x` of one file, with no white space.
fn written(code: &str, answers: &[&str], requests: &[&str]) -> String {
    let types = declarations::write(&Source::of_text("x", code), answers, requests, &[]);
    types.replace("export type ", "").split_whitespace().collect()
}

#[test]
fn a_field_is_optional_if_an_answer_may_omit_it_or_a_request_need_not_give_it() {
    let code = r#"
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct A {
            #[serde(default)] two_words: u8,
            #[serde(rename = "c")] b: Option<bool>,
            #[serde(skip_serializing_if = "Option::is_none")] d: Option<String>,
            #[serde(skip)] e: Unknown,
        }"#;
    assert_eq!(written(code, &["x::A"], &[]), "A={twoWords:number;c:boolean|null;d?:string;};");
    assert_eq!(
        written(code, &[], &["x::A"]),
        "A={twoWords?:number;c?:boolean|null;d?:string|null;};"
    );
}

#[test]
fn imports_are_followed_and_names_that_collide_get_their_modules() {
    let code = r#"
        mod one {
            pub use inner::*;
            mod inner { #[derive(Serialize)] #[serde(untagged)] pub enum A { N(u8), S(String) } }
        }
        mod two {
            use crate::one::A as Other;
            #[derive(Serialize)] #[serde(rename_all = "snake_case")]
            enum A { NotAny, Many(Vec<Option<Other>>) }
        }"#;
    assert_eq!(
        written(code, &["two::A"], &[]),
        "OneA=|number|string;TwoA=|'not_any'|{many:(OneA|null)[]};"
    );
}

#[test]
#[should_panic(expected = "x::A: serde's `tag` is not understood")]
fn an_unknown_attribute_is_refused() {
    written(r#"#[derive(Serialize)] #[serde(tag = "t")] enum A { B }"#, &["x::A"], &[]);
}
