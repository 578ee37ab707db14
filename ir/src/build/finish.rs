//! Makes a program of what was built: simplified, without dead nodes, and with each loop in one piece.

use super::Builder;
use crate::{Loop, LoopId, Node, Op, Operands, Output, Program, Span, Value, Variable};
use std::collections::BTreeMap;

impl Builder {
    /// The program with these outputs. Those that say nothing are left out.
    pub fn finish(mut self, outputs: BTreeMap<Output, (Value, Span)>) -> Program {
        self.program.outputs = outputs;
        self.program.rewrite(|_, _, _| None)
    }
}

impl Program {
    /// A copy in which `replace` may give another value for each node. It sees the node's operation
    /// and new operands, but for the nodes that open, close or leave a loop, or are its variables.
    pub fn rewrite(
        &self,
        replace: impl FnMut(&mut Builder, Op, &[Value]) -> Option<Value>,
    ) -> Self {
        self.rewrite_with_outputs(replace, |_, _| {})
    }

    /// As [`rewrite`](Self::rewrite), after which `adjust` may change, move or drop the outputs.
    pub fn rewrite_with_outputs(
        &self,
        replace: impl FnMut(&mut Builder, Op, &[Value]) -> Option<Value>,
        adjust: impl FnOnce(&mut Builder, &mut BTreeMap<Output, (Value, Span)>),
    ) -> Self {
        let mut builder = Builder::new(self.header.clone());
        let mut outputs = builder.replay(self, replace);
        adjust(&mut builder, &mut outputs);
        let discarded = outputs.get(&Output::Discarded).and_then(|it| builder.literal(it.0));
        outputs.retain(|output, (value, _)| match (output, builder[*value].op) {
            (Output::Target(_), _) if discarded.is_some_and(|it| it != 0) => false,
            (Output::Discarded, Op::Literal(0)) => false,
            (_, op) => !matches!(op, Op::Undefined | Op::Initial(_)),
        });
        builder.program.outputs = outputs;
        builder.program.compact()
    }

    fn live(&self) -> Vec<bool> {
        self.slice(self.outputs.values().map(|it| it.0))
    }

    /// Drops dead nodes, and moves what does not change within a loop before it.
    fn compact(self) -> Self {
        let order = self.schedule();
        let mut places = vec![Value(u32::MAX); self.nodes.len()];
        (0..).zip(&order).for_each(|(at, old)| places[old.index()] = Value(at));
        let moved = |value: Value| places[value.index()];

        let (mut loops, mut ids) = (Vec::<Loop>::new(), vec![LoopId(0); self.loops.len()]);
        let mut nodes = Vec::with_capacity(order.len());
        for &old in &order {
            let op = match self[old].op {
                Op::Running(id) => {
                    ids[id.0 as usize] = LoopId(loops.len() as u32);
                    let (running, repeat) = (moved(old), moved(self[id].repeat));
                    loops.push(Loop { running, repeat, variables: Vec::new() });
                    Op::Running(ids[id.0 as usize])
                }
                Op::Variable(id, at) => {
                    let (new, next) =
                        (ids[id.0 as usize], moved(self[id].variables[at as usize].next));
                    let variables = &mut loops[new.0 as usize].variables;
                    variables.push(Variable { value: moved(old), next });
                    Op::Variable(new, variables.len() as u32 - 1)
                }
                Op::Repeat(id) => Op::Repeat(ids[id.0 as usize]),
                Op::Exit(id) => Op::Exit(ids[id.0 as usize]),
                op => op,
            };
            nodes.push(Node {
                op,
                operands: self[old].operands.iter().copied().map(moved).collect(),
                ..self[old]
            });
        }
        let outputs =
            self.outputs.iter().map(|(&output, &(value, span))| (output, (moved(value), span)));
        Self { outputs: outputs.collect(), header: self.header, nodes, loops }
    }

    /// The live nodes, each within the innermost loop whose turns it depends on.
    fn schedule(&self) -> Vec<Value> {
        let is_live = self.live();
        // The nodes of the program and of each loop that is open, and for each node its place among those.
        let mut open = vec![Vec::new()];
        let mut depths = vec![0; self.nodes.len()];
        let mut loop_depths = vec![0; self.loops.len()];
        for (value, node) in self.iter().filter(|(value, _)| is_live[value.index()]) {
            let depth = match node.op {
                Op::Running(id) => {
                    loop_depths[id.0 as usize] = open.len();
                    open.push(Vec::new());
                    open.len() - 1
                }
                Op::Variable(id, _) | Op::Repeat(id) => loop_depths[id.0 as usize],
                Op::Exit(id) => loop_depths[id.0 as usize] - 1,
                _ => node.operands.iter().map(|it| depths[it.index()]).max().unwrap_or(0),
            };
            depths[value.index()] = depth;
            open[depth].push(value);
            if let Op::Repeat(_) = node.op {
                let body = open.pop().unwrap_or_default();
                open[depth - 1].extend(body);
            }
        }
        open.swap_remove(0)
    }
}

impl Builder {
    /// Builds the live nodes of a program again, and returns its outputs. Variables that never change
    /// and loops that never repeat do not come back.
    pub fn replay(
        &mut self,
        program: &Program,
        mut replace: impl FnMut(&mut Self, Op, &[Value]) -> Option<Value>,
    ) -> BTreeMap<Output, (Value, Span)> {
        let (is_live, varies) = (program.live(), program.varying());
        let mut values = vec![Value(u32::MAX); program.nodes.len()];
        let mut ids = vec![None; program.loops.len()];
        for (old, node) in program.iter().filter(|(old, _)| is_live[old.index()]) {
            (self.span, self.is_precise) = (node.span, node.is_precise);
            let operands = Operands::from_iter(node.operands.iter().map(|it| values[it.index()]));
            let new = |id: LoopId| ids[id.0 as usize];
            values[old.index()] = match node.op {
                Op::Running(id) if program.literal(program[program[id].repeat].operands[0]) != Some(0) => {
                    let (own, running) = self.open_loop(operands[0]);
                    ids[id.0 as usize] = Some(own);
                    running
                }
                Op::Running(_) => operands[0],
                Op::Variable(id, at) => match new(id) {
                    Some(own) if ![old, node.operands[0]].contains(&program[id].variables[at as usize].next) => {
                        self.add_variable(own, operands[0])
                    }
                    _ => operands[0],
                },
                Op::Repeat(id) => new(id).map_or(operands[0], |own| {
                    for Variable { value, next } in program[id].variables.iter().filter(|it| is_live[it.value.index()]) {
                        if matches!(self[values[value.index()]].op, Op::Variable(of, _) if of == own) {
                            self.carry(values[value.index()], values[next.index()]);
                        }
                    }
                    self.close_loop(own, operands[0])
                }),
                Op::Exit(id) => new(id).map_or(operands[1], |own| self.op(Op::Exit(own), &operands)),
                Op::Converged if !varies[old.index()] => self.truth(true),
                op => replace(self, op, &operands).unwrap_or_else(|| self.op(op, &operands)),
            };
        }
        self.is_precise = false;
        let outputs = program.outputs.iter();
        outputs.map(|(&output, &(value, span))| (output, (values[value.index()], span))).collect()
    }
}
