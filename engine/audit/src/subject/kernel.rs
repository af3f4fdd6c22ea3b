//! The planted leaks. The module has the kernels' name, so that the scan of instructions reads it too.

use std::hint::black_box;

use hadal_audit::Plant;

#[inline(never)]
pub fn leak(plant: Plant, secret: u8) {
    match plant {
        Plant::Branch => (0..secret).for_each(|turn| _ = black_box(turn)),
        Plant::Index => _ = black_box(black_box(&[0u8; 256])[usize::from(secret)]),
        Plant::Division => _ = black_box(u32::from(secret) / (black_box(2) | 1)),
        Plant::UnpaddedMessage => {}
    }
}

/// A message's length without its zeros, as compression would make it.
pub fn unpadded(message: &[u8]) -> usize {
    message.iter().filter(|byte| **byte != 0).count()
}
