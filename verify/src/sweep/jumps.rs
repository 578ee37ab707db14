//! Closes in on the values of a variable at which the original's picture jumps.
//!
//! That is where a threshold lies that the shader computes. A port that has it a little elsewhere differs
//! only between the two, and halving towards one of them has to land there.

use super::axis::Axis;

/// The jumps that are followed, the plainest first.
const FOLLOWED: usize = 8;
/// A change of less than this part of a picture may be rounding.
const LEAST: f64 = 1e-5;

/// A value of the variable, and the sum of the original's outputs there.
#[derive(Clone, Copy)]
struct Point {
    place: u64,
    value: f64,
    sum: f64,
}

/// Two points with a jump between them.
struct Bracket {
    ends: [Point; 2],
    /// That of the sums beside it.
    slope: f64,
    /// Its first height. What falls far below that was only steep.
    height: f64,
}

/// The search along one variable.
pub struct Jumps {
    /// `None` until the first values have been tried.
    brackets: Option<Vec<Bracket>>,
    /// The places between the ends at which a jump counts as found.
    finest: u64,
}

fn slope([a, b]: [Point; 2]) -> f64 {
    (b.sum - a.sum) / (b.value - a.value)
}

/// What a slope leaves unexplained between two points.
fn height([a, b]: [Point; 2], slope: f64) -> f64 {
    (b.sum - a.sum - slope * (b.value - a.value)).abs()
}

impl Jumps {
    pub fn new(finest: u64) -> Self {
        Self { brackets: None, finest }
    }

    /// The middle of each bracket.
    pub fn next(&self) -> impl Iterator<Item = u64> {
        self.brackets.iter().flatten().map(|it| it.ends[0].place.midpoint(it.ends[1].place))
    }

    /// Takes in the sums at some places, which are in order.
    pub fn take(&mut self, axis: &Axis, places: &[u64], sums: &[f64]) {
        let point =
            |(&place, &sum)| Point { place, value: axis.component.decode(axis.nth(place)), sum };
        let points = places.iter().zip(sums).map(point);
        let points = Vec::from_iter(points.filter(|it| it.value.is_finite() && it.sum.is_finite()));
        match &mut self.brackets {
            None => self.brackets = Some(brackets(&points)),
            Some(brackets) => brackets.retain_mut(|it| it.halve(&points)),
        }
        let is_wide = |it: &Bracket| it.ends[1].place - it.ends[0].place > self.finest;
        self.brackets.iter_mut().for_each(|it| it.retain(is_wide));
    }
}

impl Bracket {
    /// Keeps the half with the jump, and says whether there still is one.
    fn halve(&mut self, points: &[Point]) -> bool {
        let [low, high] = self.ends;
        let Some(&middle) = points.iter().find(|it| it.place == low.place.midpoint(high.place))
        else {
            return false;
        };
        let is_low = height([low, middle], self.slope) > height([middle, high], self.slope);
        self.ends = if is_low { [low, middle] } else { [middle, high] };
        height(self.ends, self.slope) > self.height / 4.0
    }
}

/// The gaps that the slope of neither neighbour explains.
fn brackets(points: &[Point]) -> Vec<Bracket> {
    let gaps = Vec::from_iter(points.array_windows().copied());
    let each = gaps.iter().enumerate().filter_map(|(at, &ends)| {
        let beside = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|it| gaps.get(it));
        let slopes = beside.map(|&it| slope(it)).filter(|it| it.is_finite()).chain([0.0]);
        let slope = slopes.min_by(|&a, &b| height(ends, a).total_cmp(&height(ends, b)))?;
        let (height, size) = (height(ends, slope), ends[0].sum.abs().max(ends[1].sum.abs()));
        (height > LEAST * size).then_some((height / size, Bracket { ends, slope, height }))
    });
    let mut all = Vec::from_iter(each);
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    all.into_iter().take(FOLLOWED).map(|it| it.1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use casefile::{Component, Domain, Encoding};

    /// The values that are asked for after the first, along 1 to 2.
    fn asked(picture: impl Fn(f64) -> f64) -> Vec<f64> {
        let float = Component { first_bit: 0, bits: 32, encoding: Encoding::Float };
        let [min, max] = [1.0_f32, 2.0].map(|it| it.to_bits().into());
        let axis = Axis::new(float, &Domain::Interval { min, max, log: false });
        let value = |&place: &u64| float.decode(axis.nth(place));
        let (mut jumps, mut places, mut asked) = (Jumps::new(1), axis.probes(50), Vec::new());
        while !places.is_empty() {
            jumps.take(&axis, &places, &Vec::from_iter(places.iter().map(value).map(&picture)));
            places = jumps.next().collect();
            asked.extend(places.iter().map(value));
        }
        asked
    }

    #[test]
    fn a_small_step_on_a_steep_slope_is_found_to_the_bit() {
        let found = asked(|x| 100.0 * x + if x < 1.2345 { 0.0 } else { -0.1 });
        assert!((found.last().unwrap() - 1.2345).abs() < 2e-7, "{found:?}");
    }

    #[test]
    fn a_curve_is_soon_given_up() {
        assert!(asked(|x| (9.0 * x).sin() + 2.0).len() < 5 * FOLLOWED);
    }
}
