//! The module trees of the four crates, and where each path in them leads.
//!
//! A path is followed through imports and re-exports to the module that defines its item. Methods
//! are not followed, as that would take the compiler's types.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Item, UseTree};

/// A module's path from the name of its crate, or a path as the source writes it.
pub type Segments = Vec<String>;

const CRATES: [(&str, &str); 4] = [
    ("tabiya_shared", "shared"),
    ("tabiya_proto", "proto"),
    ("tabiya_worker", "worker"),
    ("tabiya", "coordinator"),
];

#[derive(Default)]
struct Module {
    file: PathBuf,
    is_test: bool,
    defined: BTreeSet<String>,
    imports: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    paths: BTreeSet<Segments>,
}

/// One module's use of an item.
pub struct Use {
    pub from: Segments,
    /// The module that defines the item, or only the name of a crate that is not ours.
    pub to: Segments,
    pub in_test: bool,
    /// The file and the path, for a failure's message.
    pub source: String,
}

#[derive(Clone)]
struct Target {
    module: Segments,
    /// Whether it is the module itself, and not an item in it.
    is_module: bool,
}

struct Modules<'a> {
    all: BTreeMap<Segments, Module>,
    read: &'a dyn Fn(&Path) -> Option<String>,
}

/// Every use in the files that `read` gives, by their paths from the top of the repository.
pub fn uses(read: &dyn Fn(&Path) -> Option<String>) -> Vec<Use> {
    let mut modules = Modules { all: BTreeMap::new(), read };
    for (name, folder) in CRATES {
        let folder = Path::new(folder).join("src");
        modules.add_file(
            vec![name.into()],
            &[folder.join("lib.rs"), folder.join("main.rs")],
            &folder,
            false,
        );
    }
    let mut uses = Vec::new();
    for (from, module) in &modules.all {
        for path in &module.paths {
            let Some(target) = modules.resolve(from, path, &mut Vec::new()) else { continue };
            uses.push(Use {
                from: from.clone(),
                to: target.module,
                in_test: module.is_test,
                source: format!("{} names {}", module.file.display(), path.join("::")),
            });
        }
    }
    uses
}

impl Modules<'_> {
    fn add_file(&mut self, name: Segments, files: &[PathBuf], folder: &Path, is_test: bool) {
        let found = files.iter().find_map(|file| Some((file, (self.read)(file)?)));
        let (file, source) = found.unwrap_or_else(|| panic!("none of {files:?} exists"));
        let parsed = syn::parse_file(&source).unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
        self.add(name, parsed.items, file, folder, is_test);
    }

    fn add(&mut self, name: Segments, items: Vec<Item>, file: &Path, folder: &Path, is_test: bool) {
        let mut module = Module { file: file.into(), is_test, ..Module::default() };
        for item in items {
            match item {
                Item::Mod(child) => {
                    let is_test = is_test || child.attrs.iter().any(is_cfg_test);
                    let folder = folder.join(child.ident.to_string());
                    let name = [&name[..], &[child.ident.to_string()]].concat();
                    let files = [folder.with_extension("rs"), folder.join("mod.rs")];
                    match child.content {
                        Some((_, items)) => self.add(name, items, file, &folder, is_test),
                        None => self.add_file(name, &files, &folder, is_test),
                    }
                }
                Item::Use(import) => {
                    module.import(&import.tree, Vec::new());
                }
                item => {
                    module.defined.extend(name_of(&item));
                    collect_paths(item.to_token_stream(), &[], &mut module.paths);
                }
            }
        }
        self.all.insert(name, module);
    }

    /// Where `path` leads when `from` writes it. `asked` breaks circles of glob imports.
    fn resolve(&self, from: &[String], path: &[String], asked: &mut Asked) -> Option<Target> {
        let module = |module: &[String]| Target { module: module.to_vec(), is_module: true };
        let mut target = match path[0].as_str() {
            "crate" => module(&from[..1]),
            "self" => module(from),
            "super" => module(&from[..from.len() - 1]),
            name => self.find(from, name, asked).unwrap_or_else(|| module(&path[..1])),
        };
        for name in &path[1..] {
            if !target.is_module || !self.all.contains_key(&target.module) {
                break;
            }
            let next = match name.as_str() {
                "super" => module(&target.module[..target.module.len() - 1]),
                // Macros define items that the source does not show.
                _ => (self.find(&target.module, name, asked))
                    .unwrap_or(Target { is_module: false, ..target.clone() }),
            };
            target = next;
        }
        // A lone word that is no item is a variable, though a module or crate may share its name.
        (path.len() > 1 || !target.is_module).then_some(target)
    }

    /// What `name` means inside the module `at`.
    fn find(&self, at: &[String], name: &str, asked: &mut Asked) -> Option<Target> {
        let (module, child) = (self.all.get(at)?, [at, &[name.into()]].concat());
        if asked.contains(&child) {
            return None;
        }
        asked.push(child.clone());
        let found = if self.all.contains_key(&child) {
            Some(Target { module: child, is_module: true })
        } else if module.defined.contains(name) {
            Some(Target { module: at.to_vec(), is_module: false })
        } else if let Some(path) = module.imports.get(name) {
            self.resolve(at, path, asked)
        } else {
            module.globs.iter().find_map(|glob| {
                let source = self.resolve(at, glob, asked).filter(|source| source.is_module)?;
                self.find(&source.module, name, asked)
            })
        };
        asked.pop();
        found
    }
}

type Asked = Vec<Segments>;

impl Module {
    fn import(&mut self, tree: &UseTree, mut path: Segments) {
        let (ident, rename) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path);
            }
            UseTree::Group(group) => {
                let each = |tree| self.import(tree, path.clone());
                return group.items.iter().for_each(each);
            }
            UseTree::Glob(_) => {
                self.paths.insert([&path[..], &["*".into()]].concat());
                return self.globs.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        self.imports.insert(rename.unwrap_or_else(|| path[path.len() - 1].clone()), path.clone());
        self.paths.insert(path);
    }
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    attribute.meta.to_token_stream().to_string().replace(' ', "") == "cfg(test)"
}

fn name_of(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(ident.to_string())
}

/// Tokens are searched, and not syntax, so that paths in macros and attributes are found too.
fn collect_paths(tokens: TokenStream, prefix: &[String], paths: &mut BTreeSet<Segments>) {
    let (mut path, mut colons) = (Segments::new(), 0);
    for token in tokens {
        if matches!(&token, TokenTree::Punct(sign) if sign.as_char() == ':') {
            colons += 1;
            continue;
        }
        if std::mem::take(&mut colons) != 2 || path.is_empty() {
            paths.extend((path.len() > prefix.len()).then_some(path));
            path = prefix.to_vec();
        }
        match token {
            TokenTree::Ident(word) => path.push(word.to_string()),
            // After `::`, braces are those of a `use` inside a function.
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                collect_paths(group.stream(), &path, paths);
            }
            TokenTree::Group(group) => collect_paths(group.stream(), &[], paths),
            // serde takes paths as strings.
            TokenTree::Literal(text) if text.to_string().starts_with("\"crate::") => {
                paths.insert(
                    text.to_string().trim_matches('"').split("::").map(Into::into).collect(),
                );
            }
            _ => {}
        }
    }
    paths.extend((path.len() > prefix.len()).then_some(path));
}
