//! Turns one knob until the operands of a comparison meet.

use crate::pair::{Error, plan::Kind, search::watcher::Seen};
use d3d11::Scalar;
use std::cmp::Ordering;

/// The most settings that are tried. Bisection alone needs 32.
const ATTEMPTS: usize = 48;
/// The secant steps that are taken before the operands have been seen to cross.
const BLIND_SECANTS: usize = 4;
/// Settings to try when no secant leads anywhere.
const FAR_SETTINGS: [f64; 6] = [0.0, 1.0, -1.0, 300.0, -300.0, 0.002];
/// Beyond rounding, but well short of a constant that is wrong in its fifth digit.
const NEAR_ULPS: f64 = 44.0;

/// The values that a knob can take, in order.
#[derive(Clone, Copy)]
pub struct Axis(pub Kind);

impl Axis {
    fn value(self, bits: u32) -> f64 {
        if self.0.is_float() { f32::from_bits(bits).into() } else { bits.cast_signed().into() }
    }

    fn bits(self, value: f64) -> Option<u32> {
        let bits = if self.0.is_float() {
            (value as f32 + 0.0).to_bits()
        } else {
            value.round() as i64 as u32
        };
        (value.is_finite() && self.0.admits(bits)).then_some(bits)
    }

    /// Halfway, and among floats of unlike sizes halfway in exponent.
    fn between(self, a: f64, b: f64) -> f64 {
        let [small, large] = [a.abs().min(b.abs()), a.abs().max(b.abs())];
        if self.0.is_float() && a * b > 0.0 && large > 4.0 * small {
            (a * b).sqrt().copysign(a)
        } else {
            a.midpoint(b)
        }
    }

    /// The settings just to either side of one, and then those well to either side.
    pub fn around(self, bits: u32) -> [[Option<u32>; 2]; 2] {
        let value = self.value(bits);
        let steps = match self.0.is_float() {
            true if value == 0.0 => [1e-6, 0.375],
            true => [value * NEAR_ULPS * f64::from(f32::EPSILON) * 0.7, value * 0.375],
            false => [1.0, 3.0],
        };
        steps.map(|step| [value - step, value + step].map(|it| self.bits(it)))
    }
}

/// The setting at which the operands are equal, or else next to where they cross. `start` is the
/// setting at which `seen` was seen, and `try_setting` tells what another one gives.
pub fn meet(
    axis: Axis,
    start: u32,
    seen: &Seen,
    mut try_setting: impl FnMut(u32) -> Result<Option<Seen>, Error>,
) -> Result<Option<u32>, Error> {
    let Some(gap) = seen.gap() else { return Ok(None) };
    if gap == 0.0 {
        return Ok(Some(start));
    }
    for bits in grafts(axis, start, seen) {
        if try_setting(bits)?.is_some_and(|it| it.outcome() == Some(Ordering::Equal)) {
            return Ok(Some(bits));
        }
    }

    let mut tried = vec![start];
    // The closest points on the side of the start, the latest last; and the closest across.
    let (mut near, mut across) = (vec![(axis.value(start), gap)], None);
    let first_step = axis.around(start)[1].into_iter().flatten().next_back();
    let mut fallbacks = first_step.map(|it| axis.value(it)).into_iter().chain(FAR_SETTINGS);
    let mut secants = 0;
    for attempt in 0..ATTEMPTS {
        let is_new = |bits: &u32| !tried.contains(bits);
        let secant = |(a, at_a): (f64, f64), (b, at_b): (f64, f64)| {
            // Stepping from the closer point keeps the digits of a root far smaller than either.
            let (from, gap) = if at_a.abs() < at_b.abs() { (a, at_a) } else { (b, at_b) };
            axis.bits(from - gap * (b - a) / (at_b - at_a)).filter(is_new)
        };
        let last = near[near.len() - 1];
        let next = match (across, &near[..]) {
            (Some(across), _) => {
                let guess = secant(last, across).filter(|_| attempt % 3 != 2);
                let Some(next) =
                    guess.or_else(|| axis.bits(axis.between(last.0, across.0)).filter(is_new))
                else {
                    return Ok(axis.bits(across.0));
                };
                Some(next)
            }
            (None, &[.., before, _]) if secants < BLIND_SECANTS => {
                secant(before, last).inspect(|_| secants += 1)
            }
            _ => None,
        };
        let Some(bits) = next.or_else(|| fallbacks.find_map(|it| axis.bits(it).filter(is_new)))
        else {
            break;
        };
        tried.push(bits);
        match try_setting(bits)?.and_then(|it| it.gap()) {
            Some(0.0) => return Ok(Some(bits)),
            Some(there) if (there < 0.0) != (gap < 0.0) => across = Some((axis.value(bits), there)),
            Some(there) => near.push((axis.value(bits), there)),
            None if across.is_some() => break,
            None => {}
        }
    }
    Ok(across.and_then(|(value, _)| axis.bits(value)))
}

