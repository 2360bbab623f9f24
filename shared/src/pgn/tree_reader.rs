//! Reads PGN into trees.

use shakmaty::{Chess, Position};

use super::{MAX_NESTING, NodeId, Selection, Tree, extent::Extent, tags};
use crate::{
    line::MAX_PLIES,
    message,
    message::Message,
    notation::{
        MoveError, glyph,
        lexer::{Lexer, Token},
        parse_move,
    },
    position::{parse_fen, ply},
    text::{at_line, decode, excerpt},
};

/// The most moves, tags and games in a file, each of which takes a hundred bytes or more as a tree.
const MAX_ITEMS: usize = 2_000_000;

/// What a fault costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Game,
    Variation,
    /// The main line from a bad move on, if that lies past those that an ingest checks.
    Rest,
    /// One line of EPD.
    Line,
}

/// A part of a file that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its game's place in the file, from 1.
    pub game: usize,
    pub part: Part,
    /// The line of the fault, from 1.
    pub line: u64,
    pub cause: Message,
}

impl Skipped {
    /// The line and the cause alone, for a reader that fails.
    pub fn fault(self) -> Message {
        at_line(self.line, self.cause)
    }

    pub fn message(&self) -> Message {
        let Skipped { game, part, line, cause } = self;
        let skipped = match part {
            Part::Game => message!("pgn-game-skipped", cause, game),
            Part::Variation => message!("pgn-variation-skipped", cause, game),
            Part::Rest => message!("pgn-rest-skipped", cause, game),
            Part::Line => message!("epd-line-skipped", cause),
        };
        at_line(*line, skipped)
    }
}

/// The games of a file. A game needs neither tags nor a result, and a line that begins again at
/// `1.` begins a new one. A line of play ends at a null move.
#[derive(Clone, Debug, Default)]
pub struct Collection {
    /// The games that could be read.
    pub trees: Vec<Tree>,
    /// What could not, in the file's order.
    pub skipped: Vec<Skipped>,
}

impl Collection {
    /// Reads all that can be read. Fails only if the file is too large, or every game has a fault.
    pub fn read(file: &[u8]) -> Result<Collection, Message> {
        let text = decode(file);
        let mut lexer = Lexer::new(text.as_bytes(), 0);
        lexer.skip_prose();
        Collection::read_from(lexer, 1).map_err(Skipped::fault)
    }

    /// The same for a lexer that stands at the start of a game, in text that begins on `line`.
    pub(super) fn read_from(mut lexer: Lexer<'_>, line: u64) -> Result<Collection, Skipped> {
        let mut line_at = line_counter(lexer.text, line);
        let (mut read, mut games, mut items) = (Collection::default(), 0, 0);
        while lexer.at < lexer.text.len() {
            let mut game = Game::read(&mut lexer, &mut items).map_err(|cause| Skipped {
                game: games + 1,
                part: Part::Game,
                line: line_at(lexer.start),
                cause,
            })?;
            lexer.skip_prose();
            if game.tree.tags.is_empty() && !game.has_moves && game.faults.is_empty() {
                continue;
            }
            (games, items) = (games + 1, items + 1);
            let fatal = game.faults.pop_if(|(part, ..)| *part == Part::Game);
            read.trees.extend(fatal.is_none().then_some(game.tree));
            for (part, offset, cause) in fatal.map_or(game.faults, |fault| vec![fault]) {
                read.skipped.push(Skipped { game: games, part, line: line_at(offset), cause });
            }
        }
        read.skipped.first().filter(|_| read.trees.is_empty()).cloned().map_or(Ok(read), Err)
    }
}

impl Tree {
    /// Reads every game of a file as [`Collection::read`] does, but fails if any has a fault.
    pub fn read(file: &[u8]) -> Result<Vec<Tree>, Message> {
        let Collection { trees, skipped } = Collection::read(file)?;
        skipped.into_iter().next().map_or(Ok(trees), |first| Err(first.fault()))
    }
}

/// The main line or a variation, as far as it has been read.
#[derive(Default)]
struct Branch {
    /// After its last move. A null move or a fault leaves it nowhere.
    here: Option<(NodeId, Chess)>,
    /// Before its last move, where a variation starts.
    before: Option<(NodeId, Chess)>,
    /// The size of the tree when it began.
    first_node: usize,
}

struct Game {
    tree: Tree,
    branch: Branch,
    outer: Vec<Branch>,
    has_moves: bool,
    /// What each costs, and where in the text it is.
    faults: Vec<(Part, usize, Message)>,
}

