//! The flags that choose a key table and scheme.

use std::path::{Path, PathBuf};

use tabiya_shared::{
    book::Session,
    keys::{CastlingMove, EnPassant, FirstSquare, Keys, NoScheme, Player, Scheme, Table},
    text,
};

use super::{
    open::{folder_of, read_note},
    render::{KEYS_NOTE, SESSION, TABLE_HEADER},
};
use crate::{
    error::{Error, Result},
    files,
};

/// The device's keys.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct KeyArgs {
    /// The firmware's zobrist_table.h [default: the Polyglot numbers]
    #[arg(long, value_name = "FILE", help_heading = "Keys")]
    pub zobrist: Option<PathBuf>,
    /// Use the key scheme of this book_session.json
    #[arg(long, value_name = "FILE", help_heading = "Keys")]
    pub keys_like: Option<PathBuf>,
    #[command(flatten)]
    scheme: SchemeArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Preset {
    Literal,
    Polyglot,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
struct SchemeArgs {
    /// The scheme that the flags below adjust [default: literal]
    #[arg(long, value_name = "NAME", ignore_case = true, help_heading = "Keys")]
    key_scheme: Option<Preset>,
    /// The colour numbered 0 in the table: white or black
    #[arg(long, value_name = "COLOR", help_heading = "Keys")]
    key_first_color: Option<Player>,
    /// The square numbered 0 in the table: a1 or a8
    #[arg(long, value_name = "SQUARE", help_heading = "Keys")]
    key_first_square: Option<FirstSquare>,
    /// Whose turn adds the table's last value: white or black
    #[arg(long, value_name = "COLOR", help_heading = "Keys")]
    key_turn: Option<Player>,
    /// The indices of the rights K, Q, k and q, such as 777,778,779,780
    #[arg(long, value_name = "K,Q,k,q", value_parser = four_indices, help_heading = "Keys")]
    key_castling: Option<[u16; 4]>,
    /// When a double push counts: never, always, adjacent or legal
    #[arg(long, value_name = "WHEN", help_heading = "Keys")]
    key_en_passant: Option<EnPassant>,
    /// The index of the a-file's en passant value
    #[arg(long, value_name = "N", help_heading = "Keys")]
    key_en_passant_index: Option<u16>,
    /// How the book spells castling: e8h8 or e8g8
    #[arg(long, value_name = "MOVE", help_heading = "Keys")]
    castling_move: Option<CastlingMove>,
}

fn four_indices(text: &str) -> Result<[u16; 4], &'static str> {
    let words = text.split([',', ';', ' ']).filter(|word| !word.is_empty());
    let indices: Option<Vec<u16>> = words.map(|word| word.parse().ok()).collect();
    indices.and_then(|all| all.try_into().ok()).ok_or("give four indices, such as 777,778,779,780")
}

impl SchemeArgs {
    fn adjust(&self, scheme: Scheme) -> Scheme {
        let scheme = match self.key_scheme {
            Some(Preset::Literal) => Scheme::default(),
            Some(Preset::Polyglot) => Scheme::POLYGLOT,
            None => scheme,
        };
        Scheme {
            first_color: self.key_first_color.unwrap_or(scheme.first_color),
            first_square: self.key_first_square.unwrap_or(scheme.first_square),
            turn: self.key_turn.unwrap_or(scheme.turn),
            castling: self.key_castling.unwrap_or(scheme.castling),
            en_passant: self.key_en_passant.unwrap_or(scheme.en_passant),
            en_passant_index: self.key_en_passant_index.unwrap_or(scheme.en_passant_index),
            castling_move: self.castling_move.unwrap_or(scheme.castling_move),
        }
    }
}

impl KeyArgs {
    /// The keys that the flags describe, for a new book.
    pub fn keys(&self) -> Result<Keys> {
        let keys = self.resolve(None)?;
        let here = Path::new(TABLE_HEADER);
        if self.zobrist.is_none()
            && keys.table.is_none()
            && read_table(here).is_ok_and(|table| table.is_some())
        {
            tracing::warn!(
                "{TABLE_HEADER} in this folder is not used; to key the book with it, add --zobrist {TABLE_HEADER}"
            );
        }
        Ok(keys)
    }

