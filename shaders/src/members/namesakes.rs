//! Finds the original's member that goes by the name of a port's.

use super::Block;
use crate::{
    Interface, Member, Resource,
    bind::{letters, only, stem},
};
use d3d11::RegisterClass;
use std::collections::{BTreeMap, BTreeSet};

/// A member, by its block's place and its own.
pub type Place = (usize, usize);

/// A member's name, as each rule sees it.
struct Name<'a> {
    exact: &'a str,
    letters: String,
    stems: Vec<String>,
    /// With its block's name in front.
    qualified: String,
}

/// From the strictest to the loosest.
const RULES: [fn(&Name, &Name) -> bool; 5] = [
    |a, b| a.exact == b.exact,
    |a, b| a.letters == b.letters,
    |a, b| a.stems.concat() == b.stems.concat(),
    |a, b| a.qualified == b.stems.concat() || b.qualified == a.stems.concat(),
    |a, b| a.stems.ends_with(&b.stems) || b.stems.ends_with(&a.stems),
];

impl<'a> Name<'a> {
    fn new(block: &'a [String], member: &'a Member) -> Self {
        let block = block.first().map_or("", String::as_str);
        let exact = if member.name.is_empty() { block } else { &member.name };
        let stems: Vec<_> = exact.split('.').map(stem).collect();
        let qualified = stem(block) + &stems.concat();
        Self { exact, letters: letters(exact).collect(), stems, qualified }
    }
}

/// The members of a shader's constant buffers.
pub fn constants(interface: &Interface) -> impl Iterator<Item = (&Resource, &Member)> {
    let buffers = interface.resources.iter();
    let buffers = buffers.filter(|it| it.register.class == RegisterClass::Constants);
    buffers.flat_map(|buffer| buffer.members.iter().map(move |member| (buffer, member)))
}

/// Pairs the members that have each other as their only namesake. Among several, the one in the
/// buffer that the block is bound to counts.
pub fn namesakes<'a>(
    blocks: &[Block],
    theirs: impl Iterator<Item = (&'a Resource, &'a Member)>,
) -> BTreeMap<Place, (&'a Resource, &'a Member)> {
    let theirs: Vec<_> = theirs.collect();
    let names: Vec<_> = theirs.iter().map(|(buffer, it)| Name::new(&buffer.names, it)).collect();
    let (mut found, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (nth, rule) in RULES.iter().enumerate() {
        let mut claims = BTreeMap::<usize, Vec<Place>>::new();
        for (at, block) in blocks.iter().enumerate() {
            let members = block.members.iter().enumerate();
            for (index, member) in members.filter(|it| !found.contains_key(&(at, it.0))) {
                let own = Name::new(&block.names, member);
                let alike =
                    (0..theirs.len()).filter(|it| !taken.contains(it) && rule(&own, &names[*it]));
                let alike: Vec<_> = alike.collect();
                let near = alike.iter().filter(|&&it| theirs[it].0.register == block.register);
                if let Some(&namesake) = only(alike.iter()).or_else(|| only(near)) {
                    claims.entry(namesake).or_default().push((at, index));
                }
            }
        }
        // Two blocks may well repeat a member under the very same name.
        for (namesake, places) in claims.into_iter().filter(|it| it.1.len() == 1 || nth < 2) {
            taken.insert(namesake);
            found.extend(places.into_iter().map(|place| (place, theirs[namesake])));
        }
    }
    found
}
