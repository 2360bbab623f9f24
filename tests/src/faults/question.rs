//! What is asked of a store to learn all that it holds.

use serde_json::{Value, json};

use super::{Item, games::Query, item::EDITS};

/// A request to a daemon, and the part of its answer that is compared.
pub struct Question {
    pub request: String,
    pub topic: Topic,
}

pub enum Topic {
    Counts(Query),
    Sources,
    /// The part of the answer at a JSON pointer, which is null if the store lacks the item.
    Item(Item, &'static str),
    /// A run's output.
    Output(u64),
}

impl Question {
    /// All but those about runs. `book` is the id of the book that is being edited.
    pub fn all(queries: Vec<Query>, book: &str) -> Vec<Question> {
        let counts =
            |query: Query| Question { request: query.request(), topic: Topic::Counts(query) };
        let sources = "/api/operations/sources-list {}".into();
        let mut all = vec![Question { request: sources, topic: Topic::Sources }];
        all.extend(queries.into_iter().map(counts));
        for item in Item::all() {
            let parts = match item {
                Item::Openings => vec![
                    ("/lichess?play=e2e4".into(), "/opening"),
                    ("/lichess?play=d2d4".into(), "/opening"),
                ],
                Item::Analyses(0) => vec![("/lichess".into(), "/analysis")],
                Item::Release(number) => vec![
                    (format!("/api/releases/recipe-{number}/1"), "/diff"),
                    (format!("/api/releases/recipe-{number}/current/files/debut_book.c"), ""),
                ],
                Item::Edit(number) => {
                    vec![(format!("/api/books/{book}/probe?moves={}", EDITS[number].0), "/moves/0")]
                }
                Item::Games(_) | Item::Analyses(_) => Vec::new(),
            };
            let ask = |(request, part)| Question { request, topic: Topic::Item(item, part) };
            all.extend(parts.into_iter().map(ask));
        }
        all
    }

    pub fn output(run: u64) -> Question {
        Question { request: format!("/api/runs/{run}/output"), topic: Topic::Output(run) }
    }

    /// The part of `answer` that does not depend on the order in which the store was filled.
    pub fn essence(&self, answer: &Value) -> Value {
        match self.topic {
            Topic::Counts(_) => Query::counts(answer),
            Topic::Sources => {
                let rows = answer.as_array().into_iter().flatten();
                // An ingest that was interrupted may have listed its source and no more.
                let filled = rows.filter(|row| row["games"] != 0 || row["openings"] != 0);
                let name = |row: &Value| row["name"].as_str().unwrap_or_default().to_owned();
                filled.map(|row| (name(row), row["games"].clone())).collect()
            }
            Topic::Item(Item::Edit(_), part) => answer
                .pointer(part)
                .map_or(Value::Null, |m| json!([m["uci"], m["weight"], m["mark"]])),
            Topic::Item(_, part) => answer.pointer(part).cloned().unwrap_or_default(),
            Topic::Output(_) => answer.clone(),
        }
    }
}
