//! Brings branches and loops back: puts each pack in the innermost scope that holds all its uses.
//!
//! It goes through the graph backwards, so the uses of a pack are known when it gets there. A
//! selection that control flow made opens a branch, and uses each of its arms in one side of that.

mod facts;
mod loops;

pub use loops::{Break, Loop};

use crate::graph::{Graph, Id, Kind, Node, PackId, Packs};
use ir::{LoopId, Op, Output};
use rustc_hash::FxHashMap;

/// Deeper branches become selections, since compilers limit how far blocks nest.
const MAX_DEPTH: usize = 40;
/// The most tests that discard a pixel. Any others are joined with the last.
const MAX_DISCARDS: usize = 12;
/// The position after every statement.
const END: u32 = u32::MAX;

pub type ScopeId = usize;

/// A run of statements. Each has the position of the node that it stands at.
#[derive(Default)]
pub struct Scope {
    /// From the last to the first.
    pub items: Vec<Item>,
    /// Where its own statement stands.
    outer: Option<Placement>,
    depth: usize,
    home: Option<LoopId>,
    facts: Vec<(Id, bool)>,
    /// Whether pixels of a quad may have parted since the start of the turn.
    is_varying: bool,
    /// The earliest statement so far that uses written memory.
    first_ordered: u32,
    /// The earliest branch so far on each condition, as an index into `items`.
    branches: FxHashMap<Id, usize>,
    /// If it is the [rest](Item::Rest) of another scope, the last instruction of what it follows there.
    follows: Option<u32>,
}

pub enum Item {
    /// It runs only if all these conditions hold, which its scope does not ensure.
    Pack(PackId, Vec<Id>),
    Branch(Branch),
    Loop(Loop),
    /// An index into the breaks of the loop around it.
    Break(usize),
    /// The statements after a break, or after a branch with breaks in it. They need no block.
    Rest(ScopeId),
    Discard(Id),
}

pub struct Branch {
    pub condition: Id,
    pub arms: [ScopeId; 2],
    /// The scope that each arm ends in, which is another if the arm has a break.
    ends: [ScopeId; 2],
    /// The selections that take a value from each arm.
    pub results: Vec<PackId>,
}

#[derive(Clone, Copy)]
struct Placement {
    scope: ScopeId,
    position: u32,
}

struct Placer<'a> {
    graph: &'a mut Graph,
    packs: &'a mut Packs,
    scopes: Vec<Scope>,
    /// For each pack, the first statement that needs it in the scope that holds all its uses.
    needed: Vec<Option<Placement>>,
    is_used: Vec<bool>,
    varies: Vec<bool>,
    /// The exits of each loop that are used.
    exits: Vec<Vec<Id>>,
}

/// The scopes of a graph; the first is the entry point. Unused lanes leave their packs, and each
/// operand becomes what it is known to be in its scope.
pub fn place(graph: &mut Graph, packs: &mut Packs) -> Vec<Scope> {
    let count = graph.nodes.len();
    let is_own = |node: &Node| node.state.is_some() || matches!(node.kind, Kind::Op(Op::Input(_)));
    let mut placer = Placer {
        varies: graph.spread(is_own, |_, _| true),
        exits: vec![Vec::new(); graph.loops.len()],
        scopes: vec![Scope { first_ordered: END, ..Scope::default() }],
        needed: vec![None; count],
        is_used: vec![false; count],
        graph,
        packs,
    };
    let mut discards = Vec::new();
    for (output, id) in placer.graph.outputs.clone() {
        match output {
            Output::Discarded => discards = placer.discards(id),
            _ => placer.need(id, Placement { scope: 0, position: END }),
        }
    }
    for id in (0..count as u32).rev().map(Id) {
        while let Some((position, condition)) = discards.pop_if(|it| it.0 > id.0) {
            placer.scopes[0].items.push(Item::Discard(condition));
            placer.need(condition, Placement { scope: 0, position });
        }
        match (placer.needed[id.index()], placer.graph[id].kind) {
            (None, _) | (_, Kind::Op(Op::Variable(..))) => {}
            (Some(site), Kind::Op(Op::Repeat(of))) => placer.place_loop(of, site),
            (Some(site), _) => placer.place_pack(id, site),
        }
    }
    placer.scopes
}

