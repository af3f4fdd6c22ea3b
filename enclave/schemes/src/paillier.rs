//! Paillier's additive scheme: `m` becomes `(1 + m·n)·rⁿ` modulo `n²`.
//!
//! A negative value is `n - |m|`. All that lies between the two ends is a gap, and a result there has overflowed.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::zeroize::Zeroizing;
use crypto_bigint::{BoxedUint, ConcatenatingMul, Odd, RandomMod, Resize};
use crypto_primes::hazmat::{SetBits, SmallFactorsSieveFactory};
use crypto_primes::{Flavor, is_prime, sieve_and_find};

use crate::integer::signed;
use crate::stream::Stream;

const DEFAULT_BITS: u32 = 3072;
const LEAST_BITS: u32 = 2048;

#[derive(Clone)]
pub struct PublicKey {
    modulus: Odd<BoxedUint>,
    square: BoxedMontyParams,
}

pub struct PrivateKey {
    public: PublicKey,
    totient: Zeroizing<BoxedUint>,
    totient_inverse: Zeroizing<BoxedUint>,
}

/// `rⁿ`, which is nearly all the cost of encrypting. Using one twice would show the difference of two values, so it
/// cannot be cloned and encrypting consumes it.
pub struct Randomness(Zeroizing<BoxedMontyForm>);

/// It has meaning only with the key that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ciphertext(BoxedMontyForm);

impl PrivateKey {
    pub fn generate() -> Self {
        Self::with_bits(DEFAULT_BITS).expect("the default size is allowed")
    }

    /// `None` for a modulus under 2048 bits.
    pub fn with_bits(bits: u32) -> Option<Self> {
        if bits < LEAST_BITS {
            return None;
        }
        let half = bits.div_ceil(2);
        std::iter::repeat_with(|| Self::from_primes(&prime(half), &prime(half))).flatten().next()
    }

    fn from_primes(p: &BoxedUint, q: &BoxedUint) -> Option<Self> {
        let modulus = p.concatenating_mul(q).into_odd().into_option().filter(|_| p != q)?;
        let square = modulus.as_ref().concatenating_mul(modulus.as_ref()).into_odd().into_option()?;
        let totient = Zeroizing::new(modulus.as_ref().wrapping_sub(p).wrapping_sub(q).wrapping_add(BoxedUint::one()));
        let totient_inverse = Zeroizing::new(totient.invert_odd_mod(&modulus).into_option()?);
        let public = PublicKey { modulus, square: BoxedMontyParams::new_vartime(square) };
        Some(Self { public, totient, totient_inverse })
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// `None` if the value has outgrown 128 bits.
    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Option<i128> {
        // The power removes rⁿ and leaves 1 + m·φ·n.
        let modulus = self.public.modulus.as_nz_ref();
        let (scaled, remainder) = ciphertext.0.pow(&self.totient).retrieve().div_rem(modulus);
        if !remainder.is_one().to_bool() {
            return None;
        }
        let value = scaled.resize_unchecked(modulus.bits_precision()).mul_mod(&self.totient_inverse, modulus);
        signed(&value, false).or_else(|| signed(&value.neg_mod(modulus), true))
    }
}

/// With its top two bits set, so that a product of two has the full length.
fn prime(bits: u32) -> Zeroizing<BoxedUint> {
    let sieves = SmallFactorsSieveFactory::new(Flavor::Any, bits, SetBits::TwoMsb).expect("primes this long exist");
    let found = sieve_and_find(&mut Stream::fresh(), sieves, |_, candidate| is_prime(Flavor::Any, candidate));
    Zeroizing::new(found.ok().flatten().expect("the sieves never run out"))
}

impl PublicKey {
    pub fn precompute(&self) -> Randomness {
        // Finding an r that shares a factor with n is as unlikely as guessing the key.
        self.randomness(BoxedUint::random_mod_vartime(&mut Stream::fresh(), self.modulus.as_nz_ref()))
    }

    fn randomness(&self, r: BoxedUint) -> Randomness {
        Randomness(Zeroizing::new(Zeroizing::new(self.residue(r)).pow(self.modulus.as_ref())))
    }

    pub fn encrypt(&self, value: i128, randomness: Randomness) -> Ciphertext {
        // Shifting by 2^127 and back again encodes the sign without branching on it.
        let shifted = self.residue((value as u128 ^ 1 << 127).into());
        let value = shifted - self.residue((1u128 << 127).into());
        let encoded = value * self.residue(self.modulus.as_ref().clone()) + BoxedMontyForm::one(&self.square);
        Ciphertext(encoded.mul(&randomness.0))
    }

    pub fn add(&self, one: &Ciphertext, other: &Ciphertext) -> Ciphertext {
        Ciphertext(one.0.mul(&other.0))
    }

    /// Multiplies by a public factor.
    pub fn scale(&self, ciphertext: &Ciphertext, factor: i64) -> Ciphertext {
        let power = ciphertext.0.pow(&factor.unsigned_abs().into());
        if factor >= 0 {
            return Ciphertext(power);
        }
        // What has no inverse was no ciphertext, and still will not decrypt.
        Ciphertext(power.invert_vartime().into_option().unwrap_or(power))
    }

    fn residue(&self, number: BoxedUint) -> BoxedMontyForm {
        BoxedMontyForm::new(number.resize_unchecked(self.square.bits_precision()), &self.square)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_key() -> PrivateKey {
        PrivateKey::from_primes(&(u128::MAX - 158).into(), &(u128::MAX - 172).into()).unwrap()
    }

    fn encrypt(key: &PrivateKey, value: i128) -> Ciphertext {
        key.public().encrypt(value, key.public().precompute())
    }

    #[test]
    fn vector() {
        let key = small_key();
        let ciphertext = key.public().encrypt(-42, key.public().randomness(123_456_789u64.into()));
        let expected = concat!(
            "b428b3a55379290b5eb608afa28865fa4a0f59a8ac945049acaf1a69b0f2dce7",
            "029e6de73b74810e867463012795179b65b6e5fc272694df485aed127b01dbac"
        );
        assert_eq!(hex::encode(ciphertext.0.retrieve().to_be_bytes()), expected);
    }

    #[test]
    fn sums_and_multiples_are_right_or_overflow() {
        let (key, mut random) = (small_key(), fastrand::Rng::with_seed(1));
        let mut values = vec![0, 1, -1, i128::MAX, i128::MIN];
        values.extend((0..10).map(|_| random.i128(..) >> random.u32(..128)));
        for &a in &values {
            let one = encrypt(&key, a);
            for &b in &values {
                assert_eq!(key.decrypt(&key.public().add(&one, &encrypt(&key, b))), a.checked_add(b));
            }
            for factor in [0, 1, -1, i64::MIN, random.i64(..)] {
                assert_eq!(key.decrypt(&key.public().scale(&one, factor)), a.checked_mul(factor.into()));
            }
        }
    }

    #[test]
    fn equal_values_show_only_if_randomness_repeats() {
        let key = small_key();
        assert_ne!(encrypt(&key, 7), encrypt(&key, 7));
        let reused = || key.public().encrypt(7, key.public().randomness(5u64.into()));
        assert_eq!(reused(), reused());
    }

    #[test]
    fn keys_have_full_size() {
        assert!(PrivateKey::with_bits(2047).is_none());
        let key = PrivateKey::generate();
        assert_eq!(key.public().modulus.bit_width(), 3072);
        assert_eq!(key.decrypt(&encrypt(&key, -5)), Some(-5));
    }
}
