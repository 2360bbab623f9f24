//! Runs a loop with the widest vectors that this CPU has.
//!
//! The compiler may use wider instructions, but never reorders or fuses floating-point operations,
//! so every choice gives the same bits.

/// The most bits that a vector may have. The CPU may have only narrower ones.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) struct Vectors(pub u32);

impl Vectors {
    /// Only what is inlined into `work` gains, so it and what it calls are `#[inline(always)]`.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("bmi1") {
            if self.0 >= 512 && is_x86_feature_detected!("avx512f") {
                // SAFETY: the CPU has AVX-512 and BMI1.
                return unsafe { with_avx512(work) };
            } else if self.0 >= 256 && is_x86_feature_detected!("avx2") {
                // SAFETY: the CPU has AVX2 and BMI1.
                return unsafe { with_avx2(work) };
            }
        }
        work()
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
