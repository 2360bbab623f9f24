//! Answers as a golden file holds them.

use std::{collections::BTreeSet, env, fs};

use serde_json::Value;
use tabiya_tests::project_root;

/// The text of one golden file: a heading for each answer, and a line for each of its fields.
#[derive(Default)]
pub struct Golden(String);

impl Golden {
    /// Holds every value of an answer that depends on no engine, clock or folder.
    pub fn values(&mut self, name: &str, answer: &Value) {
        self.0 += &format!("# {name}\n{answer:#}\n\n");
    }

    /// Holds the names and types of an answer's fields.
    pub fn fields(&mut self, name: &str, answer: &Value) {
        let mut lines = BTreeSet::new();
        outline("", answer, &mut lines);
        self.0 += &format!("# {name}\n{}\n", String::from_iter(lines));
    }

    pub fn compare_with(self, file: &str) {
        let path = project_root().join("tests/fixtures/json").join(file);
        if env::var_os("UPDATE_GOLDEN").is_some() {
            fs::write(&path, &self.0).unwrap();
        }
        let held = fs::read_to_string(&path).unwrap();
        for (held, found) in held.split("\n\n").zip(self.0.split("\n\n")) {
            assert!(held == found, "{file} has\n{held}\n\nbut the answer is\n{found}");
        }
        assert_eq!(held.len(), self.0.len(), "{file} has other answers");
    }
}

/// Objects whose keys are data, and not the names of fields.
const MAPS: [&str; 4] = [".scores", ".tables", ".records", ".args"];

fn outline(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| outline(&format!("{path}[]"), item, lines));
            "list"
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let name = if MAPS.iter().any(|map| path.ends_with(map)) { "*" } else { name };
                outline(&format!("{path}.{name}"), field, lines);
            }
            return;
        }
    };
    lines.insert(format!("{path}: {kind}\n"));
}
