//! Runs a loop with the widest vectors that this CPU has.
//!
//! The compiler may use wider instructions, but never reorders or fuses floating-point operations,
//! so every choice gives the same bits.

/// A set of instructions that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vectors(Instructions);

#[derive(Clone, Copy, Debug)]
enum Instructions {
    /// What every CPU of the architecture has, such as SSE2 or NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    /// Narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let candidates = [
            (Instructions::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Avx2,
                is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1"),
            ),
            #[cfg(target_arch = "x86_64")]
            (
                Instructions::Avx512,
                is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("bmi1"),
            ),
        ];
        candidates.into_iter().filter_map(|(set, present)| present.then_some(Self(set)))
    }

    pub fn widest() -> Self {
        Self::available().last().unwrap_or(Self(Instructions::Baseline))
    }

    /// Only what is inlined into `work` gains, so it and what it calls are `#[inline(always)]`.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Instructions::Baseline => work(),
            // SAFETY: only `available` makes this value, and it found AVX2 and BMI1.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: only `available` makes this value, and it found AVX-512 and BMI1.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,bmi1")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Asks for `value` to be brought into the second-level cache. Stable Rust can ask only on x86.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(super) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>().div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        let address = std::ptr::from_ref(value).cast::<i8>().wrapping_add(line * 64);
        // SAFETY: every x86-64 has SSE, and a prefetch cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address) };
    }
}
