//! SQL's values. Each is some *parts* of fixed widths, which are ordered as the value is, and a bit that is 0 for NULL.

use std::sync::Arc;

use ethnum::I256;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::list::look_up;
use crate::number::bits_between;
use crate::text::Text;
use crate::{Builder, Field, Malformed, Number, ONE, Wire, ZERO, float};

const NEGATIVE_ZERO: u64 = !(1 << 63);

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

/// The parts of a NULL are arbitrary.
#[derive(Clone, PartialEq, Eq)]
pub struct Value {
    pub kind: Kind,
    pub parts: Vec<Wire>,
    pub present: Wire,
}

fn bits_for(most: usize) -> u32 {
    usize::BITS - most.leading_zeros()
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
                words.chain([bits_for(*width)]).collect()
            }
            Self::Listed(list) => vec![bits_for(list.len().saturating_sub(1))],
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

impl Value {
    pub fn new(c: &Builder, kind: Kind, parts: &[Wire], present: Wire) -> Self {
        Self { parts: parts.iter().zip(kind.widths()).map(|(part, bits)| c.low(*part, bits)).collect(), kind, present }
    }

    pub fn of_fields(c: &Builder, shape: &Shape, fields: &[Wire]) -> Self {
        let (present, parts) = if shape.may_be_null { (fields[0], &fields[1..]) } else { (ONE, fields) };
        Self::new(c, shape.kind.clone(), parts, present)
    }

    pub fn literal(c: &Builder, literal: &Literal) -> Self {
        let kind = match literal {
            Literal::Null => Kind::Nothing,
            Literal::Number(number) => Kind::Number(*number, *number),
            Literal::Float(_) => Kind::Float,
            Literal::Text(text) => Kind::listing(vec![text.clone()]),
        };
        let mut parts = Vec::new();
        kind.encode(literal, |part| parts.push(c.constant(part)));
        Self { kind, parts, present: if *literal == Literal::Null { ZERO } else { ONE } }
    }

    pub fn of_truth(truth: Wire, present: Wire) -> Self {
        Self { kind: Kind::Number(I256::ZERO, I256::ONE), parts: vec![truth], present }
    }

    pub fn of_number(number: Number, present: Wire) -> Self {
        Self { kind: Kind::Number(number.least, number.most), parts: number.code.into_iter().rev().collect(), present }
    }

    pub fn of_float(c: &Builder, float: Wire, present: Wire) -> Self {
        Self { kind: Kind::Float, parts: vec![float::code(c, float)], present }
    }

    pub(crate) fn of_text(c: &Builder, text: &Text, present: Wire) -> Self {
        let kind = Kind::Text(text.width);
        let words = kind.widths().into_iter().take(text.width.div_ceil(8)).enumerate();
        let parts = words.map(|(at, bits)| c.down(text.words.get(at).copied().unwrap_or(ZERO), 64 - bits));
        Self::new(c, kind, &Vec::from_iter(parts.chain([text.length])), present)
    }

    pub fn number(&self) -> Result<Number, Malformed> {
        match self.kind {
            Kind::Number(least, most) => Ok(Number { code: self.parts.iter().rev().copied().collect(), least, most }),
            Kind::Nothing => Ok(Number::constant(0)),
            _ => Err(Malformed),
        }
    }

    pub fn float(&self, c: &Builder) -> Result<Wire, Malformed> {
        if self.kind == Kind::Float {
            Ok(float::of_code(c, self.parts[0]))
        } else {
            Ok(float::nearest(c, &self.number()?))
        }
    }

    pub(crate) fn text(&self, c: &Builder) -> Result<Text, Malformed> {
        let width = self.kind.width().ok_or(Malformed)?;
        let Self { kind, parts, .. } = self.widened(c, &Kind::Text(width))?;
        let (length, words) = parts.split_last().ok_or(Malformed)?;
        let words = words.iter().zip(kind.widths()).map(|(word, bits)| c.up(*word, 64 - bits)).collect();
        Ok(Text { words, length: *length, width })
    }

    /// 1 for true, and 0 for false or NULL.
    pub fn is_true(&self, c: &Builder) -> Result<Wire, Malformed> {
        Ok(c.and(self.present, self.number()?.truth(c)))
    }

    pub fn shape(&self) -> Shape {
        Shape { kind: self.kind.clone(), may_be_null: self.present != ONE }
    }