    /// The keys of the book at `path`. What the flags leave out is taken from beside it: from
    /// `book_keys.json`, or else from `zobrist_table.h` and a session.
    pub fn keys_of(&self, path: &Path) -> Result<Keys> {
        self.resolve(Some(path))
    }

    /// The keys for a book that is to be written to `output` from one at `input` that has none:
    /// those of the output's folder if it has any, and otherwise the input's.
    pub fn keys_between(&self, input: &Path, output: &Path) -> Result<Keys> {
        let has_keys =
            [KEYS_NOTE, TABLE_HEADER].iter().any(|name| folder_of(output).join(name).exists());
        self.keys_of(if has_keys { output } else { input })
    }

    fn resolve(&self, book: Option<&Path>) -> Result<Keys> {
        self.scheme.adjust(Scheme::default()).check().map_err(Error::invalid)?;
        let near = self.keys_like.as_deref().or(book).map(folder_of);
        let noted = near.map(read_note).transpose()?.flatten().map(|note| note.keys);
        let table = match (&self.zobrist, &noted, near.map(|folder| folder.join(TABLE_HEADER))) {
            (Some(path), ..) => read_table(path)?,
            (None, Some(noted), _) => noted.table.clone(),
            (None, None, Some(path)) if path.exists() => {
                tracing::info!("using the table in {}", path.display());
                read_table(&path)?
            }
            _ => None,
        };
        if let Some(path) = &self.keys_like {
            return self.infer(path, table);
        }

        let plain = Keys { table, ..Keys::default() };
        let noted = noted.filter(|noted| noted.table() == plain.table());
        if self.scheme != SchemeArgs::default() {
            let scheme = self.scheme.adjust(noted.map(|noted| noted.scheme).unwrap_or_default());
            return Ok(Keys { scheme, ..plain });
        }
        let found = noted.or_else(|| deduce(book?, &plain));
        if found.is_none() && plain.table.is_some() {
            tracing::warn!(
                "the key scheme is a guess, and with a wrong one the device finds no entry; add \
                 --keys-like with a {SESSION} that works on it, or confirm with --key-scheme literal"
            );
        }
        Ok(found.unwrap_or(plain))
    }

    fn infer(&self, path: &Path, table: Option<Table>) -> Result<Keys> {
        let place = format!("--keys-like {}", path.display());
        let session =
            Session::read(&files::read(path)?).map_err(|cause| Error::from(cause).at(&place))?;
        let inferred = session.evidence().infer(table, |scheme| self.scheme.adjust(scheme));
        let keys = inferred.map_err(|cause| Error::invalid(cause).at(&place))?;
        tracing::info!("the keys of {} come from {}", path.display(), keys.scheme);
        if !keys.rivals.is_empty() {
            tracing::warn!(
                "{} leaves undetermined: {}",
                path.display(),
                keys.undetermined().join(", ")
            );
        }
        Ok(keys)
    }
}

/// The scheme that most rows of the book have if it is a session, or else of the session beside it.
fn deduce(book: &Path, plain: &Keys) -> Option<Keys> {
    let is_session =
        book.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let path = if is_session { book.to_owned() } else { folder_of(book).join(SESSION) };
    let evidence = Session::read(&files::read(&path).ok()?).ok()?.evidence();
    let keys = match evidence.infer(plain.table.clone(), |scheme| scheme) {
        Ok(keys) => keys,
        Err(NoScheme::Contradicted { closest, right, total }) if right * 2 >= total => {
            Keys { scheme: closest, ..plain.clone() }
        }
        Err(_) => return None,
    };
    if keys.scheme != Scheme::default() {
        tracing::info!("using the key scheme of {}: {}", path.display(), keys.scheme);
    }
    Some(keys)
}

/// The table in a header, or `None` if that is the header that Tabiya writes.
fn read_table(path: &Path) -> Result<Option<Table>> {
    let bytes = files::read(path)?;
    let source = text::decode(&bytes);
    if source.lines().eq(Table::polyglot_header().lines()) {
        return Ok(None);
    }
    Table::parse(&source).map(Some).map_err(|cause| Error::invalid(cause).at(path.display()))
}
