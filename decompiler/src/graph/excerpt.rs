//! The graph of one value of any program, and of what lies near it.

use super::{Graph, Id, Ids, Kind, Wide, raise::Raiser};
use crate::{
    Language, Named,
    interface::Interface,
    resources::{Resources, View},
};
use d3d11::Shape;
use ir::{Access, Layout, Memory, Op, Program, Query, TRUE, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeSet, VecDeque};

/// The most values that are raised, which is far more than a line can show.
const MAX_VALUES: usize = 300;

/// Memory has no layouts here, so a word's load stays an [`Op::Load`] of its address, and an
/// effect has its guard and then its other operands.
pub struct Excerpt {
    pub graph: Graph,
    pub head: Id,
    /// Whether the head stands for all channels of a texel.
    pub is_texel: bool,
    pub focus: FxHashSet<Id>,
    /// The name of each node that is not spelt out, and its lane if it is part of a vector.
    pub leaves: FxHashMap<Id, (String, Option<u8>)>,
}

/// The operands that an expression shows.
fn shown(program: &Program, value: Value) -> &[Value] {
    let node = &program[value];
    match node.op {
        Op::Variable(..) | Op::Running(_) | Op::Converged => &[],
        Op::Defined(_) | Op::Index(_) | Op::Exit(_) | Op::Load(_) => &node.operands[1..],
        op if op.writes().is_some() => &node.operands[1..],
        _ => &node.operands,
    }
}

fn nearest(program: &Program, head: Value) -> BTreeSet<Value> {
    let (mut found, mut pending) = (BTreeSet::new(), VecDeque::from([head]));
    while let Some(value) = pending.pop_front() {
        let is_leaf = program[value].operands.is_empty();
        if (is_leaf || found.len() < MAX_VALUES) && found.insert(value) {
            pending.extend(shown(program, value));
        }
    }
    found
}

fn name_of(program: &Program, value: Value, name: &dyn Fn(Named) -> String) -> Option<String> {
    let literal = |nth: usize| program.literal(program[value].operands[nth]);
    Some(match program[value].op {
        Op::Undefined => "undefined".to_owned(),
        Op::Variable(..) => "loop_variable".to_owned(),
        Op::Input(input) => name(Named::Input(input)),
        Op::Constant(register) => name(Named::Constant(register, literal(0)?, literal(1)?)),
        Op::Initial(memory) => name(Named::Memory(memory)),
        _ => return None,
    })
}

fn with_lane(name: String) -> (String, Option<u8>) {
    let lane = |letter| ["x", "y", "z", "w"].iter().position(|&it| it == letter);
    match name.rsplit_once('.').and_then(|(vector, letter)| Some((vector, lane(letter)?))) {
        Some((vector, lane)) => (vector.to_owned(), Some(lane as u8)),
        None => (name, None),
    }
}

/// The views and samplers that some operations use, with no more than the operations say of them.
fn resources(
    ops: impl Iterator<Item = Op>,
    language: Language,
    name: &dyn Fn(Named) -> String,
) -> Resources {
    let mut resources = Resources::empty(language);
    for op in ops {
        let (register, shape) = match op {
            Op::Sample(it) => {
                let sampler = name(Named::Register(it.sampler));
                resources.samplers.insert(it.sampler, (sampler, it.compares));
                (it.texture, Some(it.shape))
            }
            Op::Load(Access { memory: Memory::View(register), layout })
            | Op::Store(Access { memory: Memory::View(register), layout }) => {
                (register, if let Layout::Texels(shape) = layout { Some(shape) } else { None })
            }
            Op::Query(register, _) if resources.views.contains_key(&register) => continue,
            Op::Query(register, Query::Samples) => (register, Some(Shape::D2Multisampled)),
            Op::Query(register, _) => (register, Some(Shape::D2)),
            _ => continue,
        };
        let view = View::new(name(Named::Register(register)), shape);
        let size_function = Some(format!("{}_size", view.name));
        resources.views.insert(register, View { size_function, ..view });
    }
    resources
}

