//! The types that the four crates define, and which of them a path names.

use std::{collections::BTreeMap, fs, path::Path};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Item, ItemMacro, UseTree};

/// A path from the name of a crate, or as the source writes it.
pub type Segments = Vec<String>;

const CRATES: [(&str, &str); 4] = [
    ("tabiya_shared", "shared/src/lib.rs"),
    ("tabiya_proto", "proto/src/lib.rs"),
    ("tabiya_worker", "worker/src/lib.rs"),
    ("tabiya", "coordinator/src/main.rs"),
];

#[derive(Default)]
struct Imports {
    named: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
}

#[derive(Default)]
pub struct Source {
    /// Structs, enums and aliases.
    pub types: BTreeMap<Segments, Item>,
    modules: BTreeMap<Segments, Imports>,
}

impl Source {
    pub fn of_crates(root: &Path) -> Source {
        let mut source = Source::default();
        for (name, file) in CRATES {
            let file = root.join(file);
            source.add(vec![name.into()], items_in(&file), file.parent().unwrap());
        }
        source
    }

    pub fn of_text(name: &str, code: &str) -> Source {
        let mut source = Source::default();
        source.add(vec![name.into()], syn::parse_file(code).unwrap().items, Path::new(""));
        source
    }

    fn add(&mut self, module: Segments, items: Vec<Item>, folder: &Path) {
        let mut imports = Imports::default();
        for item in items {
            let item = match item {
                Item::Macro(call) => expand(&call).unwrap_or(Item::Macro(call)),
                item => item,
            };
            let name = match item {
                Item::Struct(ref item) => item.ident.to_string(),
                Item::Enum(ref item) => item.ident.to_string(),
                Item::Type(ref item) => item.ident.to_string(),
                Item::Use(import) => {
                    imports.add(&import.tree, Vec::new());
                    continue;
                }
                Item::Mod(child) if child.ident != "tests" => {
                    let name = child.ident.to_string();
                    let folder = folder.join(&name);
                    let file = Some(folder.with_extension("rs")).filter(|file| file.exists());
                    let items = match child.content {
                        Some((_, items)) => items,
                        None => items_in(&file.unwrap_or(folder.join("mod.rs"))),
                    };
                    self.add(child_of(&module, &name), items, &folder);
                    continue;
                }
                _ => continue,
            };
            self.types.insert(child_of(&module, &name), item);
        }
        self.modules.insert(module, imports);
    }

    /// The one type that `module::Name` can mean, however deep in that module it lies.
    pub fn search(&self, wanted: &str) -> Segments {
        let (module, name) = wanted.split_once("::").expect("a module and a name");
        let fits = |path: &&Segments| {
            path[path.len() - 1] == name && path.iter().any(|step| step == module)
        };
        let found: Vec<_> = self.types.keys().filter(fits).collect();
        assert!(found.len() == 1, "{wanted} must name one type, and names {found:?}");
        found[0].clone()
    }

    /// The type or module of ours that `path` names in the module `at`.
    pub fn resolve(&self, at: &[String], path: &[String]) -> Option<Segments> {
        self.follow(at, path, &mut Vec::new())
    }

    /// `asked` breaks circles of imports.
    fn follow(
        &self,
        at: &[String],
        path: &[String],
        asked: &mut Vec<Segments>,
    ) -> Option<Segments> {
        path.iter().enumerate().try_fold(at.to_vec(), |at, (place, name)| match name.as_str() {
            "crate" => Some(at[..1].to_vec()),
            "self" => Some(at),
            "super" => Some(at[..at.len() - 1].to_vec()),
            _ if place == 0 && self.modules.contains_key(&path[..1]) => Some(path[..1].to_vec()),
            _ => self.find(&at, name, asked),
        })
    }

    fn find(&self, at: &[String], name: &str, asked: &mut Vec<Segments>) -> Option<Segments> {
        let (imports, child) = (self.modules.get(at)?, child_of(at, name));
        if self.types.contains_key(&child) || self.modules.contains_key(&child) {
            return Some(child);
        }
        if asked.contains(&child) {
            return None;
        }
        asked.push(child);
        let found = match imports.named.get(name) {
            Some(path) => self.follow(at, path, asked),
            None => (imports.globs.iter())
                .find_map(|glob| self.find(&self.follow(at, glob, asked)?, name, asked)),
        };
        asked.pop();
        found
    }
}

impl Imports {
    fn add(&mut self, tree: &UseTree, mut path: Segments) {
        let (ident, rename) = match tree {
            UseTree::Path(step) => {
                return self.add(&step.tree, child_of(&path, &step.ident.to_string()));
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add(tree, path.clone()));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        self.named.insert(rename.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }
}

fn child_of(module: &[String], name: &str) -> Segments {
    [module, &[name.into()]].concat()
}

fn items_in(file: &Path) -> Vec<Item> {
    let code = fs::read_to_string(file).unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
    syn::parse_file(&code).unwrap_or_else(|cause| panic!("{file:?}: {cause}")).items
}

/// The enum that `choice!` or `formats!` declares, as far as serde sees it.
fn expand(call: &ItemMacro) -> Option<Item> {
    let tokens: Vec<_> = call.mac.tokens.clone().into_iter().collect();
    let item = match call.mac.path.segments.last()?.ident.to_string().as_str() {
        "choice" => {
            let (name, body) = tokens.windows(2).find_map(|pair| match &pair[1] {
                TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => {
                    Some((&pair[0], body.stream()))
                }
                _ => None,
            })?;
            let (variants, words) = rows(body);
            quote! {
                #[derive(Serialize, Deserialize)]
                enum #name { #(#[serde(rename = #words)] #variants,)* }
            }
        }
        "formats" => {
            let (variants, _) = rows(call.mac.tokens.clone());
            quote! {
                #[derive(Serialize, Deserialize)]
                #[serde(rename_all = "lowercase")]
                enum Format { #(#variants,)* }
            }
        }
        _ => return None,
    };
    Some(syn::parse2(item).expect("it is an enum"))
}

/// The tokens before each `=`, and those after.
fn rows(tokens: TokenStream) -> (Vec<TokenTree>, Vec<TokenTree>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let rows = tokens.windows(3).filter(|row| row[1].to_string() == "=");
    rows.map(|row| (row[0].clone(), row[2].clone())).unzip()
}
