//! Multiplicative ElGamal, among the quadratic residues of RFC 7919's ffdhe3072.
//!
//! The textbook scheme shows zero, and whether a value is a residue. Here only nonzero squares are encrypted: the
//! magnitude squared (1 for zero), and apart from it the flag `4^negative · 9^zero`, whose powers count both.
//!
//! Factors may be under different keys, so that no two columns need share one. A product keeps each factor's `gʳ`.

use std::sync::LazyLock;

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::zeroize::Zeroizing;
use crypto_bigint::{BoxedUint, Limb, NonZero, Odd, RandomBits, Resize, U3072};
use hadal_crypto::SchemeKey;

use crate::integer::signed;
use crate::stream::Stream;

const PRIME: Odd<U3072> = Odd::<U3072>::from_be_hex(concat!(
    "FFFFFFFFFFFFFFFFADF85458A2BB4A9AAFDC5620273D3CF1D8B9C583CE2D3695A9E13641146433FBCC939DCE249B3EF9",
    "7D2FE363630C75D8F681B202AEC4617AD3DF1ED5D5FD65612433F51F5F066ED0856365553DED1AF3B557135E7F57C935",
    "984F0C70E0E68B77E2A689DAF3EFE8721DF158A136ADE73530ACCA4F483A797ABC0AB182B324FB61D108A94BB2C8E3FB",
    "B96ADAB760D7F4681D4F42A3DE394DF4AE56EDE76372BB190B07A7C8EE0A6D709E02FCE1CDF7E2ECC03404CD28342F61",
    "9172FE9CE98583FF8E4F1232EEF28183C3FE3B1B4C6FAD733BB5FCBC2EC22005C58EF1837D1683B2C6F34A26C1B2EFFA",
    "886B4238611FCFDCDE355B3B6519035BBC34F4DEF99C023861B46FC9D6E6C9077AD91D2691F7F7EE598CB0FAC186D91C",
    "AEFE130985139270B4130C93BC437944F4FD4452E2D74DD364F2E21E71F54BFF5CAE82AB9C9DF69EE86D2BC522363A0D",
    "ABC521979B0DEADA1DBF9A42D5C4484E0ABCD06BFA53DDEF3C1B20EE3FD59D7C25E41D2B66C62E37FFFFFFFFFFFFFFFF",
));
const GENERATOR: u128 = 2;
/// In a safe prime's group a short exponent is as strong. The RFC asks for at least 275 bits.
const EXPONENT_BITS: u32 = 320;
const ELEMENT_BYTES: usize = U3072::BYTES;
/// Of one value. Each further factor adds half as much.
pub const CIPHERTEXT_BYTES: usize = 4 * ELEMENT_BYTES;

static GROUP: LazyLock<BoxedMontyParams> = LazyLock::new(|| BoxedMontyParams::new_vartime(PRIME.into()));

pub struct Key {
    exponent: Zeroizing<BoxedUint>,
    /// `h`
    public: BoxedMontyForm,
}

/// Two elements in each place: one for the square, and one for the flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ciphertext {
    /// `m·hʳ`
    masked: [BoxedMontyForm; 2],
    /// `gʳ`, for each factor.
    hints: Vec<[BoxedMontyForm; 2]>,
}

impl Key {
    pub fn new(key: &SchemeKey) -> Self {
        let (mut stream, mut bytes) = (Stream::keyed(key, 0), Zeroizing::new([0; EXPONENT_BITS as usize / 8]));
        // Stored cells depend on this, so it is not the library's sampling, which may change.
        bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = stream.word().to_le_bytes());
        Self::from_exponent(Zeroizing::new(BoxedUint::from_le_slice(&*bytes, EXPONENT_BITS).expect("it is that long")))
    }

    fn from_exponent(exponent: Zeroizing<BoxedUint>) -> Self {
        Self { public: element(GENERATOR).pow(&exponent), exponent }
    }

    pub fn encrypt(&self, value: i128) -> Ciphertext {
        self.encrypt_with(value, [random_exponent(), random_exponent()])
    }

    fn encrypt_with(&self, value: i128, exponents: [Zeroizing<BoxedUint>; 2]) -> Ciphertext {
        let (negative, zero) = (u128::from(value < 0), u128::from(value == 0));
        let residues = [element(value.unsigned_abs() | zero).square(), element(1 + 3 * negative + 8 * zero)];
        Ciphertext {
            masked: [0, 1].map(|at| residues[at].mul(&self.public.pow(&exponents[at]))),
            hints: vec![exponents.each_ref().map(|exponent| element(GENERATOR).pow(exponent))],
        }
    }
}

impl Ciphertext {
    pub fn multiply(&self, other: &Self) -> Self {
        Self {
            masked: [0, 1].map(|at| self.masked[at].mul(&other.masked[at])),
            hints: [&self.hints[..], &other.hints].concat(),
        }
    }

