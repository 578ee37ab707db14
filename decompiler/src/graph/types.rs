//! Gives each node a type, so that few casts are needed. Any choice is right, since a cast keeps the bits.

use super::{Graph, Id, Intrinsic, Kind, Node, Wide};
use crate::{interface::Interface, resources::Resources, tree::Scalar};
use ir::{Double, Input, Number, Op, TRUE};
use rustc_hash::FxHashMap;

/// What is known of a set of nodes that should have one type. Each array counts by [`Scalar`].
#[derive(Clone, Copy, Default)]
struct Votes {
    /// The values of a fixed type that flow into it.
    given: [u32; 4],
    /// The uses that want a type.
    wanted: [u32; 4],
    /// Whether integer arithmetic makes or takes it.
    is_integer: bool,
    has_float_literal: bool,
}

impl Votes {
    fn is_float(&self) -> bool {
        let has = |votes: [u32; 4], scalar: Scalar| votes[scalar as usize] > 0;
        let has_integers =
            |votes| has(votes, Scalar::Int) || has(votes, Scalar::Uint) || has(votes, Scalar::Bool);
        match has(self.given, Scalar::Float) {
            _ if has_integers(self.given) => false,
            true => true,
            false if self.is_integer || has_integers(self.wanted) => false,
            false => has(self.wanted, Scalar::Float) || self.has_float_literal,
        }
    }

    fn integer(&self) -> Scalar {
        let count = |scalar: Scalar| self.given[scalar as usize] + self.wanted[scalar as usize];
        if count(Scalar::Int) > count(Scalar::Uint) { Scalar::Int } else { Scalar::Uint }
    }
}

/// Disjoint sets of nodes.
struct Classes(Vec<u32>);

impl Classes {
    fn find(&mut self, id: Id) -> usize {
        let mut at = id.index();
        while self.0[at] as usize != at {
            self.0[at] = self.0[self.0[at] as usize];
            at = self.0[at] as usize;
        }
        at
    }

    fn join(&mut self, a: Id, b: Id) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

impl Node {
    /// Whether it does the same to signed and unsigned integers.
    fn is_signless(&self) -> bool {
        use Op::*;
        matches!(self.kind, Kind::Op(IAdd | INeg | IMul | And | Or | Xor | Not | Shl | IEqual))
    }

    /// The operands that it only hands on.
    fn handed_on(&self) -> &[Id] {
        match self.kind {
            Kind::Op(Op::Select | Op::Pick) => &self.operands[1..],
            Kind::Op(Op::Variable(..) | Op::Exit(_)) => &self.operands,
            _ => &[],
        }
    }

    /// The type that an operand must have, if its operation says.
    pub fn wants(&self, operand: usize, resources: &Resources) -> Option<Scalar> {
        let count = self.operands.len();
        match self.kind {
            _ if self.is_signless() => None,
            Kind::Op(Op::Select | Op::Pick | Op::Repeat(_) | Op::Previous) => None,
            Kind::Op(Op::UShr | Op::IShr) if operand == 1 => None,
            Kind::Op(Op::Store(access)) if access.layout.words() == 4 && operand + 4 >= count => {
                Some(resources.view(access.memory).scalar)
            }
            Kind::Op(Op::Store(_) | Op::Atomic(..))
            | Kind::Lane(Wide::Texel(_) | Wide::Size(_), _) => None,
            Kind::Op(op) => op.reads(operand, count).map(Scalar::from),
            Kind::Call(Intrinsic::IAbs | Intrinsic::IDiv | Intrinsic::IRem) => Some(Scalar::Int),
            Kind::Call(Intrinsic::Element) if operand + 1 == count => None,
            Kind::Lane(Wide::Sample(it), _) => {
                Op::Sample(it).reads(operand, count).map(Scalar::from)
            }
            Kind::Lane(Wide::Double(Double::From(number)), _) => Some(number.into()),
            Kind::Lane(Wide::Double(_), _) => Some(Scalar::Uint),
            Kind::Lane(Wide::Product(it), _) if operand < it.matrix.indices() => None,
            Kind::Call(_) | Kind::Lane(..) => Some(Scalar::Float),
            Kind::Write(place) if operand == place.indices() => resources.scalar(place),
            Kind::Read(_) | Kind::Write(_) | Kind::Atomic(..) => None,
        }
    }

