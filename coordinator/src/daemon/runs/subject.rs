//! What a run is about, so that a list can tell one from another after their inputs have gone.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Those of a request's settings that name it, whatever its operation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// The id of the open book that it builds or plays.
    book: Option<String>,
    recipe: Option<String>,
    side: Option<String>,
    limit: Option<Value>,
    device: Option<String>,
    /// The first few of its books or sources.
    names: Vec<String>,
}

impl Subject {
    pub fn of(input: &str) -> Subject {
        let input: Value = serde_json::from_str(input).unwrap_or_default();
        let parts = ["", "/settings", "/build"].map(|path| input.pointer(path));
        let find = |path: &str| parts.iter().flatten().find_map(|part| part.pointer(path));
        let text = |path: &str| Some(find(path)?.as_str()?.to_owned());
        let named = ["/books", "/sources", "/games"].into_iter().filter_map(find);
        let names = named.filter_map(Value::as_array).flatten();
        let names = names.filter_map(|one| one["name"].as_str()?.rsplit(['/', '\\']).next());
        Subject {
            book: text("/book"),
            recipe: text("/recipe"),
            side: text("/side"),
            limit: find("/limit").cloned(),
            device: text("/device/name").or_else(|| text("/conditions/device/name")),
            names: names.take(3).map(Into::into).collect(),
        }
    }
}
