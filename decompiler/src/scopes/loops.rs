//! Loops, and the breaks in them.
//!
//! A loop has only the condition under which another turn follows. That is taken apart again into
//! the tests that leave the loop, and the branches that those stand in.

use super::{Branch, END, Item, MAX_DEPTH, Placement, Placer, Scope, ScopeId};
use crate::graph::{Id, Node};
use ir::{LoopId, Op};

/// The most tests that leave one loop. Any others are joined with the last.
const MAX_BREAKS: usize = 12;
/// A break or a branch with breaks follows all other statements of its scope, and then comes the rest.
const BRANCH: u32 = END - 2;
const REST: u32 = END - 1;

pub struct Loop {
    pub id: LoopId,
    pub guards: Vec<Id>,
    pub exits: Vec<Id>,
    pub turn: ScopeId,
    pub breaks: Vec<Break>,
}

pub struct Break {
    /// The loop goes on if it holds.
    pub unless: Id,
    pub scope: ScopeId,
    /// One for each of the loop's exits.
    pub values: Vec<Id>,
}

impl Placer<'_> {
    pub(super) fn place_loop(&mut self, id: LoopId, site: Placement) {
        let own = &self.graph.loops[id.0 as usize];
        let (running, repeat) = (own.running, own.repeat);
        let body = &self.graph.nodes[running.index()..repeat.index()];
        let (reads_neighbours, is_ordered) =
            (body.iter().any(Node::reads_neighbours), body.iter().any(|it| it.state.is_some()));
        let scope = self.allowed(site, repeat.0, reads_neighbours, is_ordered).scope;
        let here = Placement { scope, position: repeat.0 };
        let guards = self.guards(self.graph[running].guard, here);
        let mut exits = std::mem::take(&mut self.exits[id.0 as usize]);
        exits.sort();

        let depth = self.scopes[scope].depth + 1;
        self.scopes.push(Scope {
            outer: Some(here),
            depth,
            home: Some(id),
            first_ordered: END,
            ..Scope::default()
        });
        let mut own = Loop { id, guards, exits, turn: self.scopes.len() - 1, breaks: Vec::new() };
        let last = self.place_breaks(self.graph[repeat].operands[0], own.turn, &mut own);
        for (at, (variable, next)) in
            self.graph.loops[id.0 as usize].variables.clone().into_iter().enumerate()
        {
            self.graph[variable].operands[0] = self.take(self.graph[variable].operands[0], here);
            self.graph.loops[id.0 as usize].variables[at].1 =
                self.take(next, Placement { scope: last, position: END });
        }
        self.scopes[scope].items.push(Item::Loop(own));
    }

    /// Ends a scope with what leaves the loop unless `goes_on` holds, and gives the scope after that.
    fn place_breaks(&mut self, goes_on: Id, mut scope: ScopeId, own: &mut Loop) -> ScopeId {
        for whole in self.tests(goes_on, MAX_BREAKS.saturating_sub(own.breaks.len())) {
            let (test, site) = (self.resolved(whole, scope), Placement { scope, position: REST });
            let has_room = own.breaks.len() < MAX_BREAKS && self.scopes[scope].depth < MAX_DEPTH;
            let item = match self.outermost(test, scope).filter(|_| has_room) {
                Some(condition) => {
                    let site = Placement { scope, position: BRANCH };
                    self.need(condition, site);
                    let arms = [true, false].map(|holds| self.open(site, condition, holds));
                    let ends = arms.map(|arm| match self.resolved(test, arm) {
                        rest if self.graph.literal(rest) == Some(ir::TRUE) => arm,
                        rest => self.place_breaks(rest, arm, own),
                    });
                    Item::Branch(Branch { condition, arms, ends, results: Vec::new() })
                }
                None => {
                    self.need(test, Placement { scope, position: BRANCH });
                    let left = Placement { scope: self.open(site, whole, false), position: END };
                    let values =
                        own.exits.iter().map(|&it| self.take(self.graph[it].operands[0], left));
                    own.breaks.push(Break {
                        unless: test,
                        scope: left.scope,
                        values: values.collect(),
                    });
                    Item::Break(own.breaks.len() - 1)
                }
            };
            let rest = self.open(site, whole, true);
            self.scopes[rest].follows =
                self.graph[whole].instruction.max(self.graph[goes_on].instruction).or(Some(0));
            self.scopes[scope].items.extend([Item::Rest(rest), item]);
            scope = rest;
        }
        scope
    }

    /// The conditions that a turn must pass, in order.
    fn tests(&self, again: Id, most: usize) -> Vec<Id> {
        let (mut tests, mut pending) = (Vec::new(), vec![again]);
        while let Some(id) = pending.pop() {
            match self.graph.operands(id, Op::And) {
                Some([a, b])
                    if self.graph[id].is_flow && tests.len() + pending.len() + 2 <= most =>
                {
                    pending.extend([b, a])
                }
                _ => tests.push(id),
            }
        }
        tests
    }

    /// The condition of the outermost branch, if a test is the path past one that has a break in it.
    fn outermost(&self, test: Id, scope: ScopeId) -> Option<Id> {
        let first = |id: Id| {
            let both = [Op::And, Op::Or].into_iter().find_map(|op| self.graph.operands(id, op));
            both.filter(|_| self.graph[id].is_flow).map(|[it, _]| self.graph.polarity(it).0)
        };
        let start = first(self.graph.polarity(test).0);
        let condition = std::iter::successors(start, |&it| first(it)).take(MAX_DEPTH).last();
        condition.filter(|&it| !self.is_decided(it, scope))
    }

    /// The branch with breaks that a selection stands at the end of, if `scope` comes after that.
    pub(super) fn branch_with_breaks(
        &self,
        mut scope: ScopeId,
        condition: Id,
        selection: &Node,
    ) -> Option<(ScopeId, usize)> {
        loop {
            let (end, outer) = (self.scopes[scope].follows?, self.scopes[scope].outer?.scope);
            match &self.scopes[outer].items[1] {
                Item::Branch(it)
                    if it.condition == condition && selection.instruction <= Some(end) =>
                {
                    return Some((outer, 1));
                }
                _ => scope = outer,
            }
        }
    }
}
