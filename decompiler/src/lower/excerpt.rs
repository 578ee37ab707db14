//! Spells the head of an excerpt as one expression, down to some depth.

use super::{
    Lowerer,
    arithmetic::{function, operator},
    samples::method,
    textures::call,
};
use crate::{
    Language, Module, Named, Result,
    graph::{Excerpt, Id, Kind, Packs},
    tree::{Expr, Form, Scalar},
    write::Helpers,
};
use ir::{Access, Layout, Op, Query, TRUE};

/// The most elements of a table that are listed.
const MAX_ELEMENTS: usize = 8;
/// The levels that a node outside the focus counts for.
const COST_OUTSIDE: u32 = 2;

pub struct Room<'a> {
    pub excerpt: &'a Excerpt,
    name: &'a dyn Fn(Named) -> String,
    /// The levels that are left.
    depth: u32,
}

pub fn excerpt(
    module: &Module,
    excerpt: &Excerpt,
    name: &dyn Fn(Named) -> String,
    depth: u32,
) -> Result<Expr> {
    let (packs, mut helpers) = (Packs::default(), Helpers::default());
    let mut lowerer = Lowerer::new(module, &excerpt.graph, &packs, &[], &mut helpers);
    lowerer.excerpt = Some(Room { excerpt, name, depth });
    let mut expr = lowerer.own(excerpt.head)?;
    if excerpt.is_texel && matches!(expr.form, Form::Swizzle(_)) {
        expr = expr.operands.swap_remove(0);
    }
    expr.polish();
    Ok(expr)
}

/// What an operation is called.
pub fn operation(op: Op, language: Language, name: &dyn Fn(Named) -> String) -> String {
    match op {
        _ if let Some(sign) = operator(op, false) => sign.to_owned(),
        Op::Shl => "<<".to_owned(),
        Op::UShr | Op::IShr => ">>".to_owned(),
        Op::Input(input) => name(Named::Input(input)),
        Op::Sample(it) => format!("{}.{}", name(Named::Register(it.texture)), method(it)),
        Op::Channel(channel) => format!(".{}", ['x', 'y', 'z', 'w'][usize::from(channel % 4)]),
        Op::Variable(..) => "loop variable".to_owned(),
        Op::Atan2 => op.to_string(),
        _ => {
            function(Kind::Op(op)).map_or_else(|| op.to_string(), |it| it[language as usize].into())
        }
    }
}

