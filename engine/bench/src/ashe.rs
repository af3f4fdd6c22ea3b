//! What encrypting a value costs, beside a bare pass of AES over the same bytes.

use std::hint::black_box;
use std::time::Instant;

use hadal_crypto::SchemeKey;
use hadal_schemes::ashe::{self, Ashe};
use hadal_schemes::paillier::PrivateKey;

use crate::data::random;
use crate::{Result, Settings};

/// As in an import, each key encrypts about a segment's worth.
const KEY_VALUES: usize = 1 << 20;
/// Few, because each takes milliseconds.
const PAILLIER_VALUES: usize = 20;

pub(crate) fn run(settings: &Settings) -> Result<()> {
    let plain: Vec<u64> = (0..KEY_VALUES as u64).map(|row| random(row, 0)).collect();
    let (keys, private) = (((settings.scale * 100.0) as usize).max(1), PrivateKey::generate());
    let mut best = [f64::INFINITY; 4];
    for _ in 0..settings.runs {
        let [bare, additive] = symmetric(&plain, keys)?;
        let [precomputing, encrypting] = paillier(&private, &plain[..PAILLIER_VALUES])?;
        for (best, seconds) in best.iter_mut().zip([bare, additive, precomputing, encrypting]) {
            *best = best.min(seconds);
        }
    }
    println!("\nEncrypting 64-bit values: {}, and {PAILLIER_VALUES} with Paillier", keys * KEY_VALUES);
    println!("{:24}  {:>14}  {:>14}", "", "ns a value", "ratio");
    let names = ["AES in counter mode", "ASHE", "Paillier, precomputing", "Paillier, encrypting"];
    for (name, seconds) in names.into_iter().zip(best) {
        println!("{name:24}  {:14.2}  {:14.2}", seconds * 1e9, seconds / best[0]);
    }
    Ok(())
}

/// Seconds a value, for counter mode and for ASHE. Both include the key schedule.
fn symmetric(plain: &[u64], keys: usize) -> Result<[f64; 2]> {
    let (mut cells, mut stream, mut seconds) = (plain.to_vec(), vec![0u64; plain.len() + 1], [0.0; 2]);
    for _ in 0..keys {
        let key = SchemeKey::generate();
        cells.copy_from_slice(plain);
        let started = Instant::now();
        ashe::counter_mode(&key, black_box(&mut cells[..]));
        seconds[0] += started.elapsed().as_secs_f64();

        cells.copy_from_slice(plain);
        let started = Instant::now();
        Ashe::new(&key).encrypt(black_box(&mut cells[..]));
        seconds[1] += started.elapsed().as_secs_f64();

        // A pad is the difference of two neighbouring words of the keystream.
        stream.fill(0);
        ashe::counter_mode(&key, &mut stream);
        let opened = cells.iter().zip(stream.windows(2)).map(|(cell, at)| cell.wrapping_add(at[0]).wrapping_sub(at[1]));
        if !opened.eq(plain.iter().copied()) {
            return Err("ASHE does not decrypt to the values".into());
        }
    }
    Ok(seconds.map(|seconds: f64| seconds / (keys * plain.len()) as f64))
}

/// Seconds a value, to precompute its randomness and then to encrypt it.
fn paillier(private: &PrivateKey, plain: &[u64]) -> Result<[f64; 2]> {
    let public = private.public();
    let started = Instant::now();
    let randomness: Vec<_> = plain.iter().map(|_| private.precompute()).collect();
    let precomputing = started.elapsed().as_secs_f64();
    let started = Instant::now();
    let cells: Vec<_> =
        plain.iter().zip(randomness).map(|(value, own)| public.encrypt(i128::from(*value), own)).collect();
    let encrypting = started.elapsed().as_secs_f64();
    let sum = cells.into_iter().reduce(|sum, cell| public.add(&sum, &cell)).and_then(|sum| private.decrypt(&sum));
    if sum != Some(plain.iter().map(|value| i128::from(*value)).sum::<i128>()) {
        return Err("Paillier does not decrypt to the sum of the values".into());
    }
    Ok([precomputing, encrypting].map(|seconds| seconds / plain.len() as f64))
}
