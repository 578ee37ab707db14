//! Splits a vector whose parts are never used together. FXC fills one instruction with unrelated
//! work, such as two pairs of coordinates.

use super::{Body, Expr, Form, LocalId, Statement, each_block, each_statement};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most operations that are written again for each part, if the parts are vectors.
const MAX_REPEATED: usize = 4;

type Lanes = SmallVec<[u8; 4]>;

/// Lanes of a variable that are used together.
#[derive(Clone)]
struct Group {
    lanes: Lanes,
    uses: usize,
}

impl Expr {
    /// The variable that it reads some lanes of, and those.
    fn lanes_of_local(&self) -> Option<(LocalId, &Lanes)> {
        let Form::Swizzle(lanes) = &self.form else { return None };
        Some((self.operands[0].as_local()?, lanes))
    }

    fn operations(&self) -> usize {
        let inner = self.operands.iter().map(Self::operations).sum::<usize>();
        inner
            + usize::from(matches!(
                self.form,
                Form::Binary(_) | Form::Call(_) | Form::Select | Form::Convert
            ))
    }

    /// What computes only these lanes, if it works lane by lane on what costs nothing.
    fn narrowed(&self, lanes: &[u8]) -> Option<Self> {
        let form = match &self.form {
            Form::Splat if self.is_trivial() => {
                return Some(self.operands[0].clone().splat(lanes.len()));
            }
            Form::Construct if self.is_trivial() => return self.narrowed_parts(lanes),
            Form::Swizzle(own) if self.is_trivial() => {
                let lanes = Lanes::from_iter(lanes.iter().map(|&it| own[usize::from(it)]));
                return self.operands[0].narrowed(&lanes);
            }
            Form::Local(_) | Form::Text(_) if self.is_trivial() => {
                return Some(self.clone().swizzle(lanes));
            }
            Form::Literal(_) => return Some(self.clone()),
            Form::Unary(_) | Form::Binary(_) | Form::Call(_) | Form::Convert | Form::Select => {
                self.form.clone()
            }
            _ => return None,
        };
        let narrowed =
            |it: &Self| if it.ty.width == self.ty.width { it.narrowed(lanes) } else { None };
        let operands = self.operands.iter().map(narrowed).collect::<Option<Vec<_>>>()?;
        let ty = self.ty.scalar.times(lanes.len());
        Some(Self { instruction: self.instruction, ..Self::new(ty, form, operands) })
    }

    fn narrowed_parts(&self, lanes: &[u8]) -> Option<Self> {
        let parts = self.operands.iter().enumerate();
        let all =
            Vec::from_iter(parts.flat_map(|(at, it)| (0..it.ty.width).map(move |lane| (at, lane))));
        let chosen = Vec::from_iter(lanes.iter().map(|&it| all[usize::from(it)]));
        let parts = chosen.chunk_by(|a, b| a.0 == b.0).map(|run| {
            let part = &self.operands[run[0].0];
            match part.ty.width {
                1 => Some(part.clone().splat(run.len())),
                _ => part.narrowed(&Lanes::from_iter(run.iter().map(|it| it.1))),
            }
        });
        let parts = parts.collect::<Option<Vec<_>>>()?;
        let is_uniform = parts.iter().all(|it| it.ty.width == 1 && *it == parts[0]);
        Some(if is_uniform { parts[0].clone().splat(parts.len()) } else { Self::construct(parts) })
    }
}

/// Adds lanes that are used together to the groups of a variable.
fn join(groups: &mut Vec<Group>, used: impl IntoIterator<Item = u8> + Clone) {
    let touches = |group: &mut Group| used.clone().into_iter().any(|it| group.lanes.contains(&it));
    let touched = Vec::from_iter(groups.extract_if(.., touches));
    let mut group =
        Group { lanes: Lanes::new(), uses: 1 + touched.iter().map(|it| it.uses).sum::<usize>() };
    for lane in touched.into_iter().flat_map(|it| it.lanes).chain(used) {
        if !group.lanes.contains(&lane) {
            group.lanes.push(lane);
        }
    }
    groups.push(group);
}

fn note_uses(value: &Expr, groups: &mut [Vec<Group>]) {
    match (value.lanes_of_local(), value.as_local()) {
        (Some((id, lanes)), _) => join(&mut groups[id], lanes.iter().copied()),
        (_, Some(id)) => join(&mut groups[id], 0..value.ty.width),
        _ => value.operands.iter().for_each(|it| note_uses(it, groups)),
    }
}

impl Body {
    /// It returns whether there were any.
    pub(super) fn split_vectors(&mut self) -> bool {
        let mut groups = vec![Vec::new(); self.locals.len()];
        each_statement(&mut self.block, &mut |statement| {
            for id in statement.assigned() {
                join(&mut groups[id], 0..self.locals[id].ty.width);
            }
            statement.expressions_mut().into_iter().for_each(|it| note_uses(it, &mut groups));
        });
        let (mut block, mut parts) = (std::mem::take(&mut self.block), FxHashMap::default());
        each_block(&mut block, &mut |block| {
            for statement in std::mem::take(block) {
                let Some((id, values)) = self.parts_of(&statement, &groups) else {
                    block.push(statement);
                    continue;
                };
                let declare = |value: Expr| {
                    let local = self.add_local(value.ty, None);
                    block.push(Statement::Declare(self.locals.len() - 1, Some(value)));
                    local
                };
                parts.insert(id, Vec::from_iter(values.into_iter().map(declare)));
            }
        });
        let part = |it: &Expr| {
            let (id, lanes) = it.lanes_of_local()?;
            parts.get(&id)?.iter().zip(&groups[id]).find_map(|(part, group)| {
                let at = |lane| Some(group.lanes.iter().position(|it| it == lane)? as u8);
                Some(part.clone().swizzle(&lanes.iter().map(at).collect::<Option<Lanes>>()?))
            })
        };
        each_statement(&mut block, &mut |statement| {
            for value in statement.expressions_mut() {
                value.each_mut(&mut |it| part(it).into_iter().for_each(|part| *it = part));
            }
        });
        self.block = block;
        !parts.is_empty()
    }

    /// The variable that a statement declares, and a value for each group of its lanes.
    fn parts_of(
        &self,
        statement: &Statement,
        groups: &[Vec<Group>],
    ) -> Option<(LocalId, Vec<Expr>)> {
        let &Statement::Declare(id, Some(ref value)) = statement else { return None };
        let (local, groups) = (&self.locals[id], groups.get(id).filter(|it| it.len() > 1)?);
        let is_short = match groups.iter().any(|it| it.lanes.len() == 1) {
            true => {
                value.operations() == 1
                    && value.operands.len() > 1
                    && groups.iter().any(|it| it.uses == 1)
            }
            false => (1..=MAX_REPEATED).contains(&value.operations()),
        };
        (is_short && !local.is_pinned && !local.is_precise).then_some(())?;
        Some((id, groups.iter().map(|it| value.narrowed(&it.lanes)).collect::<Option<_>>()?))
    }
}
