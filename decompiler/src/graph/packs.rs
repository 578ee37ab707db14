//! Groups scalar nodes into vectors.
//!
//! A pack stands where its first node does, so a node joins one only if its operands come earlier.

use super::{Graph, Id, Ids, Kind, Wide};
use crate::{interface::Interface, resources::Resources, tree::Scalar};
use ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};

/// How far below two lanes their operands are packed too.
const MAX_DEPTH: usize = 24;

/// A pack goes by the node that it stands at.
pub type PackId = Id;

#[derive(Default)]
pub struct Packs {
    of: Vec<PackId>,
    lanes: Vec<Ids>,
    /// Whether a use that cannot be reordered has settled the order of each pack.
    is_settled: Vec<bool>,
}

impl Packs {
    pub fn of(&self, id: Id) -> PackId {
        self.of.get(id.index()).copied().unwrap_or(id)
    }

    pub fn lanes(&self, pack: PackId) -> &[Id] {
        &self.lanes[pack.index()]
    }

    pub fn lanes_mut(&mut self, pack: PackId) -> &mut Ids {
        &mut self.lanes[pack.index()]
    }

    fn merge(&mut self, a: Id, b: Id) {
        let (first, second) = (self.of(a).min(self.of(b)), self.of(a).max(self.of(b)));
        if first != second {
            let moved = std::mem::take(&mut self.lanes[second.index()]);
            moved.iter().for_each(|it| self.of[it.index()] = first);
            self.lanes[first.index()].extend(moved);
            self.lanes[first.index()].sort();
        }
    }

    /// Puts a pack's lanes in the order of a vector that has them all, unless that is settled.
    fn follow(&mut self, graph: &Graph, vector: &[Id], settles: bool) {
        let vector = Ids::from_iter(vector.iter().map(|&it| graph.unmodified(it)));
        for run in
            vector.chunk_by(|&a, &b| self.of(a) == self.of(b)).map(Ids::from).collect::<Vec<_>>()
        {
            let pack = self.of(run[0]);
            let has_own_order = graph[run[0]].is_free()
                || matches!(graph[run[0]].kind, Kind::Lane(..) | Kind::Read(_));
            if !has_own_order && !self.is_settled[pack.index()] {
                let lanes = self.lanes_mut(pack);
                if lanes.len() == run.len() && lanes.iter().all(|it| run.contains(it)) {
                    *lanes = run;
                    self.is_settled[pack.index()] = settles;
                }
            }
        }
    }
}

struct Packer<'a> {
    graph: &'a Graph,
    interface: &'a Interface,
    resources: &'a Resources,
    packs: Packs,
    /// The pairs that have been tried.
    offered: FxHashSet<(Id, Id)>,
    /// Pairs that a pack takes as operands.
    pending: Vec<(Id, Id)>,
}

impl Graph {
    pub fn pack(&self, interface: &Interface, resources: &Resources) -> Packs {
        let packs = Packs {
            of: self.ids().collect(),
            lanes: self.ids().map(|it| [it][..].into()).collect(),
            is_settled: vec![false; self.nodes.len()],
        };
        let (offered, pending) = (FxHashSet::default(), Vec::new());
        let mut packer = Packer { graph: self, interface, resources, packs, offered, pending };
        let live = Vec::from_iter(self.live().into_iter().filter(|&it| !self[it].is_free()));
        packer.pack_wide(&live);
        packer.pack_instructions(&live);
        for vector in interface.output_vectors(self) {
            packer.demand(&Ids::from_iter(vector.into_iter().flatten()));
        }
        for &id in live.iter().rev() {
            self.vectors(id).into_iter().for_each(|vector| packer.demand(vector));
        }
        // The variables of loops are packed by now, so more lanes have operands in common.
        packer.pack_instructions(&live);
        let mut packs = packer.packs;
        for vector in interface.output_vectors(self) {
            packs.follow(self, &Ids::from_iter(vector.into_iter().flatten()), true);
        }
        for &id in live.iter().rev() {
            self.vectors(id).into_iter().for_each(|vector| packs.follow(self, vector, true));
            let lanes = Ids::from(packs.lanes(id));
            for at in (0..self[id].operands.len())
                .filter(|&at| lanes.len() > 1 && self.is_lanewise(id, at))
            {
                let column = Ids::from_iter(lanes.iter().map(|&it| self[it].operands[at]));
                packs.follow(
                    self,
                    &column,
                    packs.is_settled[id.index()] || self[id].guard.is_some(),
                );
            }
        }
        packs
    }

