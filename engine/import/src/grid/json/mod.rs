//! JSON: a list of objects, one object after another, or a list of objects under a key of the one outer object.

mod outline;
mod walk;

use std::cell::Cell as Shared;
use std::collections::HashMap;
use std::io::{self, BufReader};
use std::rc::Rc;

use encoding_rs::Encoding;
use serde::de::{Deserialize, DeserializeSeed};
use serde_json::error::Category;

use self::outline::{Outline, Outliner};
use self::walk::{Bounded, Record, Walk};
use super::block::{Block, Cell};
use super::head::Head;
use super::origin::sheet_named;
use crate::names::some_of;
use crate::stream::{Stream, encoding_note, encoding_of};
use crate::{ImportError, Place, Progress, ReadOptions, Source, limits};

#[derive(Clone)]
pub(crate) struct Records {
    encoding: &'static Encoding,
    /// The keys of the outer object that hold lists of objects, and the one that is read.
    pub(super) lists: Vec<String>,
    pub(super) list: Option<String>,
}

/// Without the spaces between its tokens, or `None` if it is nested too deeply.
fn compact(json: &str) -> Option<String> {
    let (mut text, mut depth, mut is_quoted, mut is_escaped) = (String::new(), 0, false, false);
    for c in json.chars() {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' if depth == limits::NESTING => return None,
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ if c.is_ascii_whitespace() => continue,
            _ => {}
        }
        text.push(c);
    }
    Some(text)
}

fn fault(source: &Source, error: serde_json::Error) -> ImportError {
    let problem = match error.classify() {
        Category::Io => return source.unreadable(io::Error::from(error)),
        // The library's own words would quote the value.
        Category::Data => "each row must be an object, such as {\"id\": 1}".to_owned(),
        Category::Eof => "the JSON ends too soon. Get the whole file".to_owned(),
        Category::Syntax => {
            let (cause, column) = (error.to_string(), error.column());
            format!(
                "the JSON is not valid at character {column} ({}). Correct it: JSON has no NaN, Infinity or comments",
                cause.split(" at line").next().unwrap_or_default()
            )
        }
    };
    source.malformed(Place::Line(error.line().max(1) as u64), problem)
}

impl Records {
    pub(super) fn find(
        source: &Source,
        options: &ReadOptions,
        progress: &Progress,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Head), ImportError> {
        let encoding = encoding_of(source, options.encoding.as_deref(), u64::MAX)?;
        notes.extend(encoding_note(encoding, options));
        let lists = Self::lists(source, encoding)?;
        let list = options
            .sheet
            .as_ref()
            .map(|wanted| sheet_named(source, &lists, wanted))
            .transpose()?
            .or(lists.first().cloned());
        if let Some(list) = &list {
            let others = if lists.len() > 1 {
                format!(" The keys with rows (--sheet) are {}.", lists.join(", "))
            } else {
                String::new()
            };
            notes.push(format!("Read the rows under the key {list}, and nothing beside it.{others}"));
        }
        let records = Self { encoding, lists, list };
        let mut columns = HashMap::<String, (usize, bool)>::new();
        records.each(source, &Progress::default(), &mut |_, record| {
            for (key, value) in record {
                let count = columns.len();
                columns.entry(key).or_insert((count, false)).1 |= value.get().starts_with(['[', '{']);
            }
            if columns.len() > limits::COLUMNS {
                Err(source.unreadable(limits::too_wide()))
            } else {
                progress.advance(0)
            }
        })?;
        let mut columns: Vec<_> = columns.into_iter().collect();
        columns.sort_by_key(|(_, (position, _))| *position);
        let nested: Vec<_> =
            columns.iter().filter(|(_, (_, is_nested))| *is_nested).map(|(key, _)| key.as_str()).collect();
        notes.extend(
            (!nested.is_empty()).then(|| format!("Kept lists and objects as JSON text: {}.", some_of(&nested))),
        );
        match columns.is_empty() {
            true => Err(source.unreadable("it has no rows, and so no columns")),
            false => Ok((records, Head::named(columns.into_iter().map(|(key, _)| key).collect()))),
        }
    }

