//! Just enough of C to read the tables and books that firmware holds.

use crate::{
    message,
    message::Message,
    text::{at_line, excerpt},
};

/// Enough for a book of the most entries, at five tokens a row.
const MAX_TOKENS: usize = 24_000_000;
const MAX_STATEMENTS: usize = 1_000_000;
/// What the symbol of a book with computed keys ends in.
pub(crate) const COMPUTED_KEYS: &str = "_for_computed_keys";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Number(u64),
    Word(&'a str),
    Sign(char),
}

/// The tokens of `source`, each with its line, less commas, comments, strings and directives.
/// An `#if` leaves its `#`.
pub(crate) fn tokens(source: &str) -> Result<Vec<(usize, Token<'_>)>, Message> {
    let mut tokens = Vec::new();
    let (mut rest, mut line, mut statements) = (source, 1, 0);
    while let Some(first) = rest.chars().next() {
        statements += usize::from(first == ';');
        if tokens.len() > MAX_TOKENS || statements > MAX_STATEMENTS {
            let cause = message!("c-too-large", MAX_TOKENS, MAX_STATEMENTS);
            return Err(at_line(line, cause));
        }
        let length = if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || at_line(line, message!("c-open-comment"));
            comment.find("*/").ok_or_else(unclosed)? + 4
        } else if rest.starts_with("//") {
            line_length(rest)
        } else if first == '#' {
            if rest[1..].trim_start().starts_with("if") {
                tokens.push((line, Token::Sign('#')));
            }
            directive_length(rest)
        } else if first == '"' {
            rest[1..].find(['"', '\n', '\r']).map_or(rest.len(), |end| end + 2)
        } else if first.is_ascii_alphanumeric() || first == '_' {
            let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '\'';
            let word = &rest[..rest.find(|c| !in_word(c)).unwrap_or(rest.len())];
            let token = if first.is_ascii_digit() {
                let fault = || message!("c-bad-integer", word = excerpt(word.as_bytes()));
                let value = number(word).ok_or_else(|| at_line(line, fault()))?;
                let negative = tokens.pop_if(|(_, last)| *last == Token::Sign('-')).is_some();
                Token::Number(if negative { value.wrapping_neg() } else { value })
            } else {
                Token::Word(word)
            };
            tokens.push((line, token));
            word.len()
        } else {
            if first.is_ascii_punctuation() && !matches!(first, '\\' | ',') {
                tokens.push((line, Token::Sign(first)));
            }
            first.len_utf8()
        };
        line += rest[..length].bytes().filter(|&c| c == b'\n').count();
        rest = &rest[length..];
    }
    tokens.shrink_to_fit();
    Ok(tokens)
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// A comment may open on a directive's line, and a macro may hold a table: both are left to read.
fn directive_length(text: &str) -> usize {
    let line = &text[..line_length(text)];
    line.find("/*").into_iter().chain(line.find('{')).min().unwrap_or(line.len())
}

fn number(word: &str) -> Option<u64> {
    let word = word.to_ascii_lowercase().replace(['\'', '_'], "");
    let word = word.strip_suffix("i64").or(word.strip_suffix("i32")).unwrap_or(&word);
    let digits = word.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (digits, 8),
        _ => (digits, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

/// A variable and what it is set to.
pub(crate) struct Definition<'a> {
    pub name: &'a str,
    /// The tokens between `=` and `;`.
    pub value: &'a [(usize, Token<'a>)],
    /// Whether its braces are all closed, which in a file that was cut short they are not.
    pub is_whole: bool,
}

/// Every `name = value;` and `name[…] = {…};`, in order.
pub(crate) fn definitions<'a>(mut tokens: &'a [(usize, Token<'a>)]) -> Vec<Definition<'a>> {
    let mut found = Vec::new();
    let (mut name, mut named) = ("", false);
    while let [(_, token), rest @ ..] = tokens {
        tokens = rest;
        match *token {
            Token::Word(word) if !named => name = word,
            Token::Sign('[') => named = true,
            Token::Sign(';') => named = false,
            Token::Sign('=') => {
                let end = rest.iter().position(|(_, token)| *token == Token::Sign(';'));
                let (value, after) = rest.split_at(end.unwrap_or(rest.len()));
                let count = |sign| value.iter().filter(|t| t.1 == Token::Sign(sign)).count();
                found.push(Definition { name, value, is_whole: count('{') == count('}') });
                tokens = after;
            }
            _ => {}
        }
    }
    found
}

/// The numbers among `tokens`, but for sizes and designators such as `[12]`.
pub(crate) fn numbers(tokens: &[(usize, Token)]) -> Vec<u64> {
    let is = |index: usize, sign| tokens.get(index).is_some_and(|t| t.1 == Token::Sign(sign));
    let value = |(index, (_, token)): (usize, &(usize, Token))| match *token {
        Token::Number(value) if !(is(index.wrapping_sub(1), '[') && is(index + 1, ']')) => {
            Some(value)
        }
        _ => None,
    };
    tokens.iter().enumerate().filter_map(value).collect()
}

/// The body of an array: `items`, `per_line` to a line.
pub(crate) fn rows(items: impl IntoIterator<Item = String>, per_line: usize) -> String {
    let items: Vec<String> = items.into_iter().collect();
    items.chunks(per_line).map(|row| format!("\t{},\n", row.join(", "))).collect()
}

/// Renames `symbol` if the keys are computed, so that the book links with no code that has a table.
/// Any other book stays as the Python tools write it.
pub(crate) fn guard(symbol: &str, is_computed: bool) -> String {
    if is_computed { format!("#define {symbol} {symbol}{COMPUTED_KEYS}\n") } else { String::new() }
}
