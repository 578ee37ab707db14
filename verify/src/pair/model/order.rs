//! Finds the results that depend on which thread gets what from an atomic or a counter.

use super::{Extent, Model};
use crate::pair::{
    inputs::Inputs,
    plan::{InputBlock, Kind, Role},
};
use crate::scene::Bindings;
use d3d11::ResourceId;
use interpreter::{Observer, Step};
use std::{collections::BTreeMap, ops::Range};
use translator::{Dxbc, Opcode};

/// Floats this close in two orders are one sum, which rounds in two ways.
const SAME_SUM: f32 = 1e-4;

impl Model<'_> {
    /// The bytes that come out otherwise when the dispatch that has just run goes backwards. A list
    /// that threads fill is among them, but not its length, or a sum over it.
    pub(super) fn order_bound(
        &mut self,
        inputs: &Inputs,
        bindings: &Bindings,
    ) -> Option<Vec<(ResourceId, Range<usize>)>> {
        let forwards: Vec<_> = self.interpreter.written().map(|it| it.bytes().to_vec()).collect();
        self.run(inputs, bindings, Extent::Backwards, &mut (), &mut |_, _| {}).ok()?;
        let each = self.interpreter.written().zip(&forwards).flat_map(|(written, forwards)| {
            let kinds =
                self.source_of(bindings, written.resource).map_or(&[Kind::Int][..], |it| &it.kinds);
            changed(kinds, forwards, written.bytes())
                .into_iter()
                .map(move |it| (written.resource, it))
        });
        Some(each.collect())
    }

    /// A counter has none.
    fn source_of(&self, bindings: &Bindings, resource: ResourceId) -> Option<&InputBlock> {
        self.plan.sources.iter().find(|it| it.name == bindings.resources[resource.0].name)
    }

    /// Whether handing out the counters' values in reverse changes more than the order of records.
    pub(super) fn depends_on_tickets(
        &mut self,
        dxbc: &Dxbc,
        inputs: &Inputs,
        bindings: &Bindings,
    ) -> Option<bool> {
        let code = &dxbc.program.instructions;
        let counter = |step: &Step| {
            let is_ticket =
                matches!(step.opcode, Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume);
            is_ticket.then(|| code[step.instruction as usize].operands[1].index(0))
        };
        let mut sorted = |observer: &mut dyn Observer| {
            self.run(inputs, bindings, Extent::Whole, observer, &mut |_, _| {}).ok()?;
            let records = self.interpreter.written().map(|written| {
                let source = self.source_of(bindings, written.resource);
                let counted =
                    source.filter(|it| matches!(it.role, Role::Buffer { counter: Some(_), .. }));
                let stride = counted.map_or(usize::MAX, |it| it.kinds.len() * 4);
                let mut records: Vec<_> =
                    written.bytes().chunks(stride).map(<[u8]>::to_vec).collect();
                records.sort();
                records
            });
            Some(records.collect::<Vec<_>>())
        };
        let mut ranges: BTreeMap<u32, [u32; 2]> = BTreeMap::new();
        let forward = sorted(&mut |step: &mut Step| {
            if let Some(counter) = counter(step) {
                let ticket = step.results()[0].vector.bits[0];
                let [low, high] = ranges.entry(counter).or_insert([ticket; 2]);
                (*low, *high) = (ticket.min(*low), ticket.max(*high));
            }
        })?;
        let backward = sorted(&mut |step: &mut Step| {
            if let Some([low, high]) = counter(step).and_then(|it| ranges.get(&it)) {
                let vector = &mut step.results_mut()[0].vector;
                vector.bits =
                    vector.bits.map(|ticket| low.wrapping_add(*high).wrapping_sub(ticket));
            }
        })?;
        Some(forward != backward)
    }
}

/// The spans of records of `kinds` that differ. They take in a record between two that do, since
/// the middle of a list is the same from both ends.
fn changed(kinds: &[Kind], forwards: &[u8], backwards: &[u8]) -> Vec<Range<usize>> {
    let words =
        forwards.as_chunks().0.iter().zip(backwards.as_chunks().0).zip(kinds.iter().cycle());
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, ((&a, &b), &kind)) in (0..).step_by(4).zip(words) {
        let [x, y] = [a, b].map(f32::from_le_bytes);
        if a == b || (kind == Kind::Float && (x - y).abs() <= SAME_SUM * x.abs()) {
            continue;
        }
        match spans.last_mut() {
            Some(last) if at - last.end < 8 * kinds.len() => last.end = at + 4,
            _ => spans.push(at..at + 4),
        }
    }
    spans
}
