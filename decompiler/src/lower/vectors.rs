//! Spells a vector of nodes that are already computed, with as few swizzles and constructors as it can.

use super::Lowerer;
use crate::{
    Result,
    graph::{Id, Kind, Node},
    tree::{Expr, Form, Scalar, Statement},
    write,
};
use ir::{Input, Op};

impl Lowerer<'_> {
    /// One of several parts gets a variable, in case it is needed again.
    pub(super) fn vector(&mut self, ids: &[Id], scalar: Scalar) -> Result<Expr> {
        let value = self.parts(ids, scalar)?;
        if value.form != Form::Construct || value.is_literal() || self.excerpt.is_some() {
            return Ok(value);
        }
        let key = (ids.to_vec(), scalar);
        if let Some(known) = self.built.iter().find_map(|it| it.get(&key)) {
            return Ok(known.clone());
        }
        let local = self.body.add_local(value.ty, None);
        self.block.push(Statement::Declare(self.body.locals.len() - 1, Some(value)));
        self.built.last_mut().expect("a block is open").insert(key, local.clone());
        Ok(local)
    }

    pub(super) fn parts(&mut self, ids: &[Id], scalar: Scalar) -> Result<Expr> {
        if ids.len() > 1 && ids.iter().all(|&it| it == ids[0]) {
            return Ok(self.vector(&ids[..1], scalar)?.splat(ids.len()));
        }
        let mut parts = Vec::new();
        for run in Vec::from_iter(ids.chunk_by(|&a, &b| self.have_one_source(a, b))) {
            let part = if self.excerpt.is_some() { Self::spelt_out } else { Self::run };
            match part(self, run, scalar)? {
                Expr { form: Form::Splat, operands, .. }
                    if run.len() < ids.len() && operands[0].length() < 12 =>
                {
                    parts.extend(vec![operands[0].clone(); run.len()]);
                }
                part => parts.push(part),
            }
        }
        Ok(Expr::construct(parts))
    }

    /// The type that some nodes are best read as, where either kind of integer will do.
    pub(super) fn integer_type(&self, ids: &[Id]) -> Scalar {
        let first = ids.iter().find(|&&it| self.graph.literal(it).is_none());
        first
            .and_then(|&it| self.graph[it].scalar)
            .filter(|&it| it == Scalar::Int)
            .unwrap_or(Scalar::Uint)
    }

    pub(super) fn integers(&mut self, ids: &[Id]) -> Result<Expr> {
        self.vector(ids, self.integer_type(ids))
    }

    pub(super) fn floats(&mut self, ids: &[Id]) -> Result<Expr> {
        self.vector(ids, Scalar::Float)
    }

    fn have_one_source(&self, a: Id, b: Id) -> bool {
        let [x, y] = [a, b].map(|it| &self.graph[it]);
        match (self.homes[a.index()], self.homes[b.index()], x.kind, y.kind) {
            _ if let Some(room) = &self.excerpt => room.excerpt.are_one_vector(a, b),
            (Some(a), Some(b), ..) => a.0 == b.0,
            (None, None, Kind::Op(Op::Input(a)), Kind::Op(Op::Input(b))) => {
                let [a, b] = [a, b].map(|it| self.module.interface.input(it).0);
                std::ptr::eq(a, b) && x.kind.point() == y.kind.point()
            }
            (None, None, Kind::Read(_), Kind::Read(_)) => self.are_one_member(a, b),
            _ => {
                x.is_modifier()
                    && (x.kind, x.scalar) == (y.kind, y.scalar)
                    && self.have_one_source(x.operands[0], y.operands[0])
            }
        }
    }

    pub(super) fn run(&mut self, ids: &[Id], scalar: Scalar) -> Result<Expr> {
        let node = &self.graph[ids[0]];
        let own = match (self.homes[ids[0].index()], node.kind) {
            (Some((id, _)), _) => {
                let lanes =
                    Vec::from_iter(ids.iter().filter_map(|it| Some(self.homes[it.index()]?.1)));
                Expr::local(id, self.body.locals[id].ty).swizzle(&lanes)
            }
            (_, Kind::Op(Op::Literal(bits))) => return Ok(self.literal(bits, scalar)),
            (_, Kind::Op(Op::Input(_))) => self.input(ids)?,
            (_, Kind::Read(_)) => self.read(ids)?,
            (_, Kind::Op(op)) if node.is_modifier() => {
                let own = node.scalar.unwrap_or(Scalar::Uint);
                let operand = self.vector(&self.column(ids, 0), own)?;
                match (op, own) {
                    (Op::Abs, _) => Expr::new(operand.ty, Form::Call("abs"), [operand]),
                    (Op::Not, Scalar::Bool) => operand.unary("!"),
                    (Op::Not, _) => operand.unary("~"),
                    _ => operand.unary("-"),
                }
            }
            (_, kind) => unreachable!("{kind:?} is used before it is computed"),
        };
        Ok(own.cast(scalar))
    }

    fn literal(&mut self, bits: u32, scalar: Scalar) -> Expr {
        let value = f32::from_bits(bits);
        if scalar == Scalar::Float && value != 0.0 && !value.is_normal() {
            return self.helpers.float_from_bits(self.language, bits);
        }
        Expr::literal(scalar.times(1), bits)
    }

    pub(super) fn input(&mut self, ids: &[Id]) -> Result<Expr> {
        let inputs = ids.iter().filter_map(|&it| match self.graph[it].kind {
            Kind::Op(Op::Input(input)) => Some(self.module.interface.input(input)),
            _ => None,
        });
        let (ports, lanes): (Vec<_>, Vec<_>) = inputs.unzip();
        let Node { kind: Kind::Op(Op::Input(input @ Input::Varying(..))), operands, .. } =
            &self.graph[ids[0]]
        else {
            return write::input(self.module, ports[0], &lanes);
        };
        // FXC takes the wrong lanes where it is asked to interpolate only some.
        let whole = write::input(self.module, ports[0], &Vec::from_iter(0..ports[0].width))?;
        Ok(self.interpolated(*input, ports[0], whole, operands)?.swizzle(&lanes))
    }
}
