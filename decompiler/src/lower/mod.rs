//! Makes a statement of each pack, and a block of each scope.

mod arithmetic;
mod buffers;
mod effects;
mod excerpt;
mod loops;
mod samples;
mod textures;
mod tiled;
mod vectors;

pub use excerpt::{excerpt, operation};

use crate::{
    Language, Module, Result,
    graph::{Graph, Id, Kind, PackId, Packs, Wide},
    scopes::{Branch, Item, Scope, ScopeId},
    tree::{Block, Body, Expr, LocalId, Scalar, Statement},
    write::{self, Helpers},
};
use ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};

struct Lowerer<'a> {
    module: &'a Module,
    language: Language,
    graph: &'a Graph,
    packs: &'a Packs,
    scopes: &'a [Scope],
    helpers: &'a mut Helpers,
    body: Body,
    /// The block that statements go to.
    block: Block,
    /// For each open block, the variables that hold vectors made of several parts.
    built: Vec<FxHashMap<(Vec<Id>, Scalar), Expr>>,
    /// The variable and the lane that hold each node so far.
    homes: Vec<Option<(LocalId, u8)>>,
    /// The atomics whose results are used.
    consulted: FxHashSet<Id>,
    /// The reads whose status is used, each with its variable once it has one.
    statuses: FxHashMap<Id, Option<Expr>>,
    /// Where the read that is being spelt puts its status.
    status: Option<Expr>,
    /// How many statements so far must not follow a `discard`.
    before_discards: usize,
    /// Those that are open, the innermost last.
    loops: Vec<loops::Open<'a>>,
    /// In an excerpt no node has a variable, and each is spelt out where it is used.
    excerpt: Option<excerpt::Room<'a>>,
}

/// The statements of the entry point. It notes in `helpers` the functions that they call.
pub fn body(
    module: &Module,
    graph: &Graph,
    packs: &Packs,
    scopes: &[Scope],
    helpers: &mut Helpers,
) -> Result<Body> {
    let mut lowerer = Lowerer::new(module, graph, packs, scopes, helpers);
    // A discard waits for the effects and derivatives that Direct3D would still run.
    let (mut discards, mut earliest) = (Vec::new(), 0);
    for item in scopes[0].items.iter().rev() {
        let count = lowerer.before_discards;
        match *item {
            Item::Discard(it) => {
                discards.push((lowerer.vector(&[it], Scalar::Bool)?, lowerer.block.len()))
            }
            _ => lowerer.item(item)?,
        }
        if lowerer.before_discards > count {
            earliest = lowerer.block.len();
        }
    }
    for (condition, at) in discards.into_iter().rev() {
        let discard = vec![Statement::Do(Expr::effect("discard", []))];
        lowerer.block.insert(at.max(earliest), Statement::If(condition, discard, Block::new()));
    }
    lowerer.outputs()?;
    Ok(Body { block: lowerer.block, ..lowerer.body })
}

impl<'a> Lowerer<'a> {
    fn new(
        module: &'a Module,
        graph: &'a Graph,
        packs: &'a Packs,
        scopes: &'a [Scope],
        helpers: &'a mut Helpers,
    ) -> Self {
        let consulted = graph.ids().filter_map(|id| graph.operands(id, Op::Previous));
        let tiled = graph.ids().filter_map(|id| graph.operands(id, Op::IsMapped));
        Self {
            module,
            language: module.language,
            graph,
            packs,
            scopes,
            helpers,
            body: Body::default(),
            block: Block::new(),
            built: vec![FxHashMap::default()],
            homes: vec![None; graph.nodes.len()],
            consulted: consulted.map(|[atomic]| atomic).collect(),
            statuses: tiled.map(|[read]| (read, None)).collect(),
            status: None,
            before_discards: 0,
            loops: Vec::new(),
            excerpt: None,
        }
    }

