//! Rust types as TypeScript.
//!
//! A type that is part of any answer is declared as serde writes it, which serde also reads. One
//! that is only in requests is declared as serde reads it, so a field with a default is optional.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Fields, GenericArgument, Item, ItemEnum, PathArguments, Type};

use crate::{
    attributes::{self, OF_FIELD, OF_TYPE, OF_VARIANT, Serde},
    source::{Segments, Source},
};

type Result<T = String> = std::result::Result<T, String>;

const NUMBERS: &[&str] = &[
    "u8",
    "u16",
    "u32",
    "u64",
    "usize",
    "i8",
    "i16",
    "i32",
    "i64",
    "isize",
    "f32",
    "f64",
    "NonZeroU32",
    "NonZeroU64",
    "NonZeroUsize",
];
const STRINGS: &[&str] = &["String", "str", "char", "PathBuf", "DateTime"];
/// TypeScript's own, which the declarations use.
const RESERVED: &[&str] = &["Partial", "Record"];
/// Longer arrays are not declared as tuples.
const MAX_TUPLE: usize = 4;
/// Stands on both sides of a type's path, until all the names are known.
const MARK: char = '§';

struct Writer<'a> {
    source: &'a Source,
    by_hand: &'a [(&'a str, &'a str)],
    in_answer: bool,
    /// The module of the type that is being declared.
    module: Segments,
    waiting: Vec<Segments>,
}

/// Declares `answers` and `requests`, and every type inside them.
pub fn write(
    source: &Source,
    answers: &[&str],
    requests: &[&str],
    by_hand: &[(&str, &str)],
) -> String {
    let mut declared = BTreeMap::new();
    for (roots, in_answer) in [(answers, true), (requests, false)] {
        let waiting = roots.iter().map(|root| source.search(root)).collect();
        let mut writer = Writer { source, by_hand, in_answer, module: Vec::new(), waiting };
        while let Some(path) = writer.waiting.pop() {
            declared.entry(path).or_insert_with_key(|path| {
                writer.item(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.join("::")))
            });
        }
    }
    let names = names(declared.keys().collect());
    let named = |text: &str| -> String {
        let parts = text.split(MARK).enumerate();
        parts.map(|(place, part)| if place % 2 == 1 { &names[part] } else { part }).collect()
    };
    let all = declared.iter().map(|(path, text)| {
        let space = if text.starts_with('\n') { "" } else { " " };
        format!("\nexport type {} ={space}{};\n", names[&path.join("::")], named(text))
    });
    all.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Each type's name, by its path. Names that collide get their outermost modules as a prefix.
fn names(paths: Vec<&Segments>) -> BTreeMap<String, String> {
    let name = |path: &Segments, depth: usize| -> String {
        let modules = path[1..path.len() - 1].iter().filter(|module| *module != "operations");
        modules.take(depth).chain(path.last()).map(|step| attributes::pascal_case(step)).collect()
    };
    let unique = |path: &Segments| {
        let found = (0..path.len()).find_map(|depth| {
            let own = name(path, depth);
            let is_taken = |other: &&Segments| {
                *other != path && (own == name(other, depth) || own == name(other, 0))
            };
            (!RESERVED.contains(&&*own) && !paths.iter().any(is_taken)).then_some(own)
        });
        found.unwrap_or_else(|| panic!("{} has no name of its own", path.join("::")))
    };
    paths.iter().map(|path| (path.join("::"), unique(path))).collect()
}

