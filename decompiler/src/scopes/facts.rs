//! What the conditions around a scope say of the values in it.

use super::{Placement, Placer, ScopeId};
use crate::graph::Id;
use ir::Op;

/// How far into a condition's parts it looks.
const REACH: usize = 5;
/// The most parts that a guard is split into.
const MAX_PARTS: usize = 64;

impl Placer<'_> {
    /// The two conditions that must both have the value `holds` for this one to.
    fn parts(&self, condition: Id, holds: bool) -> Option<[Id; 2]> {
        self.graph.operands(condition, if holds { Op::And } else { Op::Or })
    }

    /// The conditions that have a known value where this one does.
    pub(super) fn consequences(&self, condition: Id, holds: bool) -> Vec<(Id, bool)> {
        let (mut facts, mut pending) = (Vec::new(), vec![(condition, holds)]);
        while let Some((id, holds)) = pending.pop().filter(|_| facts.len() < MAX_PARTS) {
            let (id, is_plain) = self.graph.polarity(id);
            facts.push((id, holds == is_plain));
            pending.extend(
                self.parts(id, holds == is_plain)
                    .into_iter()
                    .flatten()
                    .map(|it| (it, holds == is_plain)),
            );
        }
        facts
    }

    /// Adds what follows where all but one part of a condition around a scope are known.
    pub(super) fn deduce(&mut self, scope: ScopeId) {
        let facts = Vec::from_iter(self.facts(scope));
        for (id, holds) in facts {
            let Some([a, b]) = self.parts(id, !holds) else { continue };
            let decides = |[known, open]: &[Id; 2]| {
                self.known(*known, scope, REACH) == Some(!holds)
                    && self.known(*open, scope, REACH).is_none()
            };
            if let Some([_, open]) = [[a, b], [b, a]].into_iter().find(decides) {
                let more = self.consequences(open, holds);
                self.scopes[scope].facts.extend(more);
            }
        }
    }

    fn facts(&self, scope: ScopeId) -> impl Iterator<Item = (Id, bool)> {
        let around = std::iter::successors(Some(&self.scopes[scope]), |it| {
            Some(&self.scopes[it.outer?.scope])
        });
        around.flat_map(|it| it.facts.iter().copied())
    }

    fn known(&self, condition: Id, scope: ScopeId, reach: usize) -> Option<bool> {
        let (id, is_plain) = self.graph.polarity(condition);
        let fact = self.facts(scope).find(|fact| fact.0 == id).map(|fact| fact.1);
        let by_parts = |unanimous: bool| {
            let parts = self.parts(id, unanimous).filter(|_| reach > 0)?;
            match parts.map(|it| self.known(it, scope, reach - 1)) {
                parts if parts.contains(&Some(!unanimous)) => Some(!unanimous),
                [a, b] => a.and(b),
            }
        };
        let literal = self.graph.literal(id).map(|bits| bits != 0);
        literal
            .or(fact)
            .or_else(|| by_parts(true))
            .or_else(|| by_parts(false))
            .map(|holds| holds == is_plain)
    }

    pub(super) fn is_decided(&self, condition: Id, scope: ScopeId) -> bool {
        self.known(condition, scope, REACH).is_some()
    }

    /// A value, without the selections and tests that the scope decides.
    pub(super) fn resolved(&mut self, mut id: Id, scope: ScopeId) -> Id {
        if scope == 0 {
            return id;
        }
        loop {
            let is_condition = self.graph[id].scalar == Some(crate::tree::Scalar::Bool);
            let known = |it| self.known(it, scope, REACH);
            let undecided = |holds| {
                let [a, b] = self.parts(id, holds).filter(|_| is_condition)?;
                [[a, b], [b, a]].into_iter().find(|it| known(it[0]) == Some(holds)).map(|it| it[1])
            };
            id = match self.graph.operands(id, Op::Select) {
                Some([test, yes, no]) if let Some(holds) = known(test) => {
                    if holds {
                        yes
                    } else {
                        no
                    }
                }
                _ if !is_condition => return id,
                _ if self.graph.literal(id).is_none()
                    && let Some(holds) = known(id) =>
                {
                    return self.graph.truth(holds);
                }
                _ if let Some(rest) = undecided(true).or_else(|| undecided(false)) => rest,
                _ => {
                    let Some([inner]) = self.graph.operands(id, Op::Not) else { return id };
                    let resolved = self.resolved(inner, scope);
                    return if resolved == inner { id } else { self.graph.negated(resolved) };
                }
            };
        }
    }

    /// The parts of a guard that the scope does not ensure. They are used at `site`.
    pub(super) fn guards(&mut self, guard: Option<Id>, site: Placement) -> Vec<Id> {
        let (mut left, mut pending) = (Vec::new(), Vec::from_iter(guard));
        for step in 0.. {
            let Some(id) = pending.pop() else { break };
            match self.parts(id, true) {
                _ if self.known(id, site.scope, REACH) == Some(true) => {}
                Some([a, b]) if step < 2 * MAX_PARTS => pending.extend([b, a]),
                _ => left.push(self.take(id, site)),
            }
        }
        left
    }
}
