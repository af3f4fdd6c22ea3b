//! All the code that touches secret words. Each kernel is written once over four lanes, and compiled twice: for AVX2,
//! and portably. None may branch on a word, index by one, divide, or use floats; `hadal-audit` holds the compiled code
//! to that.

mod exchange;
mod lanes;
mod program;
mod scan;
mod transfer;

pub(crate) use exchange::{Buffer, GROUP_ROWS, Pass, Quads, Rule, Shape};
use lanes::{Lanes, Portable};
pub(crate) use program::{Program, Registers};
pub(crate) use scan::Scan;
pub(crate) use transfer::{Narrow, Widen};

/// Rows that a kernel takes at once, so that a circuit's live wires stay in the first cache.
pub(crate) const TILE: usize = 128;

/// Which compilation of the kernels runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path {
    is_avx2: bool,
}

pub(crate) trait Kernel {
    /// Every implementation is `inline(always)`, so that it is compiled with its path's instructions.
    fn run<V: Lanes>(self);
}

impl Path {
    pub const PORTABLE: Self = Self { is_avx2: false };

    pub fn fastest() -> Self {
        #[cfg(target_arch = "x86_64")]
        let is_avx2 = std::arch::is_x86_feature_detected!("avx2");
        #[cfg(not(target_arch = "x86_64"))]
        let is_avx2 = false;
        Self { is_avx2 }
    }

    /// Those that this processor has.
    pub fn all() -> Vec<Self> {
        let mut paths = vec![Self::PORTABLE, Self::fastest()];
        paths.dedup();
        paths
    }

    pub fn name(self) -> &'static str {
        if self.is_avx2 { "avx2" } else { "portable" }
    }

    /// Runs ordinary code with this path's instructions, as far as it is inlined.
    pub fn inlining(self, work: impl FnOnce()) {
        struct Inlined<F>(F);
        impl<F: FnOnce()> Kernel for Inlined<F> {
            #[inline(always)]
            fn run<V: Lanes>(self) {
                self.0()
            }
        }
        self.run(Inlined(work))
    }

    pub(crate) fn run(self, kernel: impl Kernel) {
        #[cfg(target_arch = "x86_64")]
        if self.is_avx2 {
            // SAFETY: only `fastest` sets the flag, once it has found AVX2.
            return unsafe { on_avx2(kernel) };
        }
        portably(kernel)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline(never)]
fn on_avx2(kernel: impl Kernel) {
    kernel.run::<lanes::Avx2>()
}

#[inline(never)]
fn portably(kernel: impl Kernel) {
    kernel.run::<Portable>()
}