impl Writer<'_> {
    fn by_hand(&self, name: &str) -> Result {
        let found = self.by_hand.iter().find(|row| row.0 == name).map(|row| row.1.into());
        found.ok_or_else(|| format!("`{name}` is not derived, so it needs a line in BY_HAND"))
    }

    fn item(&mut self, path: &Segments) -> Result {
        let (name, module) = path.split_last().expect("a path is not empty");
        self.module = module.to_vec();
        let item = self.source.types.get(path).ok_or("it is no type")?;
        let attributes = match item {
            Item::Struct(item) => &item.attrs,
            Item::Enum(item) => &item.attrs,
            Item::Type(alias) => return self.of(&alias.ty),
            _ => unreachable!("only types are kept"),
        };
        let derive = if self.in_answer { "Serialize" } else { "Deserialize" };
        if !attributes::derives(attributes, derive) {
            return self.by_hand(name);
        }
        let serde = Serde::of(attributes, OF_TYPE)?;
        let stand_in = if self.in_answer {
            serde.get("into")
        } else {
            serde.get("from").or(serde.get("try_from"))
        };
        match (stand_in, item) {
            (Some(other), _) => self.of(&syn::parse_str(other).map_err(|cause| cause.to_string())?),
            (_, Item::Struct(item)) => self.fields(&item.fields, &serde, "\n"),
            (_, Item::Enum(item)) => self.variants(item, &serde),
            _ => unreachable!("only types are kept"),
        }
    }

    fn variants(&mut self, item: &ItemEnum, serde: &Serde) -> Result {
        let mut union = String::new();
        for variant in &item.variants {
            let own = Serde::of(&variant.attrs, OF_VARIANT)?;
            if own.has("skip") {
                continue;
            }
            let name = serde.name_of(&variant.ident, &own)?;
            let content = self.fields(&variant.fields, &own, " ")?;
            union += "\n  | ";
            union += &match variant.fields {
                _ if serde.has("untagged") => content,
                Fields::Unit => format!("'{name}'"),
                _ => format!("{{ {}: {content} }}", key(&name)),
            };
        }
        Ok(union)
    }

    /// The content of a struct or a variant, with `gap` between its fields.
    fn fields(&mut self, fields: &Fields, serde: &Serde, gap: &str) -> Result {
        let (mut parts, mut members, mut items) = (Vec::new(), String::new(), Vec::new());
        for field in fields {
            let own = Serde::of(&field.attrs, OF_FIELD)?;
            if own.has("skip") {
                continue;
            }
            let content = match own.get("with") {
                Some(module) => self.by_hand(module)?,
                None => self.of(&field.ty)?,
            };
            let some = content.strip_suffix(" | null");
            let Some(ident) = field.ident.as_ref().filter(|_| !serde.has("transparent")) else {
                items.push(content);
                continue;
            };
            if own.has("flatten") {
                parts.push(some.map_or(content.clone(), |some| format!("Partial<{some}>")));
                continue;
            }
            let (sign, content) = match own.get("skip_serializing_if") {
                Some("Option::is_none") if self.in_answer => ("?", some.unwrap_or(&content)),
                Some(_) if self.in_answer => ("?", &*content),
                _ if self.in_answer => ("", &*content),
                _ if serde.has("default") || own.has("default") || some.is_some() => {
                    ("?", &*content)
                }
                _ => ("", &*content),
            };
            let (name, indent) = (serde.name_of(ident, &own)?, if gap == "\n" { "  " } else { "" });
            members += &format!("{gap}{indent}{}{sign}: {content};", key(&name));
        }
        parts.extend((!members.is_empty()).then(|| format!("{{{members}{gap}}}")));
        Ok(match (fields, &items[..]) {
            (Fields::Unit, _) => "null".into(),
            (_, [only]) => only.clone(),
            (Fields::Unnamed(_), _) => format!("[{}]", items.join(", ")),
            _ if parts.is_empty() => "Record<string, never>".into(),
            _ => parts.join(" & "),
        })
    }

    fn of(&mut self, rust: &Type) -> Result {
        match rust {
            Type::Reference(to) => self.of(&to.elem),
            Type::Slice(slice) => Ok(list(&self.of(&slice.elem)?)),
            Type::Array(array) => {
                let item = self.of(&array.elem)?;
                Ok(match array.len.to_token_stream().to_string().parse() {
                    Ok(length @ ..=MAX_TUPLE) => format!("[{}]", vec![item; length].join(", ")),
                    _ => list(&item),
                })
            }
            Type::Tuple(tuple) if !tuple.elems.is_empty() => {
                let items: Result<Vec<_>> = tuple.elems.iter().map(|item| self.of(item)).collect();
                Ok(format!("[{}]", items?.join(", ")))
            }
            Type::Path(named) if named.qself.is_none() => self.named(&named.path),
            _ => Err(format!("`{}` is not understood", rust.to_token_stream())),
        }
    }

    fn named(&mut self, path: &syn::Path) -> Result {
        let steps: Segments = path.segments.iter().map(|step| step.ident.to_string()).collect();
        if let Some(ours) = self.source.resolve(&self.module, &steps) {
            let reference = format!("{MARK}{}{MARK}", ours.join("::"));
            self.waiting.push(ours);
            return Ok(reference);
        }
        let name = steps[steps.len() - 1].as_str();
        if STRINGS.contains(&name) {
            return Ok("string".into());
        }
        let mut inner = Vec::new();
        if let Some(PathArguments::AngleBracketed(list)) =
            path.segments.last().map(|s| &s.arguments)
        {
            for argument in &list.args {
                if let GenericArgument::Type(rust) = argument {
                    inner.push(self.of(rust)?);
                }
            }
        }
        Ok(match (name, &inner[..]) {
            _ if NUMBERS.contains(&name) => "number".into(),
            ("bool", []) => "boolean".into(),
            ("Value", []) => "unknown".into(),
            ("Box" | "Arc" | "Cow", [content]) => content.clone(),
            ("Option", [some]) => format!("{some} | null"),
            ("Vec" | "VecDeque" | "BTreeSet", [item]) => list(item),
            ("BTreeMap" | "HashMap" | "FxHashMap" | "Map", [key, value]) if key == "string" => {
                format!("Record<string, {value}>")
            }
            ("BTreeMap" | "HashMap" | "FxHashMap", [key, value]) => {
                format!("Partial<Record<{key}, {value}>>")
            }
            _ => self.by_hand(name)?,
        })
    }
}

fn list(item: &str) -> String {
    if item.contains(" | ") { format!("({item})[]") } else { format!("{item}[]") }
}

fn key(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_plain { name.into() } else { format!("'{name}'") }
}
