//! Builds an open book again with its own edits, and puts the result in its place.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    OpenBooks, file,
    records::{Origin, Records, hash},
    reported::REPORT,
    summary::Summary,
};
use crate::{
    context::Context,
    error::{Error, Result},
    operations::{
        Operation, books,
        build::{Built, TailoredBuild},
    },
};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildBook {
    book: String,
    /// The fields of a `build`. The book gives its keys, roots, name and its edits, and the games
    /// are the store's.
    #[serde(default)]
    settings: Map<String, Value>,
}

impl BuildBook {
    fn request(&self) -> Result<TailoredBuild> {
        let given = ["games", "keys", "roots", "name", "edits"];
        if let Some(field) = given.iter().find(|&&field| self.settings.contains_key(field)) {
            return Err(Error::invalid(format!(
                "`{field}` comes from the book or the store; leave it out"
            )));
        }
        let mut settings = self.settings.clone();
        settings.insert("edits".into(), json!({"books": [self.book]}));
        serde_json::from_value(settings.into()).map_err(Error::invalid)
    }
}

impl Operation for BuildBook {
    const NAME: &'static str = "books-build";
    type Output = Built;

    fn check(&self) -> Result<()> {
        self.request()?.check()
    }

    fn run(self, context: &Context) -> Result<Built> {
        let (books, id) = (OpenBooks::of(&context.store)?, &self.book);
        let (origin, side) =
            books.with(id, |draft| Ok((draft.origin.clone(), Summary::of(draft).side)))?;
        let mut request = self.request()?;
        request.build.keys = origin.keys.clone();
        request.tailoring.name = origin.symbol.clone();
        request.build.roots = origin.roots.starts.clone();
        if !self.settings.contains_key("side") {
            request.build.side = side;
        }
        let built = request.run(context)?;
        books.with(id, |draft| {
            if draft.origin.generation != origin.generation {
                context.progress.note(
                    "the book was replaced during this run, and is left as it is; the run has its own files",
                );
                return Ok(());
            }
            draft.head.side = Some(built.report.side);
            draft.store_head()?;
            install(&books.records, id, origin, &built)
        })?;
        books.note_trial(id, |trials| trials.settings = Some(self.settings.clone().into()))?;
        Ok(built)
    }
}

/// Puts a built book where `origin` is: in its folder, or else in the store.
fn install(records: &Records, id: &str, origin: Origin, built: &Built) -> Result<()> {
    let own = || -> Result<Vec<u8>> {
        Ok(origin.with_symbols(built.book.write(origin.format, &origin.keys)?.bytes, origin.format))
    };
    let Some(path) = &origin.path else {
        let (content, roots) = (own()?, built.book.roots.clone());
        let report = built.files.get(REPORT).and_then(|json| serde_json::from_slice(json).ok());
        return file::adopt(
            records,
            id,
            Origin { hash: hash(&content), roots, report, ..origin },
            &content,
        );
    };
    let mut files = built.files.clone();
    if files.get(&origin.name).is_none() {
        files.insert(&origin.name, own()?);
    }
    books::write_files(crate::files::folder_of(path), &files)
}
