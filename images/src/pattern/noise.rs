//! Randomness as a function of position, so that texels can be painted in any order.

/// A hash of everything that it was derived from.
#[derive(Clone, Copy)]
pub struct Seed(u64);

impl Seed {
    pub fn new(seed: u64) -> Self {
        Self(seed).with(0)
    }

    /// An independent seed for each `key`, by SplitMix64's mixer.
    #[inline]
    pub fn with(self, key: u32) -> Self {
        let mut hash =
            self.0.wrapping_add((u64::from(key) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        hash = (hash ^ hash >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        hash = (hash ^ hash >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(hash ^ hash >> 31)
    }

    /// An independent seed for each texel.
    #[inline]
    pub fn at(self, [x, y, z]: [u32; 3]) -> Self {
        self.with(x).with(y).with(z)
    }

    /// A number from 0 up to 1 for each `key`.
    #[inline]
    pub fn number(self, key: u32) -> f32 {
        (self.with(key).0 >> 40) as f32 / (1 << 24) as f32
    }

    /// Smooth noise from 0 to 1, with `cells` features across each unit of `u` and `v`. It tiles.
    pub fn smooth(self, cells: u32, u: f32, v: f32) -> f32 {
        let [(left, right, across), (top, bottom, down)] = [u, v].map(|coordinate| {
            // The added tile keeps it positive, where a cast rounds down.
            let position = (coordinate + 1.0) * cells as f32;
            let cell = position as u32;
            (cell % cells, (cell + 1) % cells, ease(position - cell as f32))
        });
        let row = |y| mix(self.number(y * cells + left), self.number(y * cells + right), across);
        mix(row(top), row(bottom), down)
    }

    /// Octaves of smooth noise, each three times as fine as the last.
    pub fn cloud(self, cells: u32, octaves: u32, u: f32, v: f32) -> f32 {
        (0..octaves).rev().fold(0.5, |finer, octave| {
            mix(self.with(octave).smooth(cells * 3u32.pow(octave), u, v), finer, 0.5)
        })
    }
}

#[inline]
pub fn mix(from: f32, to: f32, amount: f32) -> f32 {
    from + (to - from) * amount
}

/// Rises smoothly from 0 at 0 to 1 at 1.
#[inline]
pub fn ease(amount: f32) -> f32 {
    let amount = amount.clamp(0.0, 1.0);
    amount * amount * (3.0 - 2.0 * amount)
}