impl<'a> Lowerer<'a> {
    fn room(&mut self) -> &mut Room<'a> {
        self.excerpt.as_mut().expect("only an excerpt spells nodes out")
    }

    /// A node in its own type.
    fn own(&mut self, id: Id) -> Result<Expr> {
        let guessed = |bits| match translator::Literal::new(bits, translator::ValueType::Bits) {
            translator::Literal::Float(_) => Scalar::Float,
            _ => Scalar::Int,
        };
        let scalar = self.graph.literal(id).map(guessed).or(self.graph[id].scalar);
        self.vector(&[id], scalar.unwrap_or(Scalar::Uint))
    }

    /// Some nodes that make one vector.
    pub(super) fn spelt_out(&mut self, ids: &[Id], scalar: Scalar) -> Result<Expr> {
        let &mut Room { excerpt, depth, .. } = self.room();
        let node = &self.graph[ids[0]];
        if let Some((name, _)) = excerpt.leaves.get(&ids[0]) {
            let lanes = Vec::from_iter(ids.iter().filter_map(|it| excerpt.leaves[it].1));
            let whole = Expr::text(scalar.times(1), name, []);
            return Ok(match lanes[..] {
                [] => whole,
                _ => Expr::new(scalar.times(ids.len()), Form::Swizzle(lanes.into()), [whole]),
            });
        } else if self.graph.literal(ids[0]).is_some() {
            return self.run(ids, scalar);
        } else if depth == 0 {
            return Ok(Expr::text(scalar.times(ids.len()), "…", []));
        }
        let is_cheap = node.is_modifier() || ids.iter().any(|it| excerpt.focus.contains(it));
        self.room().depth = depth.saturating_sub(if is_cheap { 1 } else { COST_OUTSIDE });
        let value = match node.kind {
            _ if node.is_modifier() => self.run(ids, node.scalar.unwrap_or(scalar))?,
            Kind::Op(op) if let Some(text) = self.without_layout(op, &node.operands)? => {
                Expr { ty: scalar.times(1), ..text }
            }
            _ => self.operation(ids)?.0,
        };
        self.room().depth = depth;
        // The types of leaves are guesses, so a cast of bits would say nothing.
        let is_bitcast = (value.ty.scalar == Scalar::Float) != (scalar == Scalar::Float);
        Ok(if is_bitcast { value } else { value.cast(scalar) })
    }

    /// An operation that a port would spell by its declarations.
    fn without_layout(&mut self, op: Op, operands: &[Id]) -> Result<Option<Expr>> {
        let (name, ty) = (self.room().name, Scalar::Uint.times(1));

        let text = match op {
            Op::Constant(register) => {
                let at = [self.integers(&operands[..1])?, self.integers(&operands[1..])?];
                Expr::text(ty, format!("{}[$0][$1]", name(Named::Register(register))), at)
            }
            Op::Query(view, Query::Words | Query::Elements) => {
                Expr::text(ty, format!("{}.length", name(Named::Register(view))), [])
            }
            Op::Pick if operands.len() > 1 + MAX_ELEMENTS => {
                Expr::text(ty, "table[$0]", [self.integers(&operands[..1])?])
            }
            Op::Channel(_) => {
                let lane = operation(op, self.language, name);
                Expr::text(ty, format!("($0){lane}"), [self.own(operands[0])?])
            }
            Op::Load(access) => self.element(access, operands)?,
            Op::Store(access) if access.layout.words() == 4 => {
                self.store_texel(access.memory, &operands[1..])?
            }
            Op::Store(access) => {
                let (target, word) = (self.element(access, &operands[1..3])?, operands[3]);
                Expr::effect("$0 = $1", [target, self.own(word)?])
            }
            Op::Atomic(access, atomic) => {
                let words = 1 + usize::from(atomic == ir::Atomic::CompareExchange);
                let (address, words) = operands[1..].split_at(operands.len() - 1 - words);
                let mut arguments = vec![self.element(access, address)?];
                for word in words.chunks(1) {
                    arguments.push(self.integers(word)?);
                }
                call(ty, format!("atomic{atomic:?}("), arguments)
            }
            Op::Fence(memory, fence) => {
                let kind = if fence.waits { "barrier" } else { "fence" };
                let memory = name(Named::Memory(memory));
                Expr::effect(format!("{memory}.{kind}({:?})", fence.reach), [])
            }
            _ => return Ok(None),
        };
        Ok(Some(match op.writes() {
            Some(_) if self.graph.literal(operands[0]) != Some(TRUE) => {
                Expr::effect("if ($0) $1", [self.vector(&operands[..1], Scalar::Bool)?, text])
            }
            _ => text,
        }))
    }

    /// What an address names in memory.
    fn element(&mut self, Access { memory, layout }: Access, address: &[Id]) -> Result<Expr> {
        let name = (self.room().name)(Named::Memory(memory));
        let (text, subscripts) = match layout {
            Layout::Words { stride: 1 } if self.graph.literal(address[1]) == Some(0) => {
                ("[$0]", vec![self.integers(&address[..1])?])
            }
            Layout::Words { .. } => {
                ("[$0][$1]", vec![self.integers(&address[..1])?, self.integers(&address[1..])?])
            }
            _ => ("[$0]", vec![self.integers(address)?]),
        };
        Ok(Expr::text(Scalar::Uint.times(1), name + text, subscripts))
    }
}
