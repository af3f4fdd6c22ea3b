//! The words that stand for missing values and for truth.

/// Missing in any column, unless quoted.
#[inline]
pub fn is_missing(text: &[u8]) -> bool {
    matches!(text.first(), Some(b'N' | b'n' | b'\\' | b'#'))
        && matches!(
            text,
            b"NULL"
                | b"null"
                | b"\\N"
                | b"N/A"
                | b"n/a"
                | b"#N/A"
                | b"#NV"
                | b"#NULL!"
                | b"#DIV/0!"
                | b"#VALUE!"
                | b"#REF!"
                | b"#NAME?"
                | b"#NUM!"
        )
}

/// Missing among numbers or dates. Among text it may be Namibia, sodium, a grade or a surname.
pub(crate) fn may_be_missing(text: &str) -> bool {
    const WORDS: [&str; 15] =
        ["?", "na", "-", "--", "–", "—", ".", "n/a", "n.a.", "null", "none", "nan", "nat", "<na>", "missing"];
    is_missing(text.as_bytes()) || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The first few mean nothing else. The rest may be initials or codes, unless both of a pair appear.
const TRUTHS: [(&str, &str); 13] = [
    ("true", "false"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("vero", "falso"),
    ("verdadeiro", "falso"),
    ("waar", "onwaar"),
    ("yes", "no"),
    ("y", "n"),
    ("t", "f"),
    ("ja", "nein"),
    ("ja", "nee"),
    ("oui", "non"),
];
const CERTAIN_TRUTHS: usize = 7;

/// The truth words in a column: for each pair, a bit for its true and a bit for its false.
#[derive(Clone, Copy, Default)]
pub(super) struct Truths {
    seen: u32,
    /// The pairs that some cell is not of.
    ruled_out: u32,
}

impl Truths {
    pub(super) fn of(text: &str) -> Option<Self> {
        let mut truths = Self::default();
        for (at, (yes, no)) in TRUTHS.iter().enumerate() {
            let bits = u32::from(yes.eq_ignore_ascii_case(text)) | u32::from(no.eq_ignore_ascii_case(text)) << 1;
            truths.seen |= bits << (2 * at);
            truths.ruled_out |= u32::from(bits == 0) << at;
        }
        (truths.seen != 0).then_some(truths)
    }

    pub(super) fn merge(&mut self, other: Self) {
        (self.seen, self.ruled_out) = (self.seen | other.seen, self.ruled_out | other.ruled_out);
    }

    pub(super) fn pair(self) -> Option<(&'static str, &'static str)> {
        let holds =
            |at: &usize| self.ruled_out >> at & 1 == 0 && (*at < CERTAIN_TRUTHS || self.seen >> (2 * at) & 3 == 3);
        (0..TRUTHS.len()).find(holds).map(|at| TRUTHS[at])
    }
}

pub(super) fn truth(text: &str) -> Option<bool> {
    let is = |word: &str| word.eq_ignore_ascii_case(text);
    TRUTHS.iter().chain(&[("1", "0")]).find(|(yes, no)| is(yes) || is(no)).map(|(yes, _)| is(yes))
}
