//! The two loops in which training spends its time. The compiler vectorises them badly by itself.
//! `N` is a multiple of 16.

#[cfg(not(all(target_arch = "x86_64", target_feature = "fma")))]
pub use portable::*;
#[cfg(all(target_arch = "x86_64", target_feature = "fma"))]
pub use x86::*;

#[cfg(not(all(target_arch = "x86_64", target_feature = "fma")))]
mod portable {
    pub fn add<const N: usize>(sums: &mut [f32; N], factor: f32, row: &[f32; N]) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += factor * weight);
    }

    pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "fma"))]
mod x86 {
    use std::arch::x86_64::*;

    #[inline(always)]
    pub fn add<const N: usize>(sums: &mut [f32; N], factor: f32, row: &[f32; N]) {
        for (sums, row) in sums.as_chunks_mut::<8>().0.iter_mut().zip(row.as_chunks::<8>().0) {
            // SAFETY: the target has FMA and so AVX, and each pointer is to eight values.
            unsafe {
                let (old, row) = (_mm256_loadu_ps(sums.as_ptr()), _mm256_loadu_ps(row.as_ptr()));
                _mm256_storeu_ps(
                    sums.as_mut_ptr(),
                    _mm256_fmadd_ps(row, _mm256_set1_ps(factor), old),
                );
            }
        }
    }

    #[inline(always)]
    pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
        // SAFETY: as above.
        unsafe {
            let mut sums = [_mm256_setzero_ps(); 2];
            let pairs = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
            for (index, (a, b)) in pairs.enumerate() {
                let (a, b) = (_mm256_loadu_ps(a.as_ptr()), _mm256_loadu_ps(b.as_ptr()));
                sums[index % 2] = _mm256_fmadd_ps(a, b, sums[index % 2]);
            }
            let eight = _mm256_add_ps(sums[0], sums[1]);
            let four = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps::<1>(eight));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        }
    }
}
