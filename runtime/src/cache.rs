//! A map that forgets what was used longest ago.

use crate::Result;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Entries leave only in [`Self::trim`], so a handle taken from one is good until then.
pub struct Cache<K, V> {
    entries: FxHashMap<K, (V, u64)>,
    clock: u64,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), clock: 0 }
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<&mut V> {
        use std::collections::hash_map::Entry;
        let (value, used) = match self.entries.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let value = make(entry.key())?;
                entry.insert((value, 0))
            }
        };
        self.clock += 1;
        *used = self.clock;
        Ok(value)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut V) -> bool) {
        self.entries.retain(|_, (value, _)| keep(value));
    }

    /// Keeps the newest entries that together weigh no more than `budget`.
    pub fn trim(&mut self, budget: usize, weight: impl Fn(&V) -> usize) {
        if self.entries.values().map(|(value, _)| weight(value)).sum::<usize>() <= budget {
            return;
        }
        let mut ages: Vec<_> =
            self.entries.values().map(|(it, used)| (*used, weight(it))).collect();
        ages.sort_unstable();
        let mut total = 0;
        let too_old = ages.into_iter().rev().find_map(|(used, weight)| {
            total += weight;
            (total > budget).then_some(used)
        });
        self.entries.retain(|_, (_, used)| Some(*used) > too_old);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trimming_keeps_the_most_recently_used() {
        let mut cache = Cache::default();
        for key in [1, 2, 3, 1] {
            cache.get(key, |_| Ok(10)).unwrap();
        }
        cache.trim(25, |&weight| weight);
        let mut kept: Vec<_> = cache.entries.into_keys().collect();
        kept.sort_unstable();
        assert_eq!(kept, [1, 3]);
    }
}
