//! SQL's values. Each is some *parts* of fixed widths, which are ordered as the value is, and a bit that is 0 for NULL.

use ethnum::I256;

use crate::list::look_up;
use crate::text::Text;
use crate::{Builder, Field, Kind, Literal, Malformed, Number, ONE, Shape, Wire, ZERO, float};

const NEGATIVE_ZERO_CODE: u64 = !(1 << 63);

/// The parts of a NULL are arbitrary.
#[derive(Clone, PartialEq, Eq)]
pub struct Value {
    pub kind: Kind,
    pub parts: Vec<Wire>,
    pub present: Wire,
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
            |part: Wire| if self.kind == Kind::Float { c.add(part, c.is(part, NEGATIVE_ZERO_CODE)) } else { part };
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