    /// Empty unless the file is one object that wraps its rows.
    fn lists(source: &Source, encoding: &'static Encoding) -> Result<Vec<String>, ImportError> {
        let start = Stream::text(source, encoding)?.next_bytes(4096).map_err(|error| source.unreadable(error))?;
        if !start.trim_ascii_start().starts_with(b"{")
            || ["jsonl", "ndjson"].contains(&&*crate::names::extension(source.name()))
        {
            return Ok(Vec::new());
        }
        let mut json = serde_json::Deserializer::from_reader(BufReader::new(Stream::text(source, encoding)?));
        match (Outliner(0).deserialize(&mut json).map_err(|error| fault(source, error))?, json.end()) {
            (Outline::Object(members), Ok(()))
                if !members.is_empty() && members.iter().all(|(_, value)| matches!(value, Outline::Object(_) | Outline::List)) =>
            {
                Err(source.unreadable(
                    "it is one object of objects or of lists. Save it as a list of rows (in pandas, orient=\"records\")",
                ))
            }
            (Outline::Object(members), Ok(())) => {
                Ok(members.into_iter().filter(|(_, value)| *value == Outline::Records).map(|(key, _)| key).collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Gives `take` each record, with its number.
    fn each(
        &self,
        source: &Source,
        progress: &Progress,
        take: &mut dyn FnMut(u64, Record) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let (stream, left) = (Stream::text(source, self.encoding)?, Rc::new(Shared::new(limits::ROW_BYTES)));
        let (meter, mut number, mut stopped) = (stream.meter.clone(), 0, None);
        let mut json = serde_json::Deserializer::from_reader(BufReader::with_capacity(
            64 << 10,
            Bounded { stream, left: Rc::clone(&left) },
        ));
        let mut take = |record| {
            number += 1;
            stopped = take(number, record).and_then(|()| meter.report(progress)).err();
            stopped.is_none()
        };
        // The end is not there until only spaces are left.
        while json.end().is_err() {
            if let Err(error) = (Walk { list: self.list.as_deref(), is_record: false, left: &left, take: &mut take })
                .deserialize(&mut json)
            {
                return Err(stopped.unwrap_or_else(|| fault(source, error)));
            }
        }
        Ok(())
    }

    pub(super) fn blocks(
        &self,
        source: &Source,
        head: &Head,
        progress: &Progress,
        take: &mut dyn FnMut(Block) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let positions: HashMap<_, _> = head.written.iter().map(String::as_str).zip(0..).collect();
        let fresh = || Block::over(String::new(), positions.len());
        let mut block = fresh();
        self.each(source, progress, &mut |number, record| {
            let malformed = |problem: String| source.malformed(Place::Row(number), problem);
            let mut values = vec![None; positions.len()];
            for (key, value) in &record {
                let position: usize =
                    *positions.get(&**key).ok_or_else(|| source.unreadable("it changed while it was being read"))?;
                if values[position].replace(value.get()).is_some() {
                    return Err(malformed(format!("the key {key} appears twice. Remove one")));
                }
            }
            for value in values {
                match value.map(|json| (json, json.as_bytes()[0])) {
                    None | Some((_, b'n')) => block.cells.push(Cell::Empty),
                    Some((json, b'"')) => {
                        let text = String::deserialize(&mut serde_json::Deserializer::from_str(json));
                        block.push(
                            &text.map_err(|_| malformed("a text has a broken \\u escape. Correct it".to_owned()))?,
                        )
                    }
                    Some((json, b'[' | b'{')) => {
                        block.push(&compact(json).ok_or_else(|| malformed(limits::too_deep()))?)
                    }
                    // An exponent with no sign or point would be taken for a code.
                    Some((json, b'-' | b'0'..=b'9')) if !json.contains('.') => {
                        block.push_number(&json.replacen(['e', 'E'], ".0e", 1))
                    }
                    Some((json, b'-' | b'0'..=b'9')) => block.push_number(json),
                    Some((json, _)) => block.push(json),
                }
            }
            block.keep_row(number);
            if block.is_full() { take(std::mem::replace(&mut block, fresh())) } else { Ok(()) }
        })?;
        take(block)
    }
}
