//! Four words at once. A *mask* is all ones or all zeros in each lane.

pub(crate) const SIGN: u64 = 1 << 63;

pub(crate) trait Lanes: Copy {
    fn of(words: [u64; 4]) -> Self;
    fn words(self) -> [u64; 4];
    fn add(self, other: Self) -> Self;
    fn subtract(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shift_left(self, by: Self) -> Self;
    fn shift_right(self, by: Self) -> Self;
    /// These two give masks. `exceeds` reads the words as signed.
    fn exceeds(self, other: Self) -> Self;
    fn equals(self, other: Self) -> Self;
    /// By a mask.
    fn select(self, yes: Self, no: Self) -> Self;
    fn transpose(square: [Self; 4]) -> [Self; 4];

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self::of([word; 4])
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self {
        other.xor(Self::splat(SIGN)).exceeds(self.xor(Self::splat(SIGN)))
    }
}

/// A mask of which the compiler knows nothing. If it knew, it would turn a choice by it into a branch.
#[inline(always)]
pub(crate) fn mask_of(bit: u64) -> u64 {
    let mut mask = bit.wrapping_neg();
    // SAFETY: there is no instruction.
    unsafe { std::arch::asm!("/* {0} */", inout(reg) mask, options(pure, nomem, nostack, preserves_flags)) };
    mask
}

/// The borrow out of `a - b`.
#[inline(always)]
pub(crate) fn is_below(a: u64, b: u64) -> u64 {
    ((!a & b) | (!(a ^ b) & a.wrapping_sub(b))) >> 63
}

#[derive(Clone, Copy)]
pub(crate) struct Portable([u64; 4]);

macro_rules! lane_by_lane {
    ($($name:ident |$a:ident, $b:ident| $word:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            #[inline(always)]
            fn lane($a: u64, $b: u64) -> u64 {
                $word
            }
            let (a, b) = (self.0, other.0);
            Self([lane(a[0], b[0]), lane(a[1], b[1]), lane(a[2], b[2]), lane(a[3], b[3])])
        }
    )*};
}

impl Lanes for Portable {
    lane_by_lane! {
        add |a, b| a.wrapping_add(b);
        subtract |a, b| a.wrapping_sub(b);
        multiply |a, b| u64::from(a as u32) * u64::from(b as u32);
        and |a, b| a & b;
        or |a, b| a | b;
        xor |a, b| a ^ b;
        shift_left |a, b| a.wrapping_shl(b as u32) & mask_of(is_below(b, 64));
        shift_right |a, b| a.wrapping_shr(b as u32) & mask_of(is_below(b, 64));
        exceeds |a, b| mask_of(is_below(b ^ SIGN, a ^ SIGN));
        equals |a, b| mask_of(is_below(a ^ b, 1));
    }

    #[inline(always)]
    fn of(words: [u64; 4]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn words(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        no.xor(self.and(yes.xor(no)))
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let across = |lane: usize| Self([a.0[lane], b.0[lane], c.0[lane], d.0[lane]]);
        [across(0), across(1), across(2), across(3)]
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;

#[cfg(target_arch = "x86_64")]
mod avx2 {
    //! SAFETY, of every block here: the type is used only under `on_avx2`, and any 32 bytes are a valid vector.

    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[derive(Clone, Copy)]
    pub(crate) struct Avx2(__m256i);

    macro_rules! instructions {
        ($($name:ident $intrinsic:ident),*) => {$(
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        )*};
    }

    impl super::Lanes for Avx2 {
        instructions!(add _mm256_add_epi64, subtract _mm256_sub_epi64, multiply _mm256_mul_epu32);
        instructions!(and _mm256_and_si256, or _mm256_or_si256, xor _mm256_xor_si256);
        instructions!(shift_left _mm256_sllv_epi64, shift_right _mm256_srlv_epi64);
        instructions!(exceeds _mm256_cmpgt_epi64, equals _mm256_cmpeq_epi64);

        #[inline(always)]
        fn of(words: [u64; 4]) -> Self {
            Self(unsafe { transmute::<[u64; 4], __m256i>(words) })
        }

        #[inline(always)]
        fn words(self) -> [u64; 4] {
            unsafe { transmute(self.0) }
        }

        #[inline(always)]
        fn select(self, yes: Self, no: Self) -> Self {
            Self(unsafe { _mm256_blendv_epi8(no.0, yes.0, self.0) })
        }

        #[inline(always)]
        fn transpose([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
            unsafe {
                let (even, odd) = (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
                let (later_even, later_odd) = (_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
                [
                    Self(_mm256_permute2x128_si256::<0x20>(even, later_even)),
                    Self(_mm256_permute2x128_si256::<0x20>(odd, later_odd)),
                    Self(_mm256_permute2x128_si256::<0x31>(even, later_even)),
                    Self(_mm256_permute2x128_si256::<0x31>(odd, later_odd)),
                ]
            }
        }
    }
}