    /// The operands that a node takes as vectors, though it has one lane.
    pub fn vectors(&self, id: Id) -> Vec<&[Id]> {
        let operands = &self[id].operands[..];
        match self[id].kind {
            Kind::Op(Op::Dot) | Kind::Lane(Wide::Cross | Wide::Reflect, _) => {
                operands.chunks(operands.len() / 2).collect()
            }
            Kind::Call(super::Intrinsic::Length) | Kind::Lane(Wide::Normalize, _) => vec![operands],
            Kind::Call(super::Intrinsic::Element) => vec![&operands[..operands.len() - 1]],
            Kind::Lane(Wide::Product(it), _) => vec![&operands[it.matrix.indices()..]],
            Kind::Lane(Wide::Sample(it), _) => {
                let (place, rest) = operands.split_at(it.axes());
                let gradients =
                    rest[usize::from(crate::resources::has_layers(it.shape))..].chunks(it.axes());
                [place]
                    .into_iter()
                    .chain(gradients.take(if it.level == ir::Level::Gradients { 2 } else { 0 }))
                    .collect()
            }
            Kind::Lane(Wide::Texel(it), _) | Kind::Op(Op::Atomic(it, _)) => {
                vec![&operands[..it.layout.axes()]]
            }
            Kind::Op(Op::Store(it)) => {
                vec![&operands[..it.layout.axes()], &operands[operands.len() - 4..]]
            }
            _ => Vec::new(),
        }
    }

    /// Whether a vector of such nodes takes a vector for this operand.
    fn is_lanewise(&self, id: Id, operand: usize) -> bool {
        match self[id].kind {
            Kind::Write(place) => operand == place.indices(),
            Kind::Op(Op::Pick) => operand > 0,
            Kind::Lane(..) | Kind::Read(_) | Kind::Op(Op::Dot) => false,
            _ => true,
        }
    }
}