impl Excerpt {
    pub fn new(
        program: &Program,
        head: Value,
        focus: &[Value],
        language: Language,
        name: &dyn Fn(Named) -> String,
    ) -> (Self, Resources) {
        let values = nearest(program, head);
        let resources = resources(values.iter().map(|&it| program[it].op), language, name);
        let mut raiser = Raiser::new(&[], program, &resources, language);
        let (mut ids, mut leaves) = (FxHashMap::default(), FxHashMap::default());
        let mut leaf = |raiser: &mut Raiser, op, name| {
            // Nothing may look into a leaf, or take two for one.
            let kind = Kind::Op(if let Op::Input(_) = op { op } else { Op::Undefined });
            let number = raiser.word(leaves.len() as u32);
            let id = raiser.add(kind, &[number]);
            leaves.insert(id, with_lane(name));
            id
        };
        for &value in &values {
            raiser.value = value;
            let op = program[value].op;
            let operands = Ids::from_iter(shown(program, value).iter().map(|it| {
                let left_out = || leaf(&mut raiser, Op::Undefined, "…".to_owned());
                *ids.entry(*it).or_insert_with(left_out)
            }));
            let id = match name_of(program, value, name) {
                Some(name) => leaf(&mut raiser, op, name),
                None => raiser.without_layouts(op, &operands),
            };
            ids.insert(value, id);
        }
        let mut graph = raiser.graph;
        let all = Vec::from_iter(graph.ids());
        graph.infer_types(&all, &Interface::empty(program.header.stage), &resources);
        let excerpt = Self {
            graph,
            head: ids[&head],
            is_texel: matches!(program[head].op, Op::Sample(_) | Op::Load(_)),
            focus: focus.iter().filter_map(|it| ids.get(it).copied()).collect(),
            leaves,
        };
        (excerpt, resources)
    }

    /// Whether one operation on vectors, or one name, can stand for both nodes.
    pub fn are_one_vector(&self, a: Id, b: Id) -> bool {
        let [x, y] = [a, b].map(|it| &self.graph[it]);
        match (self.leaves.get(&a), self.leaves.get(&b), x.kind, y.kind) {
            (Some((a, Some(_))), Some((b, Some(_))), ..) => a == b,
            (None, None, Kind::Lane(p, _), Kind::Lane(q, _)) => {
                (p, &x.operands) == (q, &y.operands)
            }
            (None, None, p, q) => {
                let is_lanewise = match p {
                    Kind::Op(op) => (Op::Add..=Op::FromHalf).contains(&op) || op == Op::Select,
                    _ => true,
                };
                is_lanewise && (p, x.scalar) == (q, y.scalar) && self.graph.vectors(a).is_empty()
            }
            _ => false,
        }
    }
}

impl Raiser<'_> {
    fn without_layouts(&mut self, op: Op, operands: &[Id]) -> Id {
        let kind = match (op, operands) {
            (Op::Defined(_) | Op::Index(_) | Op::Exit(_) | Op::Repeat(_), &[value]) => {
                return value;
            }
            (Op::Running(_) | Op::Converged, _) => return self.word(TRUE),
            (Op::Sample(it), _) => Kind::Lane(Wide::Sample(it), 0),
            (Op::Load(it), _) if it.layout.words() == 4 => Kind::Lane(Wide::Texel(it), 0),
            (Op::Channel(channel), &[texel]) if let Kind::Lane(wide, _) = self[texel].kind => {
                let operands = self[texel].operands.clone();
                return self.add(Kind::Lane(wide, channel), &operands);
            }
            (Op::Double(op, half), _) => Kind::Lane(Wide::Double(op), half),
            (Op::Query(view, Query::Size(axis)), _) => Kind::Lane(Wide::Size(view), axis),
            _ => return self.op(op, operands),
        };
        self.add(kind, operands)
    }
}
