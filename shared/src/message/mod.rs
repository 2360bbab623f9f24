//! What Tabiya says to a user, as a value that each door puts into its own words.
//!
//! A message has a code and arguments. `en.json` gives each code its English template, in which
//! `{name}` stands for an argument and `{@name}` for a setting. The command line calls a setting
//! `--name`, and the page calls it by the label of its field. Programs tell messages apart by their
//! codes, and never by their words.

use std::{borrow::Cow, collections::BTreeMap, fmt, sync::LazyLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

static TEMPLATES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("en.json")).expect("it is an object of texts")
});

/// An error, a warning, a note or the name of a stage. [`message!`](crate::message!) makes one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Message {
    /// Words that are not Tabiya's own, such as a name, a number or what the system said.
    Text(String),
    /// Something that Tabiya says.
    Coded {
        /// What it says, whatever the wording.
        code: Cow<'static, str>,
        /// Its English wording, which stays with a stored message when the code has gone.
        template: Cow<'static, str>,
        /// What stands in the template's gaps.
        args: BTreeMap<Cow<'static, str>, Message>,
    },
}

/// Makes a [`Message`] from a code and its arguments. An argument is another message, or anything
/// that can be displayed.
///
/// ```
/// let message = tabiya_shared::message!("too-many-roots", most = 100);
/// assert_eq!(message.to_string(), "--roots may hold up to 100 positions");
/// ```
#[macro_export]
macro_rules! message {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($code:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::message::Argument as _;
        $crate::message::Message::new($code,  &[
            $((stringify!($name), $crate::message!(@value $name $($value)?).to_argument())),*
        ])
    }};
}

/// Declares an error whose variants a caller can match on. Each has a code, whose arguments are its
/// fields.
#[macro_export]
macro_rules! error_enum {
    ($(#[$attribute:meta])* $visibility:vis enum $name:ident {
        $($variant:ident $({ $($field:ident: $type:ty),* })? = $code:literal,)*
    }) => {
        $(#[$attribute])*
        #[allow(missing_docs)]
        $visibility enum $name {
            $( $variant $({ $($field: $type),* })?,)*
        }

        impl $name {
            #[doc(hidden)]
            pub fn to_argument(&self) -> $crate::message::Message {
                match self {
                    $($name::$variant $({ $($field),* })? => {
                        $crate::message!($code $($(, $field)*)?)
                    })*
                }
            }
        }

        impl From<$name> for $crate::message::Message {
            fn from(error: $name) -> Self {
                error.to_argument()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.to_argument(), f)
            }
        }

        impl std::error::Error for $name {}
    };
}

/// What can fill a gap in a template. A message has a method of the same name, which takes
/// precedence and keeps its code.
pub trait Argument {
    /// Its text.
    fn to_argument(&self) -> Message;
}

impl<T: fmt::Display + ?Sized> Argument for T {
    fn to_argument(&self) -> Message {
        Message::Text(self.to_string())
    }
}

impl Message {
    #[doc(hidden)]
    #[inline(never)]
    pub fn new(code: &'static str, args: &[(&'static str, Message)]) -> Message {
        let args = args.iter().map(|(name, value)| (Cow::from(*name), value.clone())).collect();
        let template = TEMPLATES.get(code).map_or(code, String::as_str).into();
        Message::Coded { code: code.into(), template, args }
    }

    #[doc(hidden)]
    pub fn to_argument(&self) -> Message {
        self.clone()
    }

    /// The name of a setting, as an argument of another message.
    pub fn setting(name: &str) -> Message {
        let template = format!("{{@{name}}}").into();
        Message::Coded { code: "setting".into(), template, args: BTreeMap::new() }
    }

    /// Its code, which is `text` for words that are not Tabiya's own.
    pub fn code(&self) -> &str {
        match self {
            Message::Text(_) => "text",
            Message::Coded { code, .. } => code,
        }
    }

    /// Its arguments, by name.
    pub fn args(&self) -> &BTreeMap<Cow<'static, str>, Message> {
        static NONE: BTreeMap<Cow<'static, str>, Message> = BTreeMap::new();
        match self {
            Message::Text(_) => &NONE,
            Message::Coded { args, .. } => args,
        }
    }

    /// The same, said of `place`.
    pub fn at(&self, place: impl fmt::Display) -> Message {
        message!("at", place, cause = self)
    }

    /// The same, said of the value of a setting.
    pub fn in_setting(&self, name: &str) -> Message {
        message!("at", place = Message::setting(name), cause = self)
    }
}

/// The English words, with each setting named as its flag.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut rest, args) = match self {
            Message::Text(text) => return f.write_str(text),
            Message::Coded { template, args, .. } => (&**template, args),
        };
        while let Some((before, after)) = rest.split_once('{') {
            f.write_str(before)?;
            let (name, after_gap) = after.split_once('}').unwrap_or_default();
            rest = after_gap;
            if let Some(setting) = name.strip_prefix('@') {
                write!(f, "--{setting}")?;
            } else if let Some(argument) = args.get(name) {
                argument.fmt(f)?;
            } else {
                f.write_str("{")?;
                rest = after;
            }
        }
        f.write_str(rest)
    }
}

impl std::error::Error for Message {}

/// `json` with each message replaced by its words, which is how scripts are given them.
pub fn in_words(json: &[u8]) -> Cow<'_, [u8]> {
    let has_messages = memchr::memmem::find(json, br#""template":"#).is_some();
    if has_messages && let Ok(mut value) = serde_json::from_slice(json) {
        put_into_words(&mut value);
        return value.to_string().into_bytes().into();
    }
    json.into()
}

/// The JSON of `value` for people and scripts to read: indented, and with its messages in words.
pub fn pretty_json(value: &impl Serialize) -> String {
    // By way of text, as `to_value` would give an `f32` the digits of an `f64`.
    let text = serde_json::to_string(value).expect("an answer's maps have text as keys");
    let mut value = serde_json::from_str(&text).expect("it is JSON");
    put_into_words(&mut value);
    format!("{value:#}")
}

fn put_into_words(json: &mut Value) {
    let is_coded = json.get("template").is_some();
    if is_coded && let Ok(message) = Message::deserialize(&*json) {
        *json = message.to_string().into();
    } else if let Value::Array(items) = json {
        items.iter_mut().for_each(put_into_words);
    } else if let Value::Object(fields) = json {
        fields.values_mut().for_each(put_into_words);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_argument_is_never_read_as_a_template() {
        let message = message!("no-such-opening", name = "{@store} {name}");
        assert_eq!(message.to_string(), "no opening is called `{@store} {name}`");
    }

    #[test]
    fn a_cause_keeps_its_code_until_it_is_put_into_words() {
        let message = message!("no-such-eco", name = "F00").at("a.pgn");
        let mut json = json!({"warnings": [message, "plain"], "tags": {"template": "x"}});
        assert_eq!(json["warnings"][0]["args"]["cause"]["code"], "no-such-eco");
        assert_eq!(Message::deserialize(&json["warnings"][0]).unwrap(), message);
        put_into_words(&mut json);
        assert_eq!(
            json,
            json!({"warnings": ["a.pgn: no opening has the code `F00`", "plain"], "tags": {"template": "x"}})
        );
    }
}