    /// The type that it has whatever its operands and its uses are.
    fn gives(&self, interface: &Interface, resources: &Resources) -> Option<Scalar> {
        use Op::*;
        Some(match self.kind {
            Kind::Op(Input(input)) => interface.find(input)?.0.scalar,
            Kind::Op(Constant(_) | Load(_) | Channel(_) | Undefined) => return None,
            Kind::Op(op) if op.gives_float() => Scalar::Float,
            Kind::Op(ToInt | IMulHigh | IMin | IMax | IShr) => Scalar::Int,
            Kind::Op(Literal(_) | Select | Pick | Variable(..) | Exit(_)) => return None,
            Kind::Op(_) if self.is_signless() => return None,
            Kind::Op(_) | Kind::Lane(Wide::Size(_), _) => Scalar::Uint,
            Kind::Call(Intrinsic::IAbs | Intrinsic::IDiv | Intrinsic::IRem) => Scalar::Int,
            Kind::Lane(Wide::Sample(it), _) if !it.compares && it.level != ir::Level::Query => {
                resources.view(ir::Memory::View(it.texture)).scalar
            }
            Kind::Lane(Wide::Texel(it), _) => resources.view(it.memory).scalar,
            Kind::Lane(Wide::Double(ir::Double::To(number)), _) => number.into(),
            Kind::Lane(Wide::Double(_), _) => Scalar::Uint,
            Kind::Call(_) | Kind::Lane(..) => Scalar::Float,
            Kind::Read(place) => return resources.scalar(place),
            Kind::Write(_) | Kind::Atomic(..) => Scalar::Uint,
        })
    }
}

impl From<Number> for Scalar {
    fn from(number: Number) -> Self {
        match number {
            Number::Float => Self::Float,
            Number::Int => Self::Int,
            Number::Uint => Self::Uint,
        }
    }
}

impl Graph {
    /// Types the `live` nodes, whose sources must be among them.
    pub fn infer_types(&mut self, live: &[Id], interface: &Interface, resources: &Resources) {
        let (is_condition, is_state) = (self.conditions(), self.states());
        let mut fixed = vec![None; self.nodes.len()];
        for &id in live {
            let is_bool = is_condition[id.index()] && self.literal(id).is_none();
            fixed[id.index()] =
                if is_bool { Some(Scalar::Bool) } else { self[id].gives(interface, resources) };
        }
        let cellmates = self.cellmates(live, resources);
        let mut classes = Classes((0..self.nodes.len() as u32).collect());
        // First floats are told from integers, and then signed integers from unsigned ones.
        for is_about_signs in [false, true] {
            for id in self.signed_counters(live).into_iter().filter(|_| is_about_signs) {
                fixed[id.index()].get_or_insert(Scalar::Int);
            }
            let is_open = |id: Id| fixed[id.index()].is_none() && self.literal(id).is_none();
            let peers = |id: Id| {
                let node = &self[id];
                let count = if node.kind == Kind::Op(Op::Shl) { 1 } else { node.operands.len() };
                let operands = if is_about_signs && node.is_signless() {
                    &node.operands[..count]
                } else {
                    node.handed_on()
                };
                let others = cellmates.get(&id).into_iter().flatten().copied();
                Vec::from_iter(operands.iter().copied().chain(self.next(id)).chain(others))
            };
            // An equality has its own type, but its operands should agree.
            let owner = |id: Id| match self.operands::<2>(id, Op::IEqual) {
                Some(operands) => operands.into_iter().find(|&it| is_open(it)),
                None => Some(id).filter(|&it| is_open(it)),
            };
            for (id, owner) in live.iter().filter_map(|&id| Some((id, owner(id)?))) {
                peers(id)
                    .into_iter()
                    .filter(|&it| is_open(it))
                    .for_each(|it| classes.join(owner, it));
            }
            let mut votes = vec![Votes::default(); self.nodes.len()];
            for &id in live {
                for (at, &operand) in self[id].operands.iter().enumerate() {
                    let own = &mut votes[classes.find(operand)];
                    own.is_integer |= self[id].is_signless()
                        || self[id].place().is_some_and(|it| at < it.indices());
                    self[id]
                        .wants(at, resources)
                        .into_iter()
                        .for_each(|it| own.wanted[it as usize] += 1);
                }
                let Some(owner) = owner(id) else { continue };
                let own = &mut votes[classes.find(owner)];
                own.given[Scalar::Uint as usize] +=
                    u32::from(!is_about_signs && self[id].is_signless());
                for peer in peers(id) {
                    let literal = self
                        .literal(peer)
                        .map(|it| translator::Literal::new(it, translator::ValueType::Bits));
                    own.has_float_literal |= matches!(literal, Some(translator::Literal::Float(_)));
                    // A raw buffer gives its floats as integers too.
                    let is_raw =
                        self[peer].place().is_some_and(|it| resources.counts_bytes(it.buffer));
                    let given = fixed[peer.index()].filter(|_| is_about_signs || !is_raw);
                    given.into_iter().for_each(|it| own.given[it as usize] += 1);
                }
            }
            for (&output, &id) in &self.outputs {
                let scalar = interface.output(output).map(|it| it.scalar);
                scalar.into_iter().for_each(|it| votes[classes.find(id)].wanted[it as usize] += 1);
            }
            for id in Vec::from_iter(live.iter().copied().filter(|&id| is_open(id))) {
                let own = &votes[classes.find(id)];
                fixed[id.index()] = if is_about_signs {
                    Some(own.integer())
                } else {
                    own.is_float().then_some(Scalar::Float)
                };
            }
        }
        for &id in live {
            self[id].scalar =
                Some(fixed[id.index()].unwrap_or(Scalar::Uint)).filter(|_| !is_state[id.index()]);
        }
    }

