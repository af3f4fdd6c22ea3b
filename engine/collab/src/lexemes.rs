//! SQL as a list of words and constants, by which a question is known for one of an agreement's queries.

use std::collections::BTreeMap;
use std::ops::Range;

use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::tokenizer::{Location, Token, Tokenizer};
use hadal_agreement::Terms;
use hadal_plan::same_name;
use hadal_planner::Parameters;

use crate::local_name;

#[derive(Clone, PartialEq)]
pub(crate) enum Lexeme {
    /// In lower case, without its quotes.
    Word(String),
    /// Its value, and what marks its kind: a quote, or a type's name.
    Constant(String, &'static str),
    Parameter(String),
    Sign(String),
}

/// Finds the byte at which a token's place is, without reading the text again for each.
fn offsets(sql: &str) -> impl Fn(Location) -> usize {
    let (mut lines, mut characters) = (vec![0], Vec::new());
    for (byte, character) in sql.char_indices().skip_while(|(_, own)| *own == '\u{feff}') {
        characters.push(byte);
        lines.extend((character == '\n').then_some(characters.len()));
    }
    move |place| {
        let byte =
            lines.get(place.line as usize - 1).and_then(|first| characters.get(first + place.column as usize - 1));
        byte.copied().unwrap_or(sql.len())
    }
}

/// Each with its bytes. None for text that is not SQL.
pub(crate) fn lexemes(sql: &str) -> Vec<(Lexeme, Range<usize>)> {
    let tokens = Tokenizer::new(&GenericDialect, sql.trim_start_matches('\u{feff}'))
        .tokenize_with_location()
        .unwrap_or_default();
    let offset = offsets(sql);
    let (mut all, mut ends_value) = (Vec::<(Lexeme, Range<usize>)>::new(), [false; 2]);
    for token in
        tokens.into_iter().filter(|own| !matches!(own.token, Token::Whitespace(_) | Token::SemiColon | Token::EOF))
    {
        let last = all.last().map(|(last, _)| last);
        let (is_after, is_sign) = (
            |word: &str| last == Some(&Lexeme::Word(word.to_owned())),
            |sign: &str| last == Some(&Lexeme::Sign(sign.to_owned())),
        );
        // With whether it takes in the one before.
        let (lexeme, is_joined) = match &token.token {
            Token::Word(word) if is_sign(":") => (Lexeme::Parameter(word.value.clone()), true),
            Token::Word(word) if matches!(word.keyword, Keyword::TRUE | Keyword::FALSE) => {
                (Lexeme::Constant(word.value.to_lowercase(), ""), false)
            }
            Token::Word(word) => (Lexeme::Word(word.value.to_lowercase()), false),
            Token::Placeholder(name) => (Lexeme::Parameter(name.trim_start_matches(['$', ':']).to_owned()), false),
            Token::Number(digits, _) if is_sign("-") && !ends_value[0] => {
                (Lexeme::Constant(format!("-{digits}"), ""), true)
            }
            Token::Number(digits, _) => (Lexeme::Constant(digits.clone(), ""), false),
            Token::SingleQuotedString(text) => match ["date", "timestamp"].into_iter().find(|own| is_after(own)) {
                Some(kind) => (Lexeme::Constant(text.clone(), kind), true),
                None => (Lexeme::Constant(text.clone(), "'"), false),
            },
            other => (Lexeme::Sign(other.to_string()), false),
        };
        let leads = ["between", "and", "or", "when", "then", "else", "select", "where", "having", "on"];
        let is_value = match &lexeme {
            Lexeme::Word(word) => !leads.contains(&&word[..]),
            Lexeme::Sign(sign) => sign == ")",
            Lexeme::Constant(..) | Lexeme::Parameter(_) => true,
        };
        let start = all.pop_if(|_| is_joined).map_or_else(|| offset(token.span.start), |(_, before)| before.start);
        all.push((lexeme, start..offset(token.span.end)));
        ends_value = [ends_value[1], is_value];
    }
    all
}

/// `rename` is given each word with its neighbours.
fn renamed(sql: &str, rename: impl Fn(&str, Option<&Lexeme>, Option<&Lexeme>) -> Option<String>) -> String {
    let (all, mut text) = (lexemes(sql), sql.to_owned());
    for (at, (lexeme, bytes)) in all.iter().enumerate().rev() {
        let near = |at: usize| all.get(at).map(|(own, _)| own);
        if let Lexeme::Word(word) = lexeme
            && let Some(name) = rename(word, near(at.wrapping_sub(1)), near(at + 1))
        {
            text.replace_range(bytes.clone(), &hadal_builder::quoted(&name));
        }
    }
    text
}

/// As the agreement would have it. `local` is what this workspace calls the collaboration.
pub fn with_agreed_names(sql: &str, local: &str, terms: &Terms) -> String {
    renamed(sql, |word, _, _| {
        terms.queried().into_iter().find(|name| same_name(word, &local_name(local, name))).cloned()
    })
}

pub fn with_local_names(sql: &str, local: &str, terms: &Terms) -> String {
    renamed(sql, |word, before, after| {
        let is_column = terms.tables.iter().any(|table| table.position(word).is_some());
        let is_table = match (before, after) {
            (_, Some(Lexeme::Sign(sign))) if sign == "." => true,
            (Some(Lexeme::Word(own)), _) => own == "from" || own == "join",
            (Some(Lexeme::Sign(sign)), _) => sign == "," && !is_column,
            _ => false,
        };
        terms.queried().into_iter().find(|name| is_table && same_name(name, word)).map(|name| local_name(local, name))
    })
}

pub(crate) fn is_same_text(one: &str, other: &str) -> bool {
    lexemes(one).into_iter().map(|(own, _)| own).eq(lexemes(other).into_iter().map(|(own, _)| own))
}

/// How an asked query stands to one of the agreement's.
pub(crate) enum Likeness {
    /// It is that one, with these values for its parameters.
    Same(BTreeMap<String, String>),
    /// It would be, but for constants that the agreement fixes.
    Near,
    Other,
}

pub(crate) fn likeness(agreed: &str, asked: &str, given: &Parameters) -> Likeness {
    let (agreed, asked, mut values, mut is_same) = (lexemes(agreed), lexemes(asked), BTreeMap::new(), true);
    if agreed.len() != asked.len() {
        return Likeness::Other;
    }
    for ((agreed, _), (asked, _)) in agreed.iter().zip(&asked) {
        let value = match asked {
            Lexeme::Constant(value, _) => Some(value),
            Lexeme::Parameter(name) => given.get(name),
            Lexeme::Word(_) | Lexeme::Sign(_) => None,
        };
        match (agreed, value) {
            (Lexeme::Parameter(name), Some(value)) => {
                is_same &= values.entry(name.clone()).or_insert_with(|| value.clone()) == value
            }
            _ if agreed == asked => {}
            (Lexeme::Constant(own, _), Some(value)) => is_same &= own == value && matches!(asked, Lexeme::Parameter(_)),
            _ => return Likeness::Other,
        }
    }
    if is_same { Likeness::Same(values) } else { Likeness::Near }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_lexeme_has_its_own_bytes() {
        let sql = "\u{feff}SELECT 'é\nü', -- ß\r\n\n  -1, :ward";
        let spelled = Vec::from_iter(lexemes(sql).into_iter().map(|(_, bytes)| &sql[bytes]));
        assert_eq!(spelled, ["SELECT", "'é\nü'", ",", "-1", ",", ":ward"]);
    }
}
