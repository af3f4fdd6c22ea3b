//! What shape a JSON value has, without holding it.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::limits;

#[derive(PartialEq)]
pub(super) enum Outline {
    Object(Vec<(String, Outline)>),
    Records,
    List,
    Other,
}

/// With its depth. Only the outer object keeps its members.
pub(super) struct Outliner(pub(super) u8);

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
        Ok(if matches!(first, Some(Outline::Object(_))) { Outline::Records } else { Outline::List })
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