    /// The statements that `fill` adds, as a block of their own.
    fn nested(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let outer = std::mem::take(&mut self.block);
        self.built.push(FxHashMap::default());
        fill(self)?;
        self.built.pop();
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn scope(&mut self, scope: ScopeId) -> Result<()> {
        self.scopes[scope].items.iter().rev().try_for_each(|item| self.item(item))
    }

    fn item(&mut self, item: &'a Item) -> Result<()> {
        match item {
            Item::Pack(pack, guards) if self.graph[*pack].guard.is_some() => {
                self.effect(*pack, guards)
            }
            Item::Pack(pack, _) => self.value(*pack),
            Item::Branch(branch) => self.branch(branch),
            Item::Loop(own) => self.repeat(own),
            Item::Break(nth) => self.leave(*nth),
            Item::Rest(scope) => self.scope(*scope),
            Item::Discard(_) => unreachable!("only the entry point's own scope discards"),
        }
    }

    fn value(&mut self, pack: PackId) -> Result<()> {
        let lanes = self.packs.lanes(pack);
        let node = &self.graph[lanes[0]];
        let Some(scalar) = node.scalar else { return Ok(()) };
        let has_status = self.declare_status(lanes);
        let (value, hint) = self.operation(lanes)?;
        let mut value = Expr { instruction: node.instruction, ..value.cast(scalar) };
        let samples = matches!(node.kind, Kind::Lane(Wide::Sample(_), _));
        value.each_mut(&mut |it| {
            (it.reads_neighbours, it.samples) = (node.reads_neighbours(), samples)
        });
        let id = self.declare(lanes, scalar, hint);
        let local = &mut self.body.locals[id];
        local.is_precise = node.is_precise && self.language != Language::Wgsl;

        local.is_pinned = node.state.is_some() || node.reads_neighbours() || samples;
        self.before_discards +=
            usize::from(node.reads_neighbours() && self.language != Language::Hlsl);
        if has_status {
            // The read must stay where it is, even if nothing uses its texel.
            let target = Expr::local(id, value.ty);
            let read = Expr::effect("$0 = $1", [target, value]);
            self.block.extend([Statement::Declare(id, None), Statement::Do(read)]);
        } else {
            self.block.push(Statement::Declare(id, Some(value)));
        }
        Ok(())
    }

    /// A new variable that holds these nodes.
    fn declare(&mut self, lanes: &[Id], scalar: Scalar, hint: Option<String>) -> LocalId {
        let id = self.body.locals.len();
        self.body.add_local(scalar.times(lanes.len()), hint);
        (0..).zip(lanes).for_each(|(lane, it)| self.homes[it.index()] = Some((id, lane)));
        id
    }

    /// Names the variable that holds a value, unless it has a name.
    fn suggest(&mut self, value: &Expr, name: Option<impl Into<String>>) {
        if let Some(hint @ None) = value.as_local().map(|id| &mut self.body.locals[id].hint) {
            *hint = name.map(Into::into);
        }
    }

    /// One operand of each of some nodes.
    fn column(&self, lanes: &[Id], operand: usize) -> Vec<Id> {
        lanes.iter().map(|&it| self.graph[it].operands[operand]).collect()
    }

    fn branch(&mut self, branch: &Branch) -> Result<()> {
        let condition = self.vector(&[branch.condition], Scalar::Bool)?;
        let results = branch.results.iter().rev().map(|&pack| self.packs.lanes(pack));
        let results =
            Vec::from_iter(results.filter_map(|lanes| Some((lanes, self.graph[lanes[0]].scalar?))));
        let ids = Vec::from_iter(
            results.iter().map(|&(lanes, scalar)| self.declare(lanes, scalar, None)),
        );
        self.block.extend(ids.iter().map(|&id| Statement::Declare(id, None)));
        let mut arm = |side: usize| {
            self.nested(|own| {
                own.scope(branch.arms[side])?;
                for (&(lanes, scalar), &id) in results.iter().zip(&ids) {
                    let value = own.parts(&own.column(lanes, 1 + side), scalar)?;
                    own.block.push(Statement::Assign(id, value));
                }
                Ok(())
            })
        };
        let (yes, no) = (arm(0)?, arm(1)?);
        self.block.push(Statement::If(condition, yes, no));
        Ok(())
    }

    /// Adds statements that run only if all the guards hold.
    fn guarded(&mut self, guards: &[Id], statements: Block) -> Result<()> {
        let tests = guards
            .iter()
            .map(|&it| self.vector(&[it], Scalar::Bool))
            .collect::<Result<Vec<_>>>()?;
        // A long chain is grouped, to keep the expression shallow.
        let all = |tests: &[Expr]| tests.iter().cloned().reduce(|a, b| a.binary("&&", b));
        match all(&Vec::from_iter(tests.chunks(8).filter_map(all))) {
            Some(test) => self.block.push(Statement::If(test, statements, Block::new())),
            None => self.block.extend(statements),
        }
        Ok(())
    }

    fn outputs(&mut self) -> Result<()> {
        let interface = &self.module.interface;
        for (port, lanes) in interface.outputs.iter().zip(interface.output_vectors(self.graph)) {
            let mut parts = Vec::new();
            for run in lanes.chunk_by(|a, b| a.is_some() == b.is_some()) {
                parts.push(match Vec::from_iter(run.iter().flatten().copied()) {
                    ids if ids.is_empty() => Expr::literal(port.scalar.times(run.len()), 0),
                    ids => self.vector(&ids, port.scalar)?,
                });
            }
            let value = Expr::construct(parts);
            self.suggest(
                &value,
                Some(port.name.trim_start_matches("out_").replace("target", "result")),
            );
            self.block
                .extend(write::output(self.module, port, value)?.into_iter().map(Statement::Do));
        }
        Ok(())
    }
}
