//! Loops, with their variables and their breaks.

use super::Lowerer;
use crate::{
    Result,
    graph::Id,
    scopes,
    tree::{Block, Expr, LocalId, Loop, Scalar, Statement},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable, with the nodes that it holds and their type.
type Target = (LocalId, Vec<Id>, Scalar);

/// A loop whose turn is being written.
pub struct Open<'a> {
    breaks: &'a [scopes::Break],
    /// The variables that are read after the loop.
    left: Vec<Target>,
    /// The exit that each of their nodes gets at a break.
    kept_in: FxHashMap<Id, usize>,
    /// The exits that start with what the first break gives them.
    started: FxHashSet<Id>,
}

impl<'a> Lowerer<'a> {
    /// The packs of some nodes, without their other lanes and without states of memory.
    fn vectors_among(&self, ids: &[Id]) -> Vec<(Vec<Id>, Scalar)> {
        let (members, mut seen) = (FxHashSet::from_iter(ids), FxHashSet::default());
        let packs = ids.iter().map(|&it| self.packs.of(it)).filter(|&it| seen.insert(it));
        let lanes = |pack| {
            self.packs.lanes(pack).iter().copied().filter(|it| members.contains(it)).collect()
        };
        packs.filter_map(|pack| Some((lanes(pack), self.graph[pack].scalar?))).collect()
    }

    pub(super) fn repeat(&mut self, own: &'a scopes::Loop) -> Result<()> {
        let (graph, running) = (self.graph, self.graph.loops[own.id.0 as usize].running);
        let variables =
            Vec::from_iter(graph.loops[own.id.0 as usize].variables.iter().map(|it| it.0));
        let (mut carried, mut starts) = (Vec::<Target>::new(), Vec::new());
        for (lanes, scalar) in self.vectors_among(&variables) {
            let start = self.vector(&self.column(&lanes, 0), scalar)?;
            let id = self.declare(&lanes, scalar, None);
            starts.push(Statement::Declare(id, Some(start)));
            carried.push((id, lanes, scalar));
        }

        // An exit that is a variable at some break stays in that variable. The others get their own.
        let (mut kept_in, mut others) = (FxHashMap::<Id, usize>::default(), Vec::new());
        for (nth, &exit) in own.exits.iter().enumerate() {
            let is_free = |it: &Id| {
                variables.binary_search(it).is_ok()
                    && !kept_in.contains_key(it)
                    && graph[*it].scalar == graph[exit].scalar
            };
            match own.breaks.iter().map(|it| it.values[nth]).find(is_free) {
                Some(variable) => {
                    kept_in.insert(variable, nth);
                    self.homes[exit.index()] = self.homes[variable.index()];
                }
                None => others.push(exit),
            }
        }
        let (mut left, mut started, mut statements) =
            (Vec::new(), FxHashSet::default(), Block::new());
        for (variable, start) in carried.iter().zip(starts) {
            let is_left = variable.1.iter().any(|it| kept_in.contains_key(it));
            left.extend(is_left.then(|| variable.clone()));
            if is_left { &mut self.block } else { &mut statements }.push(start);
        }
        for (lanes, scalar) in self.vectors_among(&others) {
            let id = self.declare(&lanes, scalar, None);
            kept_in.extend(
                lanes.iter().filter_map(|it| Some((*it, own.exits.binary_search(it).ok()?))),
            );
            // A variable that starts with what the first break gives it leaves that break bare.
            let first = Vec::from_iter(lanes.iter().map(|it| own.breaks[0].values[kept_in[it]]));
            let start = if first.iter().all(|&it| graph.literal(it).is_some() || it < running) {
                started.extend(lanes.iter().copied());
                Some(self.vector(&first, scalar)?)
            } else {
                (!own.guards.is_empty()).then(|| Expr::literal(scalar.times(lanes.len()), 0))
            };
            self.block.push(Statement::Declare(id, start));
            left.push((id, lanes, scalar));
        }

        self.loops.push(Open { breaks: &own.breaks, left, kept_in, started });
        let body = self.nested(|turn| {
            turn.scope(own.turn)?;
            turn.assign_all(&carried, |lane| graph.next(lane).unwrap_or(lane))
        })?;
        self.loops.pop();
        statements.push(Statement::Loop(Box::new(Loop { body, ..Loop::default() })));
        self.guarded(&own.guards, statements)
    }

    pub(super) fn leave(&mut self, nth: usize) -> Result<()> {
        let open = self.loops.pop().expect("a break stands in a loop");
        let own = &open.breaks[nth];
        let test = self.vector(&[own.unless], Scalar::Bool)?.unary("!");
        let arm = self.nested(|arm| {
            arm.scope(own.scope)?;
            arm.assign_all(&open.left, |lane| {
                let exit =
                    open.kept_in.get(&lane).filter(|_| nth > 0 || !open.started.contains(&lane));
                exit.map_or(lane, |&at| own.values[at])
            })?;
            arm.block.push(Statement::Break);
            Ok(())
        })?;
        self.block.push(Statement::If(test, arm, Block::new()));
        self.loops.push(open);
        Ok(())
    }

    fn assign_all(&mut self, targets: &[Target], value: impl Fn(Id) -> Id) -> Result<()> {
        let assignments = targets.iter().map(|(id, lanes, scalar)| {
            Ok((*id, self.vector(&Vec::from_iter(lanes.iter().map(|&it| value(it))), *scalar)?))
        });
        let assignments = assignments.collect::<Result<_>>()?;
        self.block.push(Statement::AssignAll(assignments));
        Ok(())
    }
}
