//! Counts where among the suspects each fault stands.

use std::{collections::BTreeMap, fmt::Display};
use verify::explain::{Code, Explanation};

pub struct Tally {
    wanted: usize,
    /// The rank of each caught fault, by the group that it counts in.
    ranks: BTreeMap<String, Vec<Option<usize>>>,
}

impl Tally {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, ranks: BTreeMap::new() }
    }

    pub fn is_full(&self) -> bool {
        self.ranks.values().flatten().count() >= self.wanted
    }

    /// Counts a fault, which is at the code that `is_at` says of the original or of the port.
    pub fn add(
        &mut self,
        group: &str,
        fault: impl Display,
        explanation: &Explanation,
        is_at: impl Fn([Option<&Code>; 2]) -> bool,
    ) {
        let rank = explanation.suspects.iter().position(|suspect| {
            is_at([&suspect.original, &suspect.port].map(|it| it.as_ref().map(|it| &it.code)))
        });
        if rank.is_none() {
            eprintln!("not named: {fault}");
        }
        self.ranks.entry(group.into()).or_default().push(rank);
    }

    pub fn print(&self, name: &str) {
        let all = Vec::from_iter(self.ranks.values().flatten().copied());
        let groups = self.ranks.iter().map(|(group, ranks)| (format!("  {group}"), ranks));
        for (name, ranks) in [(name.to_owned(), &all)].into_iter().chain(groups) {
            let [first, three] = [1, 3].map(|places| {
                let named = ranks.iter().flatten().filter(|&&rank| rank < places).count();
                100.0 * named as f64 / ranks.len() as f64
            });
            println!(
                "{name:20} {:4} caught, {first:5.1}% named first, {three:5.1}% among the first three",
                ranks.len()
            );
        }
    }
}