impl Placer<'_> {
    /// Each reason to discard, after the position at which it is known.
    fn discards(&mut self, condition: Id) -> Vec<(u32, Id)> {
        let (mut pending, mut found) = (vec![condition], Vec::new());
        while let Some(id) = pending.pop() {
            match self.graph.operands::<2>(id, Op::Or) {
                Some(reasons)
                    if self.graph[id].is_flow && found.len() + pending.len() < MAX_DISCARDS =>
                {
                    pending.extend(reasons)
                }
                _ => found.push((id.0 + 1, id)),
            }
        }
        found.sort();
        found
    }

    fn need(&mut self, id: Id, mut site: Placement) {
        let node = &self.graph[id];
        if node.is_free() {
            return node.operands.clone().into_iter().for_each(|it| self.need(it, site));
        }
        let is_new = !std::mem::replace(&mut self.is_used[id.index()], true);
        let (home, pack) = match node.kind {
            Kind::Op(Op::Exit(of)) => {
                self.exits[of.0 as usize].extend(is_new.then_some(id));
                (node.home, self.graph.loops[of.0 as usize].repeat)
            }
            Kind::Op(Op::Variable(..)) => return,
            _ => (node.home, self.packs.of(id)),
        };
        while let Some(outer) =
            self.scopes[site.scope].outer.filter(|_| self.scopes[site.scope].home != home)
        {
            site = outer;
        }
        let known = self.needed[pack.index()].unwrap_or(site);
        self.needed[pack.index()] = Some(self.common(known, site));
    }

    /// Uses a value, or what it is known to be there.
    fn take(&mut self, id: Id, site: Placement) -> Id {
        let id = self.resolved(id, site.scope);
        self.need(id, site);
        id
    }

    /// The earlier of two statements, in the scope that holds both.
    fn common(&self, mut a: Placement, mut b: Placement) -> Placement {
        while a.scope != b.scope {
            let deeper = if self.scopes[a.scope].depth > self.scopes[b.scope].depth {
                &mut a
            } else {
                &mut b
            };
            *deeper = self.scopes[deeper.scope].outer.expect("the entry point holds every scope");
        }
        Placement { scope: a.scope, position: a.position.min(b.position) }
    }

    /// The innermost scope around `site` in which these nodes keep their meaning.
    fn allowed(
        &mut self,
        mut site: Placement,
        position: u32,
        reads_neighbours: bool,
        is_ordered: bool,
    ) -> Placement {
        while let Some(outer) = self.scopes[site.scope]
            .outer
            .filter(|_| reads_neighbours && self.scopes[site.scope].is_varying)
        {
            site = outer;
        }
        if !is_ordered {
            return site;
        }
        // Sinking into a later statement must not pass another use of memory.
        let (home, mut inner) = (self.scopes[site.scope].home, site);
        while let Some(outer) =
            self.scopes[inner.scope].outer.filter(|it| self.scopes[it.scope].home == home)
        {
            if outer.position > self.scopes[outer.scope].first_ordered {
                site = outer;
            }
            inner = outer;
        }
        let mut around = Some(Placement { position, ..site });
        while let Some(Placement { scope, position }) = around {
            let scope = &mut self.scopes[scope];
            scope.first_ordered = scope.first_ordered.min(position);
            around = scope.outer;
        }
        site
    }

    fn place_pack(&mut self, pack: PackId, site: Placement) {
        let node = self.graph[pack].clone();
        // Each part of a store happens, though only the last is named by what follows.
        if node.guard.is_none() {
            self.packs.lanes_mut(pack).retain(|it| self.is_used[it.index()]);
        }
        let first_use = self.allowed(site, pack.0, node.reads_neighbours(), node.state.is_some());
        if self.join_branch(pack, first_use) {
            return;
        }
        let here = Placement { scope: first_use.scope, position: pack.0 };
        for id in self.packs.lanes(pack).to_vec() {
            for at in 0..self.graph[id].operands.len() {
                self.graph[id].operands[at] = self.take(self.graph[id].operands[at], here);
            }
            self.graph[id].state.into_iter().for_each(|state| _ = self.take(state, here));
        }
        let guards = self.guards(node.guard, here);
        self.scopes[here.scope].items.push(Item::Pack(pack, guards));
    }

    /// Makes a pack a result of a branch, if it should be one.
    fn join_branch(&mut self, pack: PackId, first_use: Placement) -> bool {
        let (mut scope, lanes) = (first_use.scope, self.packs.lanes(pack).to_vec());
        let node = self.graph[lanes[0]].clone();
        let Kind::Op(op @ (Op::Select | Op::And | Op::Or)) = node.kind else { return false };
        if !node.is_flow && node.scalar.is_some() || self.scopes[scope].depth >= MAX_DEPTH {
            return false;
        }
        let test = self.resolved(node.operands[0], scope);
        let (condition, holds) = self.graph.polarity(test);
        let open = self.scopes[scope].branches.get(&condition).copied().filter(|&at| {
            let Item::Branch(branch) = &self.scopes[scope].items[at] else { return false };
            self.scopes[branch.arms[0]].outer.is_some_and(|it| it.position < first_use.position)
        });
        let at = match (open, op) {
            _ if let Some((outer, at)) = self.branch_with_breaks(scope, condition, &node) => {
                scope = outer;
                at
            }
            (Some(at), _) => at,
            (None, Op::Select) => {
                let here = Placement { scope, position: pack.0 };
                self.need(condition, here);
                let arms = [true, false].map(|holds| self.open(here, condition, holds));
                let own = &mut self.scopes[scope];
                own.branches.insert(condition, own.items.len());
                own.items.push(Item::Branch(Branch {
                    condition,
                    arms,
                    ends: arms,
                    results: Vec::new(),
                }));
                own.items.len() - 1
            }
            (None, _) => return false,
        };
        let Item::Branch(branch) = &mut self.scopes[scope].items[at] else { return false };
        branch.results.push(pack);
        let ends = branch.ends;
        for id in lanes {
            let mut values = match (op, &self.graph[id].operands[..]) {
                (Op::And, &[_, rest]) => [rest, self.graph.truth(false)],
                (Op::Or, &[_, rest]) => [self.graph.truth(true), rest],
                (_, operands) => [operands[1], operands[2]],
            };
            if !holds {
                values.reverse();
            }
            let [yes, no] = [0, 1]
                .map(|arm| self.take(values[arm], Placement { scope: ends[arm], position: END }));
            (self.graph[id].kind, self.graph[id].operands) =
                (Kind::Op(Op::Select), [condition, yes, no][..].into());
        }
        true
    }

    /// Opens a scope in which a condition is known.
    fn open(&mut self, outer: Placement, condition: Id, holds: bool) -> ScopeId {
        let around = &self.scopes[outer.scope];
        let varies =
            self.varies.get(self.graph.polarity(condition).0.index()).is_some_and(|&it| it);
        self.scopes.push(Scope {
            outer: Some(outer),
            depth: around.depth + 1,
            home: around.home,
            facts: self.consequences(condition, holds),
            is_varying: around.is_varying || varies,
            first_ordered: END,
            ..Scope::default()
        });
        self.deduce(self.scopes.len() - 1);
        self.scopes.len() - 1
    }
}