impl Game {
    /// Reads to the end of the next game, whatever its faults.
    fn read(lexer: &mut Lexer<'_>, items: &mut usize) -> Result<Game, Message> {
        let mut game = Game {
            tree: Tree::new(Chess::default()),
            branch: Branch { here: Some((Tree::ROOT, Chess::default())), ..Branch::default() },
            outer: Vec::new(),
            has_moves: false,
            faults: Vec::new(),
        };
        let (mut extent, mut last, mut gap) = (Extent::loose(), lexer.at, lexer.at);
        while let Some(token) = extent.next(lexer) {
            game.annotate(&lexer.text[gap..lexer.start]);
            *items += usize::from(matches!(token, Token::Word(_)) || lexer.tag_of(token).is_some());
            if *items > MAX_ITEMS {
                return Err(message!("pgn-too-many-items", limit = MAX_ITEMS));
            }
            (last, gap) = (lexer.start, lexer.at);
            game.has_moves = extent.has_moves;
            let part = game.at_stake(token);
            if let Err(cause) = game.add(token, lexer) {
                game.fail(part, last, cause);
            }
        }
        game.annotate(&lexer.text[gap..lexer.at]);
        if !game.outer.is_empty() {
            game.fail(Part::Game, last, message!("pgn-unclosed-variation"));
        }
        Ok(game)
    }

    fn add(&mut self, token: Token<'_>, lexer: &Lexer<'_>) -> Result<(), Message> {
        match token {
            Token::BrokenTag if self.has_moves => return Err(message!("pgn-stray-bracket")),
            Token::Tag { .. } | Token::BrokenTag => {
                let named = lexer.tag_of(token).filter(|(name, _)| !name.is_empty());
                named.map_or(Ok(()), |(name, value)| self.tag(name, value))?
            }
            Token::Word(word) => self.play(word)?,
            Token::Comment(text) => self.comment(&String::from_utf8_lossy(text)),
            Token::Open if self.outer.len() == MAX_NESTING => {
                return Err(message!("pgn-too-deep", limit = MAX_NESTING));
            }
            Token::Open => {
                // A variation that comes before any move is another first move.
                let here = self.branch.before.clone().or_else(|| self.branch.here.clone());
                let inner = Branch { here, before: None, first_node: self.tree.nodes.len() };
                self.outer.push(std::mem::replace(&mut self.branch, inner));
            }
            Token::Close => {
                self.branch = self.outer.pop().ok_or_else(|| message!("pgn-stray-parenthesis"))?
            }
            Token::Result(outcome) if self.outer.is_empty() => self.tree.marker = outcome.known(),
            Token::Result(_) => {}
            Token::Unclosed => return Err(message!("pgn-unclosed-comment")),
        }
        Ok(())
    }

    fn comment(&mut self, text: &str) {
        let Some((node, _)) = self.branch.here else { return };
        let comment = &mut self.tree[node].comment;
        for word in text.split_whitespace() {
            comment.extend([if comment.is_empty() { "" } else { " " }, word]);
        }
    }

    /// Gives the last move the signs and the `;` comments in its own text, or in that after it.
    fn annotate(&mut self, text: &[u8]) {
        let (Some((node, _)), Some(_)) = (&self.branch.here, &self.branch.before) else { return };
        let (node, text) = (*node, String::from_utf8_lossy(text));
        for line in text.split(['\n', '\r']).filter(|line| !line.starts_with('%')) {
            let (signs, remark) = line.split_once(';').unwrap_or((line, ""));
            self.tree[node].nags.extend(signs.split_whitespace().flat_map(glyph::all_in));
            self.comment(remark);
        }
    }

    fn tag(&mut self, name: &[u8], value: &[u8]) -> Result<(), Message> {
        let text = tags::text(value).into_owned();
        self.tree.tags.push((String::from_utf8_lossy(name).into(), text.clone()));
        if name.eq_ignore_ascii_case(b"FEN") && tags::is_known(text.trim().as_bytes()) {
            let start = parse_fen(&text)?;
            let tags = std::mem::take(&mut self.tree.tags);
            self.tree = Tree::new(start.clone());
            self.tree.tags = tags;
            self.branch = Branch { here: Some((Tree::ROOT, start)), ..Branch::default() };
            self.outer.clear();
        } else if name.eq_ignore_ascii_case(b"Variant") && !tags::is_standard(value.trim_ascii()) {
            return Err(message!("pgn-variant", variant = excerpt(value)));
        }
        Ok(())
    }

    fn play(&mut self, word: &[u8]) -> Result<(), Message> {
        self.branch.before = self.branch.here.take();
        let Some((node, mut position)) = self.branch.before.clone() else { return Ok(()) };
        let m = match parse_move(&position, word) {
            Err(MoveError::Null) => return Ok(()),
            m => m.map_err(|cause| cause.of(&String::from_utf8_lossy(word)))?,
        };
        if ply(&position).saturating_sub(ply(self.tree.start())) >= MAX_PLIES as u32 {
            return Err(message!("pgn-line-too-long", limit = MAX_PLIES));
        }
        position.play_unchecked(m);
        self.branch.here = Some((self.tree.add(node, m), position));
        self.annotate(word);
        Ok(())
    }