/// The setting at which a gap that never closes is least, if it is a parabola as a squared distance
/// is. `try_setting` gives the gap.
pub fn approach(
    axis: Axis,
    start: u32,
    gap: f64,
    mut try_setting: impl FnMut(u32) -> Result<Option<f64>, Error>,
) -> Result<Option<u32>, Error> {
    let (middle, step) = (axis.value(start), axis.value(start).abs().max(1.0) / 4.0);
    let mut gap_at = |value| axis.bits(value).map_or(Ok(None), &mut try_setting);
    let Some((below, above)) = gap_at(middle - step)?.zip(gap_at(middle + step)?) else {
        return Ok(None);
    };
    let bend = below + above - 2.0 * gap;
    Ok(axis.bits(middle + step * (below - above) / (2.0 * bend)).filter(|_| bend * gap > 0.0))
}

/// Where one operand is the knob itself, or a field of its bits: the knob with the other in its place.
fn grafts(axis: Axis, start: u32, seen: &Seen) -> Vec<u32> {
    let [left, right] = seen.operands;
    let is_packed = !axis.0.is_float() && seen.scalar != Scalar::Float;
    let field =
        if is_packed { u32::MAX >> (left | right).leading_zeros().min(31) } else { u32::MAX };
    let shifts =
        (0..if is_packed { 32 } else { 1 }).filter(|shift| field << shift >> shift == field);
    let is_there = |shift: &u32| {
        [left, right].contains(&(start >> shift & field)) || (*shift == 0 && is_packed)
    };
    // A short field is found by chance in many places; most are aligned.
    let mut likely: Vec<_> = shifts.filter(is_there).collect();
    likely.sort_by_key(|shift| std::cmp::Reverse(shift.trailing_zeros().min(3)));
    let grafted = likely.into_iter().map(|shift| start ^ (left ^ right) << shift);
    grafted.filter(|&bits| axis.0.admits(bits)).take(16).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pair::search::watcher::Test;

    fn solve(
        kind: Kind,
        scalar: Scalar,
        start: u32,
        right: u32,
        left: impl Fn(u32) -> u32,
    ) -> Option<u32> {
        let see = |bits| Seen::new(0, Test::Order, scalar, [left(bits), right]);
        meet(Axis(kind), start, &see(start), |bits| Ok(Some(see(bits)))).unwrap()
    }

    fn solve_float(start: f32, right: f32, left: impl Fn(f32) -> f32) -> Option<f32> {
        let left = |bits| left(f32::from_bits(bits)).to_bits();
        solve(Kind::Float, Scalar::Float, start.to_bits(), right.to_bits(), left)
            .map(f32::from_bits)
    }

    #[test]
    fn finds_exact_ties() {
        assert_eq!(solve_float(0.3, 4000.0, |x| x), Some(4000.0));
        assert_eq!(solve_float(0.3, 1e-7, |x| x * 4.0), Some(2.5e-8));
        assert_eq!(solve_float(0.3, 49.0, |x| x * x).map(f32::abs), Some(7.0));
        assert_eq!(solve(Kind::Int, Scalar::Int, 3, 23063, |n| n * 2 + 1), Some(11531));
    }

    #[test]
    fn approaches_the_foot_of_a_parabola() {
        let gap = |bits| f64::from(f32::from_bits(bits) - 3.5).powi(2) + 2.0;
        let start = 1f32.to_bits();
        let foot = approach(Axis(Kind::Float), start, gap(start), |bits| Ok(Some(gap(bits))));
        assert_eq!(foot.unwrap(), Some(3.5f32.to_bits()));
    }

    #[test]
    fn grafts_a_field_of_bits() {
        let solved = solve(Kind::Int, Scalar::Uint, 0x12C4_5678, 0xAB, |n| n >> 16 & 0xFF);
        assert_eq!(solved, Some(0x12AB_5678));
    }

    #[test]
    fn stops_at_a_step_and_gives_up_on_a_constant() {
        let step = solve_float(0.3, 0.5, |x| x.floor()).unwrap();
        assert!((step - 1.0).abs() < 1e-5, "{step}");
        assert_eq!(solve_float(0.3, 0.5, |_| 2.0), None);
    }
}
