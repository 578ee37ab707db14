//! The figures of one set.

use super::{
    Set,
    process::{Outcome, Ran},
};
use std::{fmt, time::Duration};

pub struct Tally {
    set: Set,
    outcomes: Vec<Outcome>,
    /// In ascending order.
    times: Vec<Duration>,
    /// For each slip that was different at a known place, where that stood among the suspects.
    pub ranks: Vec<Option<usize>>,
}

impl Tally {
    /// The head of a Markdown table, of which each tally prints a row.
    pub const HEADING: &str = "\
| Set | Checks | As expected | Equal | Proved | But for a NaN | Different | Inconclusive | Error | Stopped | Named first | Among three | Median, s | Slowest, s |
|---|---|---|---|---|---|---|---|---|---|---|---|---|---|";

    pub fn new(set: Set) -> Self {
        Self { set, outcomes: Vec::new(), times: Vec::new(), ranks: Vec::new() }
    }

    pub fn add(&mut self, Ran { outcome, time, .. }: Ran) {
        self.outcomes.push(outcome);
        self.times.insert(self.times.partition_point(|&other| other < time), time);
    }

    /// The slips that were different, or the right pairs that were equal.
    pub fn expected(&self) -> usize {
        self.count(|outcome| self.set.expects(outcome))
    }

    fn count(&self, counts: impl Fn(Outcome) -> bool) -> usize {
        self.outcomes.iter().filter(|&&outcome| counts(outcome)).count()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use Outcome::*;
        let all = self.outcomes.len();
        write!(f, "| {} | {all} | {} |", self.set, self.expected())?;
        let others = [Proved, ButForNan, Different, Inconclusive, Error, Stopped];
        let others = others.map(|wanted| self.count(|outcome| outcome == wanted));
        for count in [self.count(Outcome::is_equal)].into_iter().chain(others) {
            write!(f, " {count} |")?;
        }
        for among in [1, 3] {
            match self.ranks.iter().flatten().filter(|&&rank| rank < among).count() {
                _ if self.ranks.is_empty() => write!(f, " |")?,
                named => write!(f, " {:.0}% |", 100.0 * named as f64 / self.ranks.len() as f64)?,
            }
        }
        [self.times.get(all / 2), self.times.last()]
            .iter()
            .try_for_each(|time| write!(f, " {:.1} |", time.map_or(0.0, Duration::as_secs_f64)))
    }
}
