//! Multiplicative ElGamal, among the quadratic residues of RFC 7919's ffdhe3072.
//!
//! The textbook scheme shows zero, and whether a value is a residue. Here only nonzero squares are encrypted: the
//! magnitude squared (1 for zero), and apart from it the flag `4^negative · 9^zero`, whose powers count both.

use std::sync::LazyLock;

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::zeroize::Zeroizing;
use crypto_bigint::{BoxedUint, Limb, NonZero, Odd, RandomBits, Resize, U3072};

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
const EXPONENT_BITS: u32 = 384;

static GROUP: LazyLock<BoxedMontyParams> = LazyLock::new(|| BoxedMontyParams::new_vartime(PRIME.into()));

#[derive(Clone)]
pub struct PublicKey(BoxedMontyForm);

pub struct PrivateKey {
    public: PublicKey,
    exponent: Zeroizing<BoxedUint>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ciphertext {
    square: Pair,
    flag: Pair,
}

/// `gʳ` and `m·hʳ`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Pair(BoxedMontyForm, BoxedMontyForm);

impl PrivateKey {
    pub fn generate() -> Self {
        Self::from_exponent(random_exponent())
    }

    fn from_exponent(exponent: Zeroizing<BoxedUint>) -> Self {
        Self { public: PublicKey(element(GENERATOR).pow(&exponent)), exponent }
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// `None` if the product has outgrown 128 bits, or its flag the group: that takes over 950 factors below 1.
    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Option<i128> {
        let flag = self.open(&ciphertext.flag)?;
        let twos = flag.trailing_zeros();
        let (mut odd, mut zero) = (flag.shr_vartime(twos).filter(|_| twos.is_multiple_of(2))?, false);
        while !odd.is_one().to_bool() {
            let (ninth, remainder) = odd.div_rem_limb(NonZero::<Limb>::new_unwrap(Limb::from(9u8)));
            if remainder != Limb::ZERO {
                return None;
            }
            (odd, zero) = (ninth, true);
        }
        if zero {
            return Some(0);
        }
        let square = self.open(&ciphertext.square)?.try_resize(256)?;
        signed(&square.checked_sqrt().into_option()?, twos % 4 == 2)
    }

    fn open(&self, pair: &Pair) -> Option<BoxedUint> {
        Some(pair.1.mul(&pair.0.pow(&self.exponent).invert().into_option()?).retrieve())
    }
}

impl PublicKey {
    pub fn encrypt(&self, value: i128) -> Ciphertext {
        self.encrypt_with(value, [random_exponent(), random_exponent()])
    }

    fn encrypt_with(&self, value: i128, [first, second]: [Zeroizing<BoxedUint>; 2]) -> Ciphertext {
        let (negative, zero) = (u128::from(value < 0), u128::from(value == 0));
        Ciphertext {
            square: self.hide(&element(value.unsigned_abs() | zero).square(), &first),
            flag: self.hide(&element(1 + 3 * negative + 8 * zero), &second),
        }
    }

    fn hide(&self, residue: &BoxedMontyForm, exponent: &BoxedUint) -> Pair {
        Pair(element(GENERATOR).pow(exponent), residue.mul(&self.0.pow(exponent)))
    }

    pub fn multiply(&self, one: &Ciphertext, other: &Ciphertext) -> Ciphertext {
        let product = |a: &Pair, b: &Pair| Pair(a.0.mul(&b.0), a.1.mul(&b.1));
        Ciphertext { square: product(&one.square, &other.square), flag: product(&one.flag, &other.flag) }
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

    fn components(ciphertext: Ciphertext) -> [BoxedMontyForm; 4] {
        [ciphertext.square.0, ciphertext.square.1, ciphertext.flag.0, ciphertext.flag.1]
    }

    #[test]
    fn vector() {
        let exponent = |number: u64| Zeroizing::new(BoxedUint::from(number));
        let key = PrivateKey::from_exponent(exponent(1_000_003));
        let ciphertext = key.public().encrypt_with(-42, [exponent(77_777), exponent(99_999)]);
        let ends = components(ciphertext).map(|component| hex::encode(&component.retrieve().to_be_bytes()[376..]));
        assert_eq!(ends, ["bb83e7cd1cd4855d", "8f7c21951c5e05c0", "70a62ee249ff4086", "5fffb50592722c11"]);
    }

    #[test]
    fn products_are_right_or_overflow() {
        let (key, mut random) = (PrivateKey::generate(), fastrand::Rng::with_seed(1));
        let values = [0, 1, -1, i128::MAX, i128::MIN, random.i64(..0).into(), random.i64(1..).into()];
        let ciphertexts = values.map(|value| key.public().encrypt(value));
        for (at, (a, one)) in values.iter().zip(&ciphertexts).enumerate() {
            for (b, other) in values.iter().zip(&ciphertexts).skip(at) {
                assert_eq!(key.decrypt(&key.public().multiply(one, other)), a.checked_mul(*b), "{a} * {b}");
            }
        }
        let wrapped = (0..6).fold(ciphertexts[3].clone(), |power, _| key.public().multiply(&power, &power));
        assert_eq!(key.decrypt(&wrapped), None);
        assert_eq!(key.decrypt(&key.public().multiply(&wrapped, &ciphertexts[0])), Some(0));
        assert_eq!(PrivateKey::generate().decrypt(&ciphertexts[1]), None);
    }

    #[test]
    fn every_component_is_a_nonzero_residue() {
        let half = BoxedUint::from(PRIME.as_ref()).shr(1);
        let is_residue = |component: &BoxedMontyForm| component.pow(&half) == element(1);
        let key = PrivateKey::generate();
        for value in [0, 1, -1, 5] {
            assert!(components(key.public().encrypt(value)).iter().all(is_residue));
        }
        for textbook in [0, 5] {
            assert!(!is_residue(&key.public().hide(&element(textbook), &random_exponent()).1));
        }
    }
}
