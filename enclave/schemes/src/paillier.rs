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
/// Under a key of the default size.
pub const CIPHERTEXT_BYTES: usize = DEFAULT_BITS as usize / 4;

#[derive(Clone)]
pub struct PublicKey {
    modulus: Odd<BoxedUint>,
    square: BoxedMontyParams,
}

pub struct PrivateKey {
    public: PublicKey,
    halves: [Half; 2],
}

/// Arithmetic modulo the square of one prime, which takes an eighth of the time.
struct Half {
    prime: Zeroizing<Odd<BoxedUint>>,
    square: BoxedMontyParams,
    /// The inverse of minus the other prime.
    unscale: Zeroizing<BoxedUint>,
    /// Modulo `n²`: 1 in this half, and 0 in the other.
    unit: Zeroizing<BoxedMontyForm>,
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
        let public = PublicKey::new(p.concatenating_mul(q)).filter(|_| p != q)?;
        Some(Self { halves: [Half::new(p, q, &public)?, Half::new(q, p, &public)?], public })
    }

    /// The two primes.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let [p, q] = self.halves.each_ref().map(|half| Zeroizing::new(half.prime.to_be_bytes()));
        Zeroizing::new([&p[..], &q[..]].concat())
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (p, q) = bytes.split_at(bytes.len() / 2);
        Self::from_primes(&Zeroizing::new(number(p)?), &Zeroizing::new(number(q)?))
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    pub fn precompute(&self) -> Randomness {
        let [one, other] = self.halves.each_ref().map(|half| {
            // The n-th powers modulo p² are just the p-th powers. A root of 0 is as unlikely as guessing the key.
            let root = BoxedUint::random_mod_vartime(&mut Stream::fresh(), half.prime.as_nz_ref());
            let power = Zeroizing::new(half.residue(&Zeroizing::new(root)).pow(&half.prime));
            Zeroizing::new(self.public.residue(power.retrieve()).mul(&half.unit))
        });
        Randomness(Zeroizing::new(one.add(&other)))
    }

    /// `None` if the value has outgrown 128 bits.
    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Option<i128> {
        let number = ciphertext.0.retrieve();
        let [one, other] = self.halves.each_ref().map(|half| half.decrypt(&number));
        one.filter(|_| one == other)
    }
}

impl Half {
    fn new(own: &BoxedUint, other: &BoxedUint, public: &PublicKey) -> Option<Self> {
        let prime = Zeroizing::new(own.to_odd().into_option()?);
        let (square, rest) = (own.concatenating_mul(own).into_odd().into_option()?, other.concatenating_mul(other));
        let unscale = other.rem(prime.as_nz_ref()).invert_odd_mod(&prime).into_option()?.neg_mod(prime.as_nz_ref());
        let inverse = rest.rem(square.as_nz_ref()).invert_odd_mod(&square).into_option()?;
        let unit = Zeroizing::new(public.residue(rest.concatenating_mul(&inverse)));
        Some(Self { prime, square: BoxedMontyParams::new(square), unscale: Zeroizing::new(unscale), unit })
    }

    fn residue(&self, number: &BoxedUint) -> BoxedMontyForm {
        BoxedMontyForm::new(number.rem(self.square.modulus().as_nz_ref()), &self.square)
    }

    fn decrypt(&self, ciphertext: &BoxedUint) -> Option<i128> {
        // The power removes rⁿ and leaves 1 - m·q·p.
        let (prime, order) = (self.prime.as_nz_ref(), Zeroizing::new(self.prime.wrapping_sub(BoxedUint::one())));
        let (scaled, remainder) = self.residue(ciphertext).pow(&order).retrieve().div_rem(prime);
        let value = scaled.resize_unchecked(prime.bits_precision()).mul_mod(&self.unscale, prime);
        signed(&value, false).or(signed(&value.neg_mod(prime), true)).filter(|_| remainder.is_one().to_bool())
    }
}

fn number(bytes: &[u8]) -> Option<BoxedUint> {
    let is_sized = (16..=CIPHERTEXT_BYTES).contains(&bytes.len());
    BoxedUint::from_be_slice(bytes, 8 * bytes.len() as u32).ok().filter(|_| is_sized)
}

/// With its top two bits set, so that a product of two has the full length.
fn prime(bits: u32) -> Zeroizing<BoxedUint> {
    let sieves = SmallFactorsSieveFactory::new(Flavor::Any, bits, SetBits::TwoMsb).expect("primes this long exist");
    let found = sieve_and_find(&mut Stream::fresh(), sieves, |_, candidate| is_prime(Flavor::Any, candidate));
    Zeroizing::new(found.ok().flatten().expect("the sieves never run out"))
}

impl PublicKey {
    fn new(modulus: BoxedUint) -> Option<Self> {
        let square = modulus.concatenating_mul(&modulus).into_odd().into_option()?;
        Some(Self { modulus: modulus.into_odd().into_option()?, square: BoxedMontyParams::new_vartime(square) })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.modulus.to_be_bytes().into()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::new(number(bytes)?)
    }