impl Packer<'_> {
    /// Lanes that can only be computed together.
    fn pack_wide(&mut self, live: &[Id]) {
        let (graph, mut firsts) = (self.graph, FxHashMap::default());
        for (at, &id) in live.iter().enumerate() {
            let node = &graph[id];
            match node.kind {
                Kind::Lane(wide, _) => {
                    let key = (wide, &node.operands, node.state, node.home, node.arm_end);
                    let first = firsts.entry(key).or_insert(id);
                    if self.packs.lanes(*first).iter().any(|&it| graph[it].kind == node.kind) {
                        *first = id;
                    }
                    let first = *first;
                    self.packs.merge(first, id);
                    self.packs.lanes_mut(first).sort_by_key(|&it| graph[it].kind.lane());
                }
                Kind::Op(Op::Fence(..)) | Kind::Write(_) => {
                    let earlier = live[..at]
                        .iter()
                        .rev()
                        .take(4)
                        .copied()
                        .find(|&it| graph[it].state.is_some());
                    let is_part = |&it: &Id| {
                        let is_next = match (graph[it].kind, node.kind) {
                            (Kind::Write(a), Kind::Write(b)) => {
                                let pack = self.packs.of(it);
                                a.moved(4) == b
                                    && self.packs.lanes(pack).len() < 4
                                    && self.is_ready(id, pack)
                            }
                            (Kind::Op(Op::Fence(a, _)), Kind::Op(Op::Fence(b, _))) => {
                                a < b && graph[it].instruction == node.instruction
                            }
                            _ => false,
                        };
                        is_next && (graph[it].guard, graph[it].home) == (node.guard, node.home)
                    };
                    if let Some(earlier) = earlier.filter(is_part) {
                        self.packs.merge(earlier, id);
                        self.pending.extend(
                            graph[earlier]
                                .operands
                                .last()
                                .copied()
                                .zip(node.operands.last().copied()),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// Lanes of one instruction whose operands are vectors already. FXC also puts unrelated scalars
    /// in one instruction, and those stay apart.
    fn pack_instructions(&mut self, live: &[Id]) {
        let graph = self.graph;
        for (at, &b) in live.iter().enumerate() {
            let neighbours = live[..at]
                .iter()
                .rev()
                .take(64)
                .take_while(|&&a| graph[a].instruction == graph[b].instruction);
            for &a in neighbours {
                // FXC loads neighbouring members at once, so only uses show those of an unknown struct.
                let is_read = matches!(graph[a].kind, Kind::Read(it) if !self.resources.is_unknown_struct(it.buffer));
                if graph[a].scalar != Some(Scalar::Bool)
                    && self.are_alike(a, b)
                    && (is_read
                        || self.columns(a, b).all(|(a, b)| self.are_together(a, b))
                            && self
                                .columns(a, b)
                                .any(|(a, b)| a != b && graph.literal(a).is_none()))
                {
                    self.join(a, b);
                }
            }
        }
        self.settle();
    }

    fn demand(&mut self, vector: &[Id]) {
        for (at, &b) in vector.iter().enumerate() {
            vector[..at].iter().for_each(|&a| _ = self.offer(a, b, MAX_DEPTH));
        }
        self.settle();
    }

    fn settle(&mut self) {
        while let Some((a, b)) = self.pending.pop() {
            self.offer(a, b, MAX_DEPTH);
        }
    }

    /// Packs two lanes of a vector that something needs, if that saves text.
    fn offer(&mut self, a: Id, b: Id, depth: usize) -> bool {
        let graph = self.graph;
        if graph[a].is_modifier() && graph[a].kind == graph[b].kind {
            return self.offer(graph[a].operands[0], graph[b].operands[0], depth);
        }
        if self.are_together(a, b) {
            return true;
        }
        if depth == 0 || !self.are_alike(a, b) || !self.offered.insert((a, b)) {
            return false;
        }
        let is_carried = matches!(graph[a].kind, Kind::Op(Op::Variable(..) | Op::Exit(_)));
        let columns = Vec::from_iter(self.columns(a, b));
        let is_one_instruction = graph[a].instruction == graph[b].instruction;
        let is_worthwhile = is_carried || {
            // Within one instruction the operands go first, to be ready in time.
            let mut offers = columns.into_iter().map(|(a, b)| self.offer(a, b, depth - 1));
            if is_one_instruction { offers.count() > 0 } else { offers.all(|it| it) }
        };
        is_worthwhile && self.join(a, b)
    }

    fn columns(&self, a: Id, b: Id) -> impl Iterator<Item = (Id, Id)> {
        let operands = move |id| self.graph[id].operands.iter().copied().chain(self.graph.next(id));
        operands(a).zip(operands(b)).filter(move |_| self.graph[a].kind != Kind::Op(Op::Dot))
    }

    /// Whether two values make a vector with no more than a swizzle.
    fn are_together(&self, a: Id, b: Id) -> bool {
        let [x, y] = [a, b].map(|it| &self.graph[it]);
        match (x.kind, y.kind) {
            (Kind::Op(Op::Literal(_)), Kind::Op(Op::Literal(_))) => true,
            _ if x.is_modifier() && x.kind == y.kind => {
                self.are_together(x.operands[0], y.operands[0])
            }
            (Kind::Op(Op::Input(a)), Kind::Op(Op::Input(b))) if x.is_free() && y.is_free() => {
                std::ptr::eq(self.interface.input(a).0, self.interface.input(b).0)
            }
            (Kind::Read(p), Kind::Read(q)) if x.is_free() => {
                (&x.operands, x.scalar) == (&y.operands, y.scalar)
                    && self.resources.are_one_vector(p, q)
            }
            _ => self.packs.of(a) == self.packs.of(b),
        }
    }

    /// Whether one operation on vectors can do the work of both.
    fn are_alike(&self, a: Id, b: Id) -> bool {
        let [x, y] = [a, b].map(|it| &self.graph[it]);
        let is_same = match (x.kind, y.kind) {
            // Each is a row of a product with a matrix that the shader holds as vectors.
            (Kind::Op(Op::Dot), Kind::Op(Op::Dot)) => {
                self.graph.vectors(a).into_iter().zip(self.graph.vectors(b)).any(|(a, b)| a == b)
            }
            _ if x.is_free() || x.scalar.is_none() || !self.graph.vectors(a).is_empty() => false,
            (Kind::Read(p), Kind::Read(q)) => {
                (&x.operands, x.state, x.instruction) == (&y.operands, y.state, y.instruction)
                    && self.resources.are_one_vector(p, q)
            }
            (Kind::Op(Op::Input(p)), Kind::Op(Op::Input(q))) => {
                (x.kind.point(), &x.operands) == (y.kind.point(), &y.operands)
                    && std::ptr::eq(self.interface.input(p).0, self.interface.input(q).0)
            }
            (Kind::Op(Op::Variable(p, _)), Kind::Op(Op::Variable(q, _))) => {
                p == q && x.scalar != Some(Scalar::Bool)
            }
            (p, q) if p != q => false,
            (
                Kind::Op(Op::Less | Op::LessEqual | Op::Equal | Op::IEqual | Op::ILess | Op::ULess),
                _,
            ) => self.columns(a, b).all(|(a, b)| {
                self.graph[a].scalar != Some(Scalar::Bool)
                    && self.graph[b].scalar != Some(Scalar::Bool)
            }),
            _ if x.scalar == Some(Scalar::Bool) => false,
            (Kind::Op(Op::Select), _) if !x.is_flow && !y.is_flow => true,
            (Kind::Op(Op::Select | Op::Pick), _) => x.operands[0] == y.operands[0],
            (Kind::Op(Op::Previous | Op::Query(..)) | Kind::Lane(..), _) => false,
            _ => true,
        };
        is_same
            && (x.scalar, x.home, x.is_precise, x.operands.len())
                == (y.scalar, y.home, y.is_precise, y.operands.len())
    }

    /// Whether a node's operands are computed before this place.
    fn is_ready(&self, id: Id, place: Id) -> bool {
        self.graph[id].operands.iter().all(|&it| match self.graph[it].kind {
            _ if self.graph[it].is_free() => self.is_ready(it, place),
            _ => self.packs.of(it) < place,
        })
    }

    fn join(&mut self, a: Id, b: Id) -> bool {
        let [first, second] =
            [self.packs.of(a).min(self.packs.of(b)), self.packs.of(a).max(self.packs.of(b))];
        let (own, moved) = (self.packs.lanes(first), self.packs.lanes(second));
        let fits = first != second
            && own.len() + moved.len() <= 4
            && moved.iter().all(|&it| self.is_ready(it, first));
        if fits {
            let pairs = own.iter().flat_map(|&a| moved.iter().map(move |&b| (a, b)));
            let columns = Vec::from_iter(pairs.flat_map(|(a, b)| self.columns(a, b)));
            self.packs.merge(a, b);
            self.pending.extend(columns);
        }
        fits || first == second
    }
}
