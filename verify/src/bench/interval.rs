//! A median and its confidence interval, with no assumption about the noise.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The chance that the true median lies outside an interval.
const RISK: f64 = 0.01;

/// An estimate, and a 99% confidence interval around it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The estimate.
    pub median: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// The median of independent samples, unless they are too few to bound it.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted = Vec::from_iter(samples);
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let outside = samples_outside(sorted.len())?;
        let median = sorted[last / 2].midpoint(sorted[last.div_ceil(2)]);
        Some(Self { low: sorted[outside], median, high: sorted[last - outside] })
    }

    /// This quantity over another. Both must be positive.
    pub fn over(self, other: Self) -> Self {
        let median = self.median / other.median;
        Self { low: self.low / other.high, median, high: self.high / other.low }
    }

    /// The same, widened if need be to hold `value`.
    pub fn including(self, value: f64) -> Self {
        Self { low: self.low.min(value), high: self.high.max(value), ..self }
    }

    /// The distance between the ends, as a part of the lower one.
    pub fn width(self) -> f64 {
        self.high / self.low - 1.0
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2} ({:.2} to {:.2})", self.median, self.low, self.high)
    }
}

/// How many samples may lie beyond each end. The count below the true median is binomial.
fn samples_outside(samples: usize) -> Option<usize> {
    // In logarithms, since 2^-samples underflows.
    let mut log_chance = samples as f64 * 0.5f64.ln();
    let mut tail = 0.0;
    let is_unlikely = |&below: &usize| {
        tail += log_chance.exp();
        log_chance += ((samples - below) as f64 / (below + 1) as f64).ln();
        tail <= RISK / 2.0
    };
    (0..samples).take_while(is_unlikely).last()
}

#[test]
fn the_ends_are_those_of_the_sign_test() {
    // The critical values of the two-sided sign test at 1%.
    let expected = [None, Some(0), Some(3), Some(15), Some(36), Some(458)];
    assert_eq!([7, 8, 20, 50, 100, 1000].map(samples_outside), expected);
    let interval = Interval::of((1..=20).rev().map(f64::from));
    assert_eq!(interval, Some(Interval { low: 4.0, median: 10.5, high: 17.0 }));
}
