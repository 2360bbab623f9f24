//! What an engine says of itself.

use std::collections::BTreeMap;

use tabiya_shared::{message::Message, text::excerpt};

use crate::conversation::Conversation;

#[derive(Default)]
pub struct Greeting {
    pub name: Option<String>,
    /// How it spells each option, by its name in lower case.
    pub options: BTreeMap<String, String>,
    /// The smallest hash table that it takes, in megabytes.
    pub least_hash: u32,
}

impl Greeting {
    pub fn ask(engine: &mut Conversation) -> Result<Greeting, Message> {
        let mut greeting = Greeting::default();
        engine.ask("uci", "uciok", |line| {
            if let Some(text) = line.strip_prefix("id name ") {
                greeting.name = Some(excerpt(text.trim().as_bytes()));
            } else if let Some((option, kind)) =
                line.strip_prefix("option name ").and_then(|text| text.split_once(" type "))
            {
                greeting.options.insert(option.to_lowercase(), option.to_owned());
                if option.eq_ignore_ascii_case("hash") {
                    let least = kind.split(' ').skip_while(|&word| word != "min").nth(1);
                    greeting.least_hash = least.and_then(|word| word.parse().ok()).unwrap_or(0);
                }
            }
        })?;
        Ok(greeting)
    }
}
