//! Adding up numbers that are written as text, exactly for as long as they allow it.

use arrow::datatypes::i256;

#[derive(Clone, Copy, Default)]
pub(crate) enum Sum {
    #[default]
    Nothing,
    /// Digits, and how many of them follow the point.
    Exact(i256, u32),
    Float(f64),
}

impl Sum {
    pub(crate) fn of(cell: Option<&str>) -> Self {
        let Some(text) = cell else { return Self::Nothing };
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        match i256::from_string(&format!("{whole}{fraction}")) {
            Some(digits) => Self::Exact(digits, fraction.len() as u32),
            None => Self::Float(text.parse().unwrap_or(f64::NAN)),
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        let exact = |a: i256, a_places: u32, b: i256, b_places: u32| {
            let places = a_places.max(b_places);
            let scaled = |digits: i256, own| digits.checked_mul(i256::from_i128(10).checked_pow(places - own)?);
            Some(Self::Exact(scaled(a, a_places)?.checked_add(scaled(b, b_places)?)?, places))
        };
        let sum = match (*self, other) {
            (own, Self::Nothing) | (Self::Nothing, own) => Some(own),
            (Self::Exact(a, a_places), Self::Exact(b, b_places)) => exact(a, a_places, b, b_places),
            _ => None,
        };
        *self = sum.unwrap_or_else(|| Self::Float(self.roughly() + other.roughly()));
    }

    pub(crate) fn roughly(self) -> f64 {
        if let Self::Float(value) = self {
            value
        } else {
            self.text().and_then(|text| text.parse().ok()).unwrap_or(0.0)
        }
    }

    pub(crate) fn text(self) -> Option<String> {
        match self {
            Self::Nothing => None,
            Self::Float(value) => Some(value.to_string()),
            Self::Exact(digits, 0) => Some(digits.to_string()),
            Self::Exact(digits, places) => {
                let padded = format!("{:0>1$}", digits.to_string().trim_start_matches('-'), places as usize + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places as usize);
                Some(format!("{}{whole}.{fraction}", if digits.is_negative() { "-" } else { "" }))
            }
        }
    }
}