    /// Takes each factor's key, in their order. `None` if the product has outgrown 128 bits, or its flag the group: that
    /// takes over 950 factors below 1.
    pub fn decrypt(&self, keys: &[Key]) -> Option<i128> {
        let open = |at: usize| {
            let masks = self.hints.iter().zip(keys).map(|(hint, key)| hint[at].pow(&key.exponent));
            let mask = masks.reduce(|all, own| all.mul(&own)).filter(|_| keys.len() == self.hints.len())?;
            Some(self.masked[at].mul(&mask.invert().into_option()?).retrieve())
        };
        // Both are opened, so that a zero takes as long as any value.
        let (square, flag) = (open(0)?, open(1)?);
        let twos = flag.trailing_zeros();
        let (mut odd, mut zero) = (flag.shr_vartime(twos).filter(|_| twos.is_multiple_of(2))?, false);
        while !odd.is_one().to_bool() {
            let (ninth, remainder) = odd.div_rem_limb(NonZero::<Limb>::new_unwrap(Limb::from(9u8)));
            if remainder != Limb::ZERO {
                return None;
            }
            (odd, zero) = (ninth, true);
        }
        let size = square.try_resize(256).and_then(|square| square.checked_sqrt().into_option());
        if zero { Some(0) } else { signed(&size?, twos % 4 == 2) }
    }

    fn elements(&self) -> impl Iterator<Item = &BoxedMontyForm> {
        self.masked.iter().chain(self.hints.as_flattened())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.elements().flat_map(|element| element.retrieve().to_be_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let element = |bytes| Some(BoxedMontyForm::new(BoxedUint::from_be_slice(bytes, U3072::BITS).ok()?, &GROUP));
        let (pairs @ [_, _, ..], []) = bytes.as_chunks::<{ 2 * ELEMENT_BYTES }>() else { return None };
        let mut pairs =
            pairs.iter().map(|pair| Some([element(&pair[..ELEMENT_BYTES])?, element(&pair[ELEMENT_BYTES..])?]));
        Some(Self { masked: pairs.next()??, hints: pairs.collect::<Option<_>>()? })
    }
}

fn element(number: u128) -> BoxedMontyForm {
    BoxedMontyForm::new(BoxedUint::from(number).resize_unchecked(U3072::BITS), &GROUP)
}

fn random_exponent() -> Zeroizing<BoxedUint> {
    Zeroizing::new(BoxedUint::random_bits(&mut Stream::fresh(), EXPONENT_BITS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key() -> Key {
        Key::new(&SchemeKey::generate())
    }

    #[test]
    fn vector() {
        let exponent = |number: u64| Zeroizing::new(BoxedUint::from(number));
        let ciphertext =
            Key::from_exponent(exponent(1_000_003)).encrypt_with(-42, [exponent(77_777), exponent(99_999)]);
        let ends: Vec<_> = ciphertext.to_bytes().chunks(ELEMENT_BYTES).map(|own| hex::encode(&own[376..])).collect();
        assert_eq!(ends, ["8f7c21951c5e05c0", "5fffb50592722c11", "bb83e7cd1cd4855d", "70a62ee249ff4086"]);
    }

    #[test]
    fn key_vector() {
        let exponent = Key::new(&crate::vector_key()).exponent.to_le_bytes();
        assert_eq!(
            hex::encode(exponent),
            "f29000b62a499fd0a9f39a6add2e7780c7b519846a11411cd6ac07cb03f801a84ef4b88bebd54953"
        );
    }

    #[test]
    fn products_are_right_or_overflow() {
        let (keys, mut random) = ([key(), key()], fastrand::Rng::with_seed(1));
        let values = [0, 1, -1, i128::MAX, i128::MIN, random.i64(..0).into(), random.i64(1..).into()];
        let [firsts, seconds] = keys.each_ref().map(|key| values.map(|value| key.encrypt(value)));
        for (at, (a, one)) in values.iter().zip(&firsts).enumerate() {
            for (b, other) in values.iter().zip(&seconds).skip(at) {
                let stored = Ciphertext::from_bytes(&one.multiply(other).to_bytes()).unwrap();
                assert_eq!(stored.decrypt(&keys), a.checked_mul(*b), "{a} * {b}");
            }
        }
        assert_eq!([&keys[..1], &keys[1..], &keys].map(|keys| firsts[1].decrypt(keys)), [Some(1), None, None]);
        assert_eq!(Ciphertext::from_bytes(&firsts[1].to_bytes()[1..]), None);
    }

    #[test]
    fn every_element_is_a_nonzero_residue() {
        let half = BoxedUint::from(PRIME.as_ref()).shr(1);
        let is_residue = |own: &BoxedMontyForm| own.pow(&half) == element(1);
        let key = key();
        for value in [0, 1, -1, 5] {
            assert!(key.encrypt(value).elements().all(is_residue));
        }
        for textbook in [0, 5] {
            assert!(!is_residue(&element(textbook).mul(&key.public.pow(&random_exponent()))));
        }
    }
}
