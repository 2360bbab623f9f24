//! What `#[serde(…)]` and `#[derive(…)]` say of a type, a variant or a field.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::{Attribute, LitStr, Token};

pub const OF_TYPE: &[&str] =
    &["default", "from", "into", "rename_all", "transparent", "try_from", "untagged"];
pub const OF_VARIANT: &[&str] = &["rename", "skip"];
pub const OF_FIELD: &[&str] =
    &["default", "flatten", "rename", "skip", "skip_serializing_if", "with"];
/// These change nothing that the page reads or needs to send.
const HARMLESS: &[&str] =
    &["alias", "borrow", "deny_unknown_fields", "deserialize_with", "expecting"];

/// serde's attributes, with their values.
pub struct Serde(BTreeMap<String, String>);

impl Serde {
    /// Refuses any that is not among `known`.
    pub fn of(attributes: &[Attribute], known: &[&str]) -> Result<Serde, String> {
        let mut found = BTreeMap::new();
        for attribute in attributes.iter().filter(|one| one.path().is_ident("serde")) {
            let parsed = attribute.parse_nested_meta(|meta| {
                let name = meta.path.to_token_stream().to_string();
                if !known.contains(&&*name) && !HARMLESS.contains(&&*name) {
                    return Err(meta.error(format!("serde's `{name}` is not understood")));
                }
                let has_value = meta.input.peek(Token![=]);
                let value: Option<LitStr> = has_value.then(|| meta.value()?.parse()).transpose()?;
                found.insert(name, value.map(|text| text.value()).unwrap_or_default());
                Ok(())
            });
            parsed.map_err(|cause| cause.to_string())?;
        }
        Ok(Serde(found))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// What JSON calls a field or variant of this type, whose own attributes are `own`.
    pub fn name_of(&self, ident: &syn::Ident, own: &Serde) -> Result<String, String> {
        let name = ident.to_string().replace("r#", "");
        let parted = |sign: &str| {
            let letter = |(place, c): (usize, char)| {
                format!("{}{c}", if place > 0 && c.is_uppercase() { sign } else { "" })
            };
            name.char_indices().map(letter).collect::<String>().replace('_', sign).to_lowercase()
        };
        Ok(match (own.get("rename"), self.get("rename_all")) {
            (Some(name), _) => name.into(),
            (_, None) => name,
            (_, Some("lowercase")) => name.to_lowercase(),
            (_, Some("snake_case")) => parted("_"),
            (_, Some("kebab-case")) => parted("-"),
            (_, Some("camelCase")) => name[..1].to_lowercase() + &pascal_case(&name)[1..],
            (_, Some(other)) => return Err(format!("the case `{other}` is not understood")),
        })
    }
}

pub fn pascal_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

pub fn derives(attributes: &[Attribute], name: &str) -> bool {
    let lists = attributes.iter().filter(|one| one.path().is_ident("derive"));
    lists.map(|list| list.to_token_stream().to_string()).any(|list| list.contains(name))
}