    pub fn read(&self, bytes: &[u8]) -> Option<Ciphertext> {
        let number = number(bytes).filter(|number| number.bits_precision() == self.square.bits_precision())?;
        Some(Ciphertext(self.residue(number)))
    }

    /// The sum of no values. It hides nothing.
    pub fn zero(&self) -> Ciphertext {
        Ciphertext(BoxedMontyForm::one(&self.square))
    }

    pub fn encrypt(&self, value: i128, randomness: Randomness) -> Ciphertext {
        // Shifting by 2^127 and back again encodes the sign without branching on it.
        let shifted = self.residue((value as u128 ^ 1 << 127).into());
        self.hide(shifted - self.residue((1u128 << 127).into()), randomness)
    }

    /// Of a random value, so that any sum that counts it overflows.
    pub fn spoiled(&self, randomness: Randomness) -> Ciphertext {
        self.hide(
            self.residue(BoxedUint::random_mod_vartime(&mut Stream::fresh(), self.modulus.as_nz_ref())),
            randomness,
        )
    }

    fn hide(&self, value: BoxedMontyForm, randomness: Randomness) -> Ciphertext {
        let encoded = value * self.residue(self.modulus.as_ref().clone()) + BoxedMontyForm::one(&self.square);
        Ciphertext(encoded.mul(&randomness.0))
    }

    pub fn add(&self, one: &Ciphertext, other: &Ciphertext) -> Ciphertext {
        Ciphertext(one.0.mul(&other.0))
    }

    /// Multiplies by a public factor.
    pub fn scale(&self, ciphertext: &Ciphertext, factor: i128) -> Ciphertext {
        let size = BoxedUint::from(factor.unsigned_abs());
        let power = if size.is_one().to_bool() {
            ciphertext.0.clone()
        } else {
            ciphertext.0.pow_bounded_exp(&size, size.bit_width())
        };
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

impl Ciphertext {
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.retrieve().to_be_bytes().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_key() -> PrivateKey {
        PrivateKey::from_primes(&(u128::MAX - 158).into(), &(u128::MAX - 172).into()).unwrap()
    }

    /// Each half has a gap of its own.
    fn roomy_key() -> PrivateKey {
        PrivateKey::from_primes(&prime(320), &prime(320)).unwrap()
    }

    fn encrypt(key: &PrivateKey, value: i128) -> Ciphertext {
        key.public().encrypt(value, key.precompute())
    }

    /// As the textbook makes it.
    fn randomness(key: &PrivateKey, r: u64) -> Randomness {
        Randomness(Zeroizing::new(key.public.residue(r.into()).pow(key.public.modulus.as_ref())))
    }

    #[test]
    fn vector() {
        let key = small_key();
        let ciphertext = key.public().encrypt(-42, randomness(&key, 123_456_789));
        let expected = concat!(
            "b428b3a55379290b5eb608afa28865fa4a0f59a8ac945049acaf1a69b0f2dce7",
            "029e6de73b74810e867463012795179b65b6e5fc272694df485aed127b01dbac"
        );
        assert_eq!(hex::encode(ciphertext.to_bytes()), expected);
    }

    #[test]
    fn sums_and_multiples_are_right_or_overflow() {
        let (key, mut random) = (roomy_key(), fastrand::Rng::with_seed(1));
        let mut values = vec![0, 1, -1, i128::MAX, i128::MIN];
        values.extend((0..10).map(|_| random.i128(..) >> random.u32(..128)));
        for &a in &values {
            let one = encrypt(&key, a);
            assert_eq!(key.decrypt(&key.public().add(&one, &key.public().spoiled(key.precompute()))), None);
            for &b in &values {
                assert_eq!(key.decrypt(&key.public().add(&one, &encrypt(&key, b))), a.checked_add(b));
            }
            for factor in [0, 1, -1, i128::MIN, random.i64(..).into()] {
                assert_eq!(key.decrypt(&key.public().scale(&one, factor)), a.checked_mul(factor));
            }
        }
    }

    #[test]
    fn equal_values_show_only_if_randomness_repeats() {
        let key = small_key();
        assert_ne!(encrypt(&key, 7), encrypt(&key, 7));
        let reused = || key.public().encrypt(7, randomness(&key, 5));
        assert_eq!(reused(), reused());
    }

    #[test]
    fn keys_have_full_size() {
        assert!(PrivateKey::with_bits(2047).is_none());
        let key = PrivateKey::generate();
        assert_eq!(key.public().modulus.bit_width(), 3072);
        let (stored, public) = (encrypt(&key, -5).to_bytes(), PublicKey::from_bytes(&key.public.to_bytes()).unwrap());
        assert!(stored.len() == CIPHERTEXT_BYTES && public.read(&stored[8..]).is_none());
        let sum = public.add(&public.zero(), &public.read(&stored).unwrap());
        assert_eq!(PrivateKey::from_bytes(&key.to_bytes()).unwrap().decrypt(&sum), Some(-5));
    }
}
