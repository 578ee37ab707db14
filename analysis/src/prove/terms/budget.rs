//! Counts the work of a proof in steps, so that its result is repeatable.

use super::Terms;

impl Terms {
    pub fn spend(&mut self, steps: usize) {
        self.steps += steps as u64;
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn steps_left(&self) -> usize {
        self.limit.saturating_sub(self.steps) as usize
    }

    /// Whether no more may be proved. Terms can still be made.
    pub fn is_spent(&self) -> bool {
        self.steps >= self.limit
    }

    /// Does some work with at most so many of the steps that are left.
    pub fn within<T>(&mut self, steps: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let limit = self.limit;
        self.limit = limit.min(self.steps.saturating_add(steps));
        let result = work(self);
        self.limit = limit;
        result
    }

    /// Allows so many steps from now on, and gives the terms that were short of them another chance.
    pub fn grant(&mut self, steps: u64) {
        (self.limit, self.wasted) = (self.steps + steps, 0);
        self.to_retry.extend(self.hurried.drain(..));
        self.memo.forget_failures();
    }
}
