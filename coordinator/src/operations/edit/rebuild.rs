//! The page's Rebuild: an open book's recipe, with whatever the request changes in it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabiya_shared::message;

use super::{OpenBooks, file, players, records::Origin, summary::Summary};
use crate::{
    context::Context,
    error::{Kind, Result},
    operations::{
        Operation,
        books::EditChoice,
        build::{Build, Built},
        flags::RecipeKeys,
    },
};

/// The fields of a build that a request may not give: the book has its own, or they name files.
const OWN_FIELDS: [&str; 6] = ["games", "keys", "roots", "name", "edits", "named"];
/// The fields that replace what a recipe reads from a file, each with the recipe's keys for that.
const REPLACING: [(&str, &[&str]); 6] = [
    ("model", &["model"]),
    ("network", &["model"]),
    ("keep", &["keep"]),
    ("preferences", &["pin", "ban"]),
    ("focus", &["focus", "player"]),
    ("device_games", &["device-games", "device-player"]),
];

/// Builds a book with its own edits, and puts the result in its place.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildBook {
    book: String,
    /// The fields of a `build` in which it is to differ from the book's recipe.
    #[serde(default)]
    settings: Map<String, Value>,
    /// Flash for the book, the probe and any key table together, in place of its limit.
    total_flash: Option<usize>,
}

/// The book's recipe, but for its keys and its edits, which the open book has, and `left_out`.
fn recipe(origin: &Origin, left_out: &[&str]) -> Result<Option<RecipeKeys>> {
    let left_out = [left_out, &["edits", "ignore-edits"]].concat();

    origin
        .recipe()?
        .map(|(text, folder)| RecipeKeys::of_book(&text, &folder, &left_out))
        .transpose()
}

/// What the page's form shows of a book's recipe: its settings, and the files that it names.
pub fn shown(origin: &Origin) -> Option<(Value, Build)> {
    let build = recipe(origin, &[]).ok()??.settings().ok()?;
    let mut settings = json!(build);
    let is_from_file = |field: &str| REPLACING.iter().any(|(name, _)| *name == field);
    settings.as_object_mut()?.retain(|field, value| {
        !(value.is_null() || OWN_FIELDS.contains(&&**field) || is_from_file(field))
    });
    Some((settings, build))
}

impl BuildBook {
    fn changed(&self, build: Build) -> Result<Build> {
        let mut fields = json!(build);
        let device = build.optimised.device.as_ref().map(|device| &device.name);
        for (field, value) in &self.settings {
            if OWN_FIELDS.contains(&&**field) {
                bail!(Invalid, "editor-own-setting", field);
            }
            fields[field] = value.clone();
        }
        let mut changed: Build = serde_json::from_value(fields)
            .map_err(|cause| error!(Invalid, "editor-settings", cause))?;

        if changed.optimised.device.as_ref().map(|device| &device.name) != device {
            changed.named.remove("device");
        }
        Ok(changed)
    }
}

impl Operation for BuildBook {
    const NAME: &'static str = "books-build";
    type Output = Built;

    fn check(&self) -> Result<()> {
        // Only a value past its limit is wrong whatever the recipe says.
        let fault = self.changed(Build::default())?.check().err();
        fault.filter(|fault| fault.kind == Kind::Limit).map_or(Ok(()), Err)
    }

    fn run(self, context: &Context) -> Result<Built> {
        let (books, id) = (OpenBooks::of(&context.store), &self.book);
        let (origin, summary) =
            books.with(id, |draft| Ok((draft.origin.clone(), Summary::of(draft))))?;
        if summary.foreign_keys {
            bail!(Invalid, "rebuild-foreign-keys");
        }
        let replaced = REPLACING.iter().filter(|(field, _)| self.settings.contains_key(*field));
        let left_out = Vec::from_iter(replaced.flat_map(|(_, keys)| keys.iter().copied()));
        let mut build = Build { side: summary.side, ..Build::default() };
        if let Some(recipe) = recipe(&origin, &left_out)? {
            recipe.require_engine(&context.jobs.hub)?;
            build = recipe.build()?;
        }
        if !build.named.contains_key("roots") {
            build.roots = origin.roots.starts.clone();
        }
        build.keys = origin.keys.clone();
        build.name = origin.symbol.clone();
        build.edits = EditChoice { books: vec![id.clone()], folder: None };
        let mut build = self.changed(build)?;
        if let Some(total) = self.total_flash {
            build.limit = build.limit_within(total)?;
        }
        build.check()?;
        let maia = build.optimised.network.as_mut().map_or(Ok(None), players::fetch_network)?;
        build.named.extend(maia.map(|name| ("model".into(), vec![name])));
        if let Some(device) = &build.optimised.device {
            players::provide(&context.jobs, &device.name)?;
        }

        let built = build.run(context)?;
        books.with(id, |draft| {
            if draft.origin.generation != origin.generation {
                context.progress.note(message!("editor-replaced"));
                return Ok(());
            }
            draft.head.side = Some(built.report.side);
            draft.store_head()?;
            file::install(&books.records, id, origin, &built)
        })?;
        Ok(built)
    }
}
