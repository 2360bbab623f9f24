//! Ingesting games, asking about them, and looking after the store.

mod care;
mod downloads;
mod exactness;
mod formats;
mod mistakes;
mod queries;
mod repair;
mod served;
mod settings;

use serde_json::Value;
use tabiya_tests::{Sandbox, pzstd};

/// The games in an answer, or in one of its moves.
fn games(answer: &Value) -> u64 {
    ["white", "draws", "black"].iter().map(|result| answer[result].as_u64().unwrap()).sum()
}

/// The answers for the start and for the main line after it, which stand for a store's counts.
fn counts(sandbox: &Sandbox, store: &str) -> Vec<Value> {
    let (mut line, mut answers) = (String::new(), Vec::new());
    for _ in 0..3 {
        let answer = sandbox.json(&["query", "--store", store, "--moves", &line]);
        line += &format!(" {}", answer["moves"][0]["san"].as_str().unwrap_or_default());
        answers.push(answer);
    }
    answers
}
