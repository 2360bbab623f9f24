//! The page's wordings of messages fit the templates of `shared/src/message/en.json`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

/// Templates by code.
type Table = BTreeMap<String, String>;

fn read(path: &str) -> Table {
    serde_json::from_str(&fs::read_to_string(crate::root().join(path)).unwrap()).unwrap()
}

fn gaps(template: &str) -> BTreeSet<&str> {
    let names = template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let is_name = |c: char| c.is_ascii_alphanumeric() || "@-_".contains(c);
    names.filter(|name| name.chars().all(is_name)).collect()
}

/// The page's `own` English may leave gaps out, such as a setting that it has no field for. A
/// translation has exactly the gaps of the English that the page shows.
fn faults(templates: &Table, own: &Table, translated: &Table) -> Vec<String> {
    let mut faults = Vec::new();
    for (table, is_translation) in [(own, false), (translated, true)] {
        for (code, wording) in table {
            let Some(template) = templates.get(code) else {
                faults.push(format!("no message has the code {code}"));
                continue;
            };
            let english = own.get(code).filter(|_| is_translation).unwrap_or(template);
            let (has, wanted) = (gaps(wording), gaps(english));
            if !has.is_subset(&wanted) || is_translation && has != wanted {
                faults.push(format!("{code} has the gaps {has:?}, and its English {wanted:?}"));
            }
            faults.extend(wording.contains("--").then(|| format!("{code} spells out a flag")));
        }
    }
    faults
}

#[test]
fn each_wording_of_the_page_has_a_code_and_its_gaps() {
    let page = |language| read(&format!("coordinator/web/src/text/messages/{language}.json"));
    let faults = faults(&read("shared/src/message/en.json"), &page("en"), &page("ru"));
    assert!(faults.is_empty(), "in coordinator/web/src/text/messages: {faults:#?}");
}

#[test]
fn a_wrong_code_or_gap_is_refused() {
    let table = |code: &str, wording: &str| Table::from([(code.into(), wording.into())]);
    let (templates, none) = (table("a", "{MAX}; raise {@size}"), Table::new());
    for (own, translated, count) in [
        (&none, table("a", "{@size} {MAX}"), 0),
        (&table("a", "{MAX}"), table("a", "{MAX}"), 0),
        (&none, table("b", "{@size} {MAX}"), 1),
        (&none, table("a", "{@size}"), 1),
        (&none, table("a", "{@size} {MAX} {min}"), 1),
        (&table("a", "{min}"), Table::new(), 1),
    ] {
        assert_eq!(faults(&templates, own, &translated).len(), count, "{translated:?}");
    }
}
