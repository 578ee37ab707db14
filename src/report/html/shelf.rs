//! Keeps what matters most, within a budget.

use serde::{Deserialize, Serialize};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// As many items as fit in `BYTES`, the lowest keys first, whatever order they come in.
#[derive(Serialize, Deserialize)]
pub struct Shelf<K, T, const BYTES: usize>(Mutex<Contents<K, T>>);

#[derive(Serialize, Deserialize)]
struct Contents<K, T> {
    /// Each with its size, in order of key.
    items: Vec<(K, T, usize)>,
    bytes: usize,
    /// The lowest key that did not fit. None above it gets in.
    full_at: Option<K>,
}

impl<K, T, const BYTES: usize> Default for Shelf<K, T, BYTES> {
    fn default() -> Self {
        Self(Mutex::new(Contents { items: Vec::new(), bytes: 0, full_at: None }))
    }
}

impl<K: Copy + Ord, T, const BYTES: usize> Shelf<K, T, BYTES> {
    /// Adds the item that `make` gives with its size, and makes none that has no chance.
    pub fn offer(&self, key: K, make: impl FnOnce() -> (T, usize)) {
        if !self.contents().has_room_for(key) {
            return;
        }
        let (item, bytes) = make();
        let mut contents = self.contents();
        if contents.has_room_for(key) {
            let at = contents.items.partition_point(|(other, ..)| *other < key);
            contents.items.insert(at, (key, item, bytes));
            contents.bytes += bytes;
        }
        contents.trim(BYTES);
    }

    pub fn absorb(&self, other: Self) {
        let mut other = other.contents();
        // What the other had no room for would have kept out all that comes after it here too.
        let mut contents = self.contents();
        contents.full_at = contents.full_at.into_iter().chain(other.full_at).min();
        contents.trim(BYTES);
        drop(contents);
        for (key, item, bytes) in other.items.drain(..) {
            self.offer(key, || (item, bytes));
        }
    }

    pub fn into_items(self) -> impl Iterator<Item = (K, T)> {
        let items = std::mem::take(&mut self.contents().items);
        items.into_iter().map(|(key, item, _)| (key, item))
    }

    fn contents(&self) -> MutexGuard<'_, Contents<K, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Copy + Ord, T> Contents<K, T> {
    fn has_room_for(&self, key: K) -> bool {
        self.full_at.is_none_or(|full_at| key < full_at)
    }

    fn trim(&mut self, budget: usize) {
        while let Some(&(key, _, bytes)) = self.items.last()
            && (self.bytes > budget || !self.has_room_for(key))
        {
            self.items.pop();
            self.bytes -= bytes;
            self.full_at = self.full_at.into_iter().chain([key]).min();
        }
    }
}

#[test]
fn the_same_items_are_kept_in_any_order() {
    let sizes = [4, 4, 4, 1];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 3, 0, 1]] {
        let shelf = Shelf::<usize, (), 10>::default();
        order.into_iter().for_each(|key| shelf.offer(key, || ((), sizes[key])));
        assert!(shelf.into_items().map(|(key, ())| key).eq([0, 1]), "{order:?}");
    }
    let [first, second] = [(); 2].map(|()| Shelf::<usize, (), 10>::default());
    first.offer(3, || ((), sizes[3]));
    (0..3).for_each(|key| second.offer(key, || ((), sizes[key])));
    first.absorb(second);
    assert!(first.into_items().map(|(key, ())| key).eq([0, 1]));
}
