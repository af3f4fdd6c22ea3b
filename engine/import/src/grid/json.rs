//! JSON: a list of objects, one object after another, or a list of objects under a key of the one outer object.

use std::cell::Cell as Shared;
use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::block::{Block, Cell};
use super::head::Head;
use super::origin::{note_choice, sheet_named};
use crate::names::some_of;
use crate::stream::{Stream, encoding_of};
use crate::{ImportError, Place, Progress, ReadOptions, Source, limits};

#[derive(Clone)]
pub(crate) struct Records {
    encoding: &'static Encoding,
    /// The keys of the outer object that hold lists of objects, and the one that is read.
    pub(super) lists: Vec<String>,
    pub(super) list: Option<String>,
}

/// An object's members in order, with their values as they were written, so that no digit is lost.
type Record = Vec<(String, Box<RawValue>)>;

/// Stops a record that would not end. `left` is filled again after each.
struct Bounded {
    stream: Stream,
    left: Rc<Shared<usize>>,
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.stream.read(buffer)?;
        let too_long = || io::Error::other(format!("a record is longer than {} MiB", limits::ROW_BYTES >> 20));
        self.left.set(self.left.get().checked_sub(read).ok_or_else(too_long)?);
        Ok(read)
    }
}

/// Finds the records in one value, and gives each to `take`, which says whether to go on.
struct Walk<'a> {
    list: Option<&'a str>,
    is_record: bool,
    left: &'a Shared<usize>,
    take: &'a mut dyn FnMut(Record) -> bool,
}

impl Walk<'_> {
    fn within(&mut self, is_record: bool) -> Walk<'_> {
        Walk { list: None, is_record, left: self.left, take: self.take }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.is_record { deserializer.deserialize_map(self) } else { deserializer.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.within(true))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        if let Some(list) = self.list {
            while let Some(key) = members.next_key::<String>()? {
                // What is passed over is not held.
                self.left.set(if key == list { limits::ROW_BYTES } else { usize::MAX });
                if key == list {
                    members.next_value_seed(self.within(false))?
                } else {
                    members.next_value::<IgnoredAny>().map(drop)?
                }
            }
            return Ok(());
        }
        let record = std::iter::from_fn(|| members.next_entry().transpose())
            .take(limits::COLUMNS + 1)
            .collect::<Result<_, _>>()?;
        self.left.set(limits::ROW_BYTES);
        if (self.take)(record) { Ok(()) } else { Err(de::Error::custom("stopped")) }
    }
}

/// What a value is, without holding it. Below the top only objects and lists of objects count.
#[derive(PartialEq)]
enum Outline {
    Object(Vec<(String, Outline)>),
    Records,
    Other,
}

struct Outliner(u8);

impl<'de> DeserializeSeed<'de> for Outliner {
    type Value = Outline;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Outline, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! others {
    ($($visit:ident($($kind:ty)?))*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<Outline, E> {
            Ok(Outline::Other)
        })*
    };
}

impl<'de> Visitor<'de> for Outliner {
    type Value = Outline;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    others!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str) visit_unit());

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Outline, A::Error> {
        let first = if self.0 == 1 { items.next_element_seed(Self(2))? } else { None };
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(if matches!(first, Some(Outline::Object(_))) { Outline::Records } else { Outline::Other })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Outline, A::Error> {
        let mut outlined = Vec::new();
        while let Some(key) = members.next_key()? {
            match self.0 == 0 && outlined.len() <= limits::COLUMNS {
                true => outlined.push((key, members.next_value_seed(Self(1))?)),
                false => members.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(Outline::Object(outlined))
    }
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
    ImportError::Malformed { file: source.name().to_owned(), place: Place::Line(error.line().max(1) as u64), problem }
}

impl Records {
    pub(super) fn find(
        source: &Source,
        options: &ReadOptions,
        progress: &Progress,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Head), ImportError> {
        let encoding = encoding_of(source, options.encoding.as_deref(), u64::MAX)?;
        notes.extend(
            (encoding != UTF_8 && options.encoding.is_none())
                .then(|| format!("Read the text as {} (--encoding).", encoding.name())),
        );
        let lists = Self::lists(source, encoding)?;
        let list = options
            .sheet
            .as_ref()
            .map(|wanted| sheet_named(source, &lists, wanted))
            .transpose()?
            .or(lists.first().cloned());
        if let Some(list) = &list {
            notes.push(format!("Read the rows under the key {list}, and nothing beside it."));
            note_choice(&lists, list, options, notes);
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
                if !members.is_empty() && members.iter().all(|(_, value)| matches!(value, Outline::Object(_))) =>
            {
                Err(source.unreadable(
                    "it is an object of objects. Save it as a list of rows (in pandas, orient=\"records\")",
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
            let malformed =
                |problem| ImportError::Malformed { file: source.name().to_owned(), place: Place::Row(number), problem };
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
