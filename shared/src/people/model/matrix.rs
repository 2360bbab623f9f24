//! Weights, and sums of them that are added up in one order on every CPU.

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub width: usize,
    /// Row by row.
    pub weights: Vec<f32>,
}

impl Matrix {
    pub fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.width..][..self.width]
    }

    pub fn dot(&self, row: usize, values: &[f32]) -> f32 {
        values.iter().zip(self.row(row)).map(|(value, weight)| value * weight).sum()
    }

    /// Adds each of some rows, times its factor, to `sums`.
    pub fn add(&self, rows: impl Iterator<Item = (usize, f32)>, sums: &mut [f32]) {
        for (row, factor) in rows.filter(|&(_, factor)| factor != 0.0 && self.width > 0) {
            sums.iter_mut().zip(self.row(row)).for_each(|(sum, weight)| *sum += factor * weight);
        }
    }

    /// The product of the row vector `inputs` and this.
    pub fn times(&self, inputs: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut sums = vec![0.0; self.width];
        self.add(inputs.enumerate(), &mut sums);
        sums
    }
}