    /// The variables of loops that are compared with a sign, and their next values.
    fn signed_counters(&self, live: &[Id]) -> Vec<Id> {
        let compared = live.iter().filter_map(|&id| self.operands::<2>(id, Op::ILess)).flatten();
        let counters = compared.filter_map(|id| Some([id, self.next(id)?])).flatten();
        counters.filter(|&id| self.next(id).is_some() || self[id].is_signless()).collect()
    }

    /// For the first read of each member of written memory, the member's other reads and what is written to it.
    fn cellmates(&self, live: &[Id], resources: &Resources) -> FxHashMap<Id, Vec<Id>> {
        let mut cells = FxHashMap::<_, [Vec<Id>; 2]>::default();
        for &id in live.iter().filter(|&&id| self[id].state.is_some()) {
            let Some(place) = self[id].place() else { continue };
            let cell = cells
                .entry((
                    place.buffer,
                    place.offset.rem_euclid(resources.words(place.buffer).stride.into()),
                ))
                .or_default();
            match self[id].kind {
                _ if resources.words(place.buffer).is_raw => {}
                Kind::Read(_) => cell[0].push(id),
                Kind::Write(_) => cell[1].push(self[id].operands[place.indices()]),
                _ => {}
            }
        }
        cells.into_values().filter_map(|cell| Some((*cell[0].first()?, cell.concat()))).collect()
    }

    /// For each node, whether it is always all ones or all zeros.
    fn conditions(&self) -> Vec<bool> {
        use Op::*;
        let is_logic = |node: &Node| matches!(node.kind, Kind::Op(And | Or | Xor | Not));
        let follows = |node: &Node, source: Id| match node.kind {
            Kind::Op(Variable(..) | Exit(_)) => {
                !matches!(self[source].kind, Kind::Op(Running(_) | Repeat(_)))
            }
            _ => is_logic(node) || node.handed_on().contains(&source),
        };
        let is_word = |node: &Node| match node.kind {
            Kind::Op(Literal(bits)) => bits != 0 && bits != TRUE,
            Kind::Op(Input(self::Input::IsFrontFace)) => false,
            Kind::Op(op) => !op.is_test() && !is_logic(node) && node.handed_on().is_empty(),
            Kind::Lane(Wide::Double(op), half) => !Double(op, half).is_test(),
            _ => true,
        };
        self.spread(is_word, follows).into_iter().map(|is_word| !is_word).collect()
    }

    /// For each node, whether it is a state of memory.
    fn states(&self) -> Vec<bool> {
        let is_state = |node: &Node| {
            node.state.is_some() && node.guard.is_some()
                || matches!(node.kind, Kind::Op(Op::Initial(_)))
        };
        self.spread(is_state, |node, source| node.handed_on().contains(&source))
    }
}