    /// As a kind that has all the values of its own.
    pub fn widened(&self, c: &Builder, kind: &Kind) -> Result<Self, Malformed> {
        let parts = match (&self.kind, kind) {
            _ if self.kind == *kind => return Ok(self.clone()),
            (Kind::Nothing, _) => vec![ZERO; kind.widths().len()],
            (_, Kind::Number(least, most)) => {
                return Ok(Self::of_number(self.number()?.ranging(c, *least, *most), self.present));
            }
            (Kind::Listed(list), _) => {
                return Self::chosen(c, self, kind.clone(), list.iter().map(|text| Literal::Text(text.clone())));
            }
            (_, Kind::Text(width)) => {
                return Ok(Self::of_text(c, &Text { width: *width, ..self.text(c)? }, self.present));
            }
            _ => return Err(Malformed),
        };
        Ok(Self::new(c, kind.clone(), &parts, self.present))
    }

    /// The entry that stands at the listed value's place.
    pub(crate) fn chosen(
        c: &Builder,
        listed: &Self,
        kind: Kind,
        entries: impl Iterator<Item = Literal>,
    ) -> Result<Self, Malformed> {
        let mut tables = vec![Vec::new(); kind.widths().len()];
        for entry in entries {
            let mut tables = tables.iter_mut();
            kind.encode(&entry, |part| tables.next().into_iter().for_each(|table| table.push(part)))
                .ok_or(Malformed)?;
        }
        let parts: Vec<_> = tables.iter().map(|table| look_up(c, listed.parts[0], table)).collect();
        Ok(Self::new(c, kind, &parts, listed.present))
    }

    /// The same value, such that equal ones have equal parts: NULL has zeros, and zero has no sign.
    pub fn canonical(&self, c: &Builder) -> Self {
        let unsigned =
            |part: Wire| if self.kind == Kind::Float { c.add(part, c.is(part, NEGATIVE_ZERO)) } else { part };
        Self {
            parts: self.parts.iter().map(|part| c.select(self.present, unsigned(*part), ZERO)).collect(),
            ..self.clone()
        }
    }

    /// Ordered with NULL first. The value must be canonical for that.
    pub fn fields(&self, may_be_null: bool) -> Vec<Field> {
        let parts = self.parts.iter().zip(self.kind.widths()).map(|(part, bits)| Field::new(*part, bits));
        may_be_null.then_some(Field::new(self.present, 1)).into_iter().chain(parts).collect()
    }

    pub fn wires(&self) -> impl Iterator<Item = Wire> {
        self.parts.iter().copied().chain([self.present])
    }

    pub fn rewired(&self, wire: impl Fn(Wire) -> Wire) -> Self {
        Self {
            kind: self.kind.clone(),
            parts: self.parts.iter().map(|part| wire(*part)).collect(),
            present: wire(self.present),
        }
    }

    pub fn select(c: &Builder, test: Wire, yes: &Self, no: &Self) -> Result<Self, Malformed> {
        let kind = yes.kind.with(&no.kind)?;
        let parts = c.select_each(test, &yes.widened(c, &kind)?.parts, &no.widened(c, &kind)?.parts);
        Ok(Self { kind, parts, present: c.select(test, yes.present, no.present) })
    }

    /// The parts of both, such that they compare as the values do where neither is NULL.
    pub(crate) fn comparable(&self, c: &Builder, other: &Self) -> Result<[Vec<Wire>; 2], Malformed> {
        // A constant that is not in a list falls between two of its places.
        let among = |listed: &Self, list: &[Vec<u8>], text: &Vec<u8>| {
            let place = list.binary_search(text).map_or_else(|next| 2 * next, |own| 2 * own + 1);
            [vec![c.or(c.up(listed.parts[0], 1), ONE)], vec![c.constant(place as u64)]]
        };
        Ok(match (&self.kind, &other.kind) {
            (Kind::Listed(list), Kind::Listed(one)) if one.len() == 1 => among(self, list, &one[0]),
            (Kind::Listed(one), Kind::Listed(list)) if one.len() == 1 => {
                let [listed, constant] = among(other, list, &one[0]);
                [constant, listed]
            }
            (own, others) => {
                let kind = own.with(others)?;
                let parts = |value: &Self| Ok(Self { present: ONE, ..value.widened(c, &kind)? }.canonical(c).parts);
                [parts(self)?, parts(other)?]
            }
        })
    }
}
