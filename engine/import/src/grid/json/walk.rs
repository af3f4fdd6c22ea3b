//! Going through a JSON text one record at a time.

use std::cell::Cell as Shared;
use std::fmt;
use std::io::{self, Read};
use std::rc::Rc;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::limits;
use crate::stream::Stream;

/// An object's members in order, with their values as they were written, so that no digit is lost.
pub(super) type Record = Vec<(String, Box<RawValue>)>;

/// Stops a record that would not end. `left` is filled again after each.
pub(super) struct Bounded {
    pub(super) stream: Stream,
    pub(super) left: Rc<Shared<usize>>,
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
pub(super) struct Walk<'a> {
    pub(super) list: Option<&'a str>,
    pub(super) is_record: bool,
    pub(super) left: &'a Shared<usize>,
    pub(super) take: &'a mut dyn FnMut(Record) -> bool,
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
