//! What flows between layers: a number for each square and channel.

use bytemuck::{Pod, Zeroable};

/// How many channels are summed at once. They fill four AVX-512 registers or eight of AVX2.
pub(super) const GROUP: usize = 64;

/// Aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Group(pub [f32; GROUP]);

impl Group {
    /// A bit for each channel that is above zero.
    #[inline(always)]
    pub fn positive(&self) -> u64 {
        let mut bits = 0;
        for channel in 0..GROUP {
            bits |= u64::from(self.0[channel] > 0.0) << channel;
        }
        bits
    }
}

/// Stored by square, with each square's channels padded with zeros to whole groups.
pub(super) struct Planes {
    pub groups: Vec<Group>,
}

impl Planes {
    pub fn zeros(channels: usize) -> Self {
        Self { groups: vec![Group::zeroed(); 64 * channels.div_ceil(GROUP)] }
    }

    #[inline(always)]
    pub fn groups_per_square(&self) -> usize {
        self.groups.len() / 64
    }

    pub fn at(&self, square: usize) -> &[f32] {
        let count = self.groups_per_square();
        bytemuck::cast_slice(&self.groups[square * count..][..count])
    }

    pub fn at_mut(&mut self, square: usize) -> &mut [f32] {
        let count = self.groups_per_square();
        bytemuck::cast_slice_mut(&mut self.groups[square * count..][..count])
    }
}
