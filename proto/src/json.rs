//! Small settings and answers that travel as JSON within a job.

use serde::{Serialize, de::DeserializeOwned};

pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these values have no maps, and so are always JSON")
}

pub fn read<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::from_str(json).ok()
}
