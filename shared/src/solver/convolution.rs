//! The (max, +) convolution: the best way to share each budget between two curves,
//! `c[n] = max over k of a[n − k] + b[k]`.
//!
//! It is exact, yet seldom quadratic. Long curves are nearly concave, so the search starts from
//! the split that is best for their concave envelopes and stops where those can no longer win.

/// Below this length, trying every split is quicker than finding envelopes.
const SHORT: usize = 24;

/// The best sum for each budget up to `limit`. How much of it `b` gets is added to `splits`.
pub(super) fn convolve(a: &[f64], b: &[f64], limit: usize, splits: &mut Vec<u32>) -> Vec<f64> {
    let totals = 0..(a.len() + b.len() - 1).min(limit + 1);
    let feasible = |total: usize| (total.saturating_sub(a.len() - 1), total.min(b.len() - 1));
    let mut record = |(sum, split): (f64, usize)| {
        splits.push(split as u32);
        sum
    };
    let better = |best: (f64, usize), total: usize, split: usize| {
        let sum = a[total - split] + b[split];
        if sum > best.0 { (sum, split) } else { best }
    };
    let none = (f64::NEG_INFINITY, 0);

    if a.len().min(b.len()) <= SHORT {
        let best = |total| {
            let (least, most) = feasible(total);
            (least..most + 1).fold(none, |best, split| better(best, total, split))
        };
        return totals.map(|total| record(best(total))).collect();
    }
    let (over_a, over_b) = (envelope(a), envelope(b));
    let mut peak = 0;
    let best = |total: usize| {
        let (least, most) = feasible(total);
        let bound = |split: usize| over_a[total - split] + over_b[split];
        peak = least.max(peak);
        while peak < most && bound(peak + 1) > bound(peak) {
            peak += 1;
        }
        let mut best = better(none, total, peak);
        let mut split = peak;
        while split > least && bound(split - 1) > best.0 {
            split -= 1;
            best = better(best, total, split);
        }
        split = peak;
        while split < most && bound(split + 1) > best.0 {
            split += 1;
            best = better(best, total, split);
        }
        record(best)
    };
    totals.map(best).collect()
}

/// The least concave curve that is nowhere below `curve`.
fn envelope(curve: &[f64]) -> Vec<f64> {
    let slope = |from: usize, to: usize| (curve[to] - curve[from]) / (to - from) as f64;
    let mut corners = vec![0];
    for next in 1..curve.len() {
        while let [.., before, last] = corners[..]
            && slope(before, last) < slope(last, next)
        {
            corners.pop();
        }
        corners.push(next);
    }
    let mut over = curve.to_vec();
    for pair in corners.windows(2).filter(|pair| pair[1] > pair[0] + 1) {
        let (from, rise) = (pair[0], slope(pair[0], pair[1]));
        (from + 1..pair[1]).for_each(|at| over[at] = curve[from] + rise * (at - from) as f64);
    }
    over
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_curves_get_the_best_of_all_splits() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut curve = || {
                let (mut height, decay) = (0.0, rng.f64());
                let step = |at: usize| {
                    let rise = if rng.u8(..3) == 0 { 0.0 } else { rng.f64() };
                    let next = height + rise / (1.0 + decay * at as f64);
                    std::mem::replace(&mut height, next)
                };
                (0..150).map(step).collect::<Vec<f64>>()
            };
            let (a, b) = (curve(), curve());
            let (a, b) = (&a[..rng.usize(1..150)], &b[..rng.usize(1..150)]);
            let mut splits = Vec::new();
            let sums = convolve(a, b, 200, &mut splits);
            assert_eq!(sums.len(), (a.len() + b.len() - 1).min(201));
            for (total, (&sum, split)) in sums.iter().zip(splits).enumerate() {
                let all = (0..=total).filter_map(|i| Some(a.get(total - i)? + b.get(i)?));
                assert!((sum - all.fold(0.0, f64::max)).abs() < 1e-12);
                assert_eq!(sum, a[total - split as usize] + b[split as usize]);
            }
        }
    }
}