    /// What a fault in `token` would cost.
    fn at_stake(&self, token: Token<'_>) -> Part {
        let played = |now: &Chess| ply(now).saturating_sub(ply(self.tree.start())) as usize;
        let unchecked = Selection::default().plies..MAX_PLIES;
        match (token, &self.branch.here) {
            (Token::Word(_), _) if !self.outer.is_empty() => Part::Variation,
            (Token::Word(_), Some((_, now))) if unchecked.contains(&played(now)) => Part::Rest,
            _ => Part::Game,
        }
    }

    fn fail(&mut self, part: Part, offset: usize, cause: Message) {
        if part == Part::Variation {
            self.tree.truncate(self.branch.first_node);
        }
        if self.faults.last().is_none_or(|(last, ..)| *last != Part::Game) {
            self.faults.push((part, offset, cause));
        }
        (self.branch.here, self.branch.before) = (None, None);
    }
}

/// Finds the lines of offsets that are asked for in order.
pub(super) fn line_counter(text: &[u8], mut line: u64) -> impl FnMut(usize) -> u64 {
    let (newline, mut counted) = (if text.contains(&b'\n') { b'\n' } else { b'\r' }, 0);
    move |offset| {
        line += memchr::memchr_iter(newline, &text[counted..offset]).count() as u64;
        counted = offset;
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(pgn: &str) -> Vec<String> {
        Tree::read(pgn.as_bytes())
            .unwrap()
            .iter()
            .flat_map(Tree::lines)
            .map(|line| line.to_string())
            .collect()
    }

    #[test]
    fn a_typed_list_of_lines_needs_no_tags_or_results() {
        assert_eq!(
            lines(
                "\u{FEFF}My repertoire (Black)\r\n\r\n1. e4\r\n1... c5\r\n1.d4 Nf6\r\n1. c4\r\n1. b3"
            ),
            ["1. e4 c5", "1. d4 Nf6", "1. c4", "1. b3"]
        );
    }

    #[test]
    fn variations_nest_and_follow_each_other() {
        assert_eq!(
            lines("1. e4 e5 (1... e6 (1... d6) 2. d4 (2. Nf3)) (1... c5) 2. Nf3 *"),
            ["1. e4 e5 2. Nf3", "1. e4 e6 2. d4", "1. e4 e6 2. Nf3", "1. e4 d6", "1. e4 c5"]
        );
    }

    #[test]
    fn a_line_ends_at_a_null_move() {
        assert_eq!(
            lines("1. e4 e5 2. Nf3 (2. -- Qh4 (2... d5)) Nc6 3. Z0 (3. Bb5) Nf6 (3... a6) *"),
            ["1. e4 e5 2. Nf3 Nc6 3. Bb5"]
        );
    }

    #[test]
    fn a_fault_costs_its_game_or_its_variation_and_no_more() {
        for (bad, kept) in [
            ("1. d4 d5 2. Ke3 (2. c4) e6 1-0", None),
            ("1. d4 {oops d5 1/2", None),
            ("1. d4 (1. c4 d5 1-0", None),
            ("1. d4 ) d5 1-0", None),
            ("[Variant \"Atomic\"] 1. d4 1-0", None),
            ("[FEN \"8/8\"] 1. d4 1-0", None),
            ("1. d4 (1. c4 e5 (1... c5) 2. Sf3 d6) (1. b3) d5 1-0", Some("1. d4 d5,1. b3,")),
        ] {
            let pgn = format!("1. e4 *\n[Event \"bad\"] {bad}\n[Event \"good\"] 1. g3 *");
            let read = Collection::read(pgn.as_bytes()).unwrap();
            let lines = read.trees.iter().flat_map(Tree::lines).map(|line| format!("{line},"));
            assert_eq!(lines.collect::<String>(), format!("1. e4,{}1. g3,", kept.unwrap_or("")));
            let skipped: Vec<_> = read
                .skipped
                .iter()
                .map(|one| (one.game, one.line, one.part == Part::Variation))
                .collect();
            assert_eq!(skipped, [(2, 2, kept.is_some())], "{bad}");
        }
    }

    #[test]
    fn faults_name_their_line() {
        let fault = |pgn: &str| Tree::read(pgn.as_bytes()).unwrap_err().to_string();
        assert_eq!(fault("[Event \"x\"]\n\n1. e4 e5\n2. Ke3"), "line 4: `Ke3` is not legal there");
        assert_eq!(fault("1. e4 {oops\n"), "line 1: a comment has no closing `}`");
        assert_eq!(fault("1. e4 (1. d4"), "line 1: a variation has no closing `)`");
        assert!(fault(&"e4 (".repeat(100_000)).contains("limit of 256"));
        assert!(fault(&"Nf3 Nf6 Ng1 Ng8 ".repeat(300)).contains("limit of 1000"));
    }

    #[test]
    fn a_skipped_game_is_named_with_its_line() {
        let read = Collection::read(b"1. e4 e5 *\n1. d4 Ke7 *\n1. c4 *").unwrap();
        assert_eq!(read.trees.len(), 2);
        let warning = read.skipped[0].message().to_string();
        assert_eq!(warning, "line 2: `Ke7` is not legal there; game 2 is skipped");
    }
}
