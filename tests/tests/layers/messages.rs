//! The codes in the source and the templates of `en.json` belong together.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use tabiya_tests::project_root;

/// A code, and the names of the arguments that it is given.
type Use = (String, BTreeSet<String>);

/// The first token after each comma, and of the whole.
fn heads(tokens: TokenStream) -> Vec<String> {
    let words: Vec<String> = tokens.into_iter().map(|token| token.to_string()).collect();
    words.split(|word| word == ",").filter_map(|part| part.first().cloned()).collect()
}

fn find_uses(tokens: TokenStream, in_enum: bool, uses: &mut Vec<Use>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let word = |at: usize, back: usize| match at.checked_sub(back).map(|at| &tokens[at]) {
        None | Some(TokenTree::Group(_)) => String::new(),
        Some(token) => token.to_string(),
    };
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket || !in_enum => {
                let name = if word(at, 1) == "!" { word(at, 2) } else { String::new() };
                let is_ours = word(at, 5) != "tracing";
                if ["message", "error", "bail"].contains(&&*name) && is_ours {
                    let mut parts = heads(group.stream()).into_iter();
                    let code = parts.find(|part| part.starts_with('"'));
                    uses.extend(code.map(|code| (code.replace('"', ""), parts.collect())));
                }
                find_uses(group.stream(), in_enum || name == "error_enum", uses);
            }
            TokenTree::Literal(code) if in_enum && word(at, 1) == "=" => {
                let fields = match &tokens[at - 2] {
                    TokenTree::Group(fields) => heads(fields.stream()),
                    _ => Vec::new(),
                };
                uses.push((code.to_string().replace('"', ""), fields.into_iter().collect()));
            }
            _ => {}
        }
    }
}

#[test]
fn every_code_has_a_template_whose_gaps_its_arguments_fill() {
    let (root, mut uses) = (project_root(), Vec::new());
    for folder in ["shared/src", "proto/src", "worker/src", "coordinator/src"] {
        for file in walkdir::WalkDir::new(root.join(folder)).into_iter().flatten() {
            if file.path().extension().is_some_and(|extension| extension == "rs") {
                let source = fs::read_to_string(file.path()).unwrap();
                find_uses(source.parse().unwrap(), false, &mut uses);
            }
        }
    }
    let templates = fs::read_to_string(root.join("shared/src/message/en.json")).unwrap();
    let templates: BTreeMap<String, String> = serde_json::from_str(&templates).unwrap();
    let flags = fs::read_to_string(root.join("docs/flags.md")).unwrap();

    let mut faults = Vec::new();
    let gaps = |template: &str| -> BTreeSet<String> {
        let names = template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "@-_".contains(c);
        names.filter(|name| !name.is_empty() && name.chars().all(is_name)).map(Into::into).collect()
    };
    for (code, arguments) in &uses {
        let Some(template) = templates.get(code) else {
            faults.push(format!("{code} has no template"));
            continue;
        };
        for gap in gaps(template) {
            let is_filled = match gap.strip_prefix('@') {
                Some(setting) => flags.contains(&format!("--{setting}")),
                None => arguments.contains(&gap),
            };
            faults.extend((!is_filled).then(|| format!("{code} lacks {gap}")));
        }
    }
    for (code, template) in &templates {
        faults.extend(uses.iter().all(|one| one.0 != *code).then(|| format!("{code} is unused")));
        faults.extend(template.contains(" --").then(|| format!("{code} spells out a flag")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
