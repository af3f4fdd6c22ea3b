//! What is public of a value, and how one is written as parts in the clear.

use std::sync::Arc;

use ethnum::I256;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Malformed;
use crate::gate::bits_of;
use crate::number::bits_between;

/// All that is public of a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub enum Kind {
    /// It is always NULL.
    Nothing,
    /// From the least to the most. Also a truth, a decimal's digits, or a count of days or of parts of a second.
    Number(I256, I256),
    Float,
    /// Of up to this many bytes.
    Text(usize),
    /// Text, as its place in a sorted list.
    Listed(Arc<[Vec<u8>]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub kind: Kind,
    pub may_be_null: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Number(I256),
    /// Its bits.
    Float(u64),
    Text(Vec<u8>),
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// A kind sizes what is allocated for it, and a peer may have written it.
impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Self::deserialize(deserializer)? {
            Self::Text(width) if width > Self::MAX_WIDTH => Err(de::Error::custom("a text is too wide")),
            Self::Number(least, most)
                if least > most || most.checked_sub(least).is_none_or(|span| span == I256::MAX) =>
            {
                Err(de::Error::custom("a range is empty or too wide"))
            }
            kind => Ok(kind),
        }
    }
}

impl Kind {
    /// The longest cell that can be imported.
    pub const MAX_WIDTH: usize = 16 << 20;

    /// The bits of each part.
    pub fn widths(&self) -> Vec<u32> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Number(least, most) => {
                let bits = bits_between(*least, *most);
                (0..bits.div_ceil(64).max(1)).rev().map(|limb| (bits - 64 * limb).min(64)).collect()
            }
            Self::Float => vec![64],
            Self::Text(width) => {
                let words = (0..*width).step_by(8).map(|start| 8 * (width - start).min(8) as u32);
                words.chain([bits_of(*width as u64)]).collect()
            }
            Self::Listed(list) => vec![bits_of(list.len().saturating_sub(1) as u64)],
        }
    }

    /// How many values there are, where their one part counts them.
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::Nothing => Some(0),
            Self::Number(least, most) => u64::try_from(most - least + 1).ok(),
            Self::Listed(list) => Some(list.len() as u64),
            Self::Float | Self::Text(_) => None,
        }
    }

    pub(crate) fn width(&self) -> Option<usize> {
        match self {
            Self::Text(width) => Some(*width),
            Self::Listed(list) => Some(list.iter().map(Vec::len).max().unwrap_or(0)),
            _ => None,
        }
    }

    /// The narrowest that has the values of both.
    pub fn with(&self, other: &Self) -> Result<Self, Malformed> {
        Ok(match (self, other) {
            (Self::Nothing, kind) | (kind, Self::Nothing) => kind.clone(),
            _ if self == other => self.clone(),
            (Self::Number(a, b), Self::Number(least, most)) => Self::Number(*a.min(least), *b.max(most)),
            (Self::Listed(one), Self::Listed(other)) => Self::listing([&one[..], other].concat()),
            _ => Self::Text(self.width().zip(other.width()).map(|(one, other)| one.max(other)).ok_or(Malformed)?),
        })
    }

    pub fn listing(mut texts: Vec<Vec<u8>>) -> Self {
        texts.sort();
        texts.dedup();
        Self::Listed(texts.into())
    }

    /// Writes a text's parts, in the clear. `None` if it is not of this kind.
    pub fn encode_text(&self, text: &[u8], mut part: impl FnMut(u64)) -> Option<()> {
        match self {
            Self::Listed(list) => part(list.binary_search_by(|own| own[..].cmp(text)).ok()? as u64),
            Self::Text(width) if text.len() <= *width => {
                for start in (0..*width).step_by(8) {
                    let (mut bytes, own) = ([0; 8], text.get(start..).unwrap_or_default());
                    bytes[..own.len().min(8)].copy_from_slice(&own[..own.len().min(8)]);
                    part(u64::from_be_bytes(bytes) >> (64 - 8 * (width - start).min(8)));
                }
                part(text.len() as u64);
            }
            _ => return None,
        }
        Some(())
    }

    /// Writes a value's parts, in the clear. `None` if it is not of this kind.
    pub fn encode(&self, value: &Literal, mut part: impl FnMut(u64)) -> Option<()> {
        match (self, value) {
            (_, Literal::Null) => self.widths().iter().for_each(|_| part(0)),
            (_, Literal::Text(text)) => self.encode_text(text, part)?,
            (Self::Float, Literal::Float(bits)) => part(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }),
            (Self::Number(least, most), Literal::Number(number)) if (least..=most).contains(&number) => {
                let limbs = bits_between(*least, *most).div_ceil(64).max(1);
                (0..limbs).rev().for_each(|limb| part(((number - least) >> (64 * limb)).as_u64()));
            }
            _ => return None,
        }
        Some(())
    }

    /// Reads a value's parts, in the clear. `None` if they are none of this kind.
    pub fn decode(&self, parts: &[u64]) -> Option<Literal> {
        Some(match (self, parts) {
            (Self::Nothing, _) => Literal::Null,
            (Self::Number(least, _), _) => {
                let code = parts.iter().fold(I256::ZERO, |code, part| (code << 64) | I256::from(*part));
                Literal::Number(least.checked_add(code)?)
            }
            (Self::Float, [code]) => Literal::Float(if code >> 63 == 1 { code ^ 1 << 63 } else { !code }),
            (Self::Listed(list), [code]) => Literal::Text(list.get(*code as usize)?.clone()),
            (Self::Text(width), [words @ .., length]) if *length <= *width as u64 => {
                let mut text = Vec::with_capacity(*length as usize + 8);
                for (start, word) in (0..*length as usize).step_by(8).zip(words) {
                    text.extend_from_slice(&word.to_be_bytes()[8 - (width - start).min(8)..]);
                }
                text.truncate(*length as usize);
                Literal::Text(text)
            }
            _ => return None,
        })
    }
}

impl Shape {
    /// The bits of its fields: the bit for NULL if it has one, and then its parts.
    pub fn widths(&self) -> Vec<u32> {
        self.may_be_null.then_some(1).into_iter().chain(self.kind.widths()).collect()
    }
}
