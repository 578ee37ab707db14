//! Where each instruction of structured control flow goes.

use super::{Declarations, Index};
use crate::Error;
use std::collections::HashMap;
use translator::{Declaration, Instruction, Opcode, OperandKind, Program};

#[derive(Clone, Default)]
pub enum Jump {
    #[default]
    None,
    /// Where a branch goes when taken; for `if`, when its test fails.
    To(u32),
    /// The instruction of each `case` value, and that of `default` or else `endswitch`.
    Switch { cases: Box<[(u32, u32)]>, otherwise: u32 },
    /// The class instance that `fcall` goes through, and the body that each of its tables gives.
    Virtual { instance: Index, bodies: Box<[(u32, u32)]> },
}

/// An `if`, `else`, `loop` or `switch` whose end has not come yet.
struct Block {
    opener: Opcode,
    start: u32,
    breaks: Vec<u32>,
    continues: Vec<u32>,
    cases: Vec<(u32, u32)>,
    default: Option<u32>,
}

struct Resolver<'a> {
    program: &'a Program,
    declared: &'a Declarations,
    labels: HashMap<(OperandKind, u32), u32>,
    open: Vec<Block>,
    jumps: Vec<Jump>,
}

const UNMATCHED: &str = "is not inside a block that it can end or leave";

/// One for each instruction.
pub fn jumps(program: &Program, declared: &Declarations) -> Result<Vec<Jump>, Error> {
    let numbered = || program.instructions.iter().zip(0..);
    let labels = numbered()
        .filter(|(instruction, _)| instruction.opcode == Opcode::Label)
        .filter_map(|(label, number)| {
            label.operands.first().map(|name| ((name.kind, name.index(0)), number + 1))
        });
    let mut resolver = Resolver {
        program,
        declared,
        labels: labels.collect(),
        open: Vec::new(),
        jumps: vec![Jump::None; program.instructions.len()],
    };
    for (instruction, number) in numbered() {
        let malformed = |problem| Error::Malformed { instruction: number, problem };
        resolver.resolve(instruction, number).map_err(malformed)?;
    }
    match resolver.open.pop() {
        Some(block) => {
            Err(Error::Malformed { instruction: block.start, problem: "is never closed" })
        }
        None => Ok(resolver.jumps),
    }
}

impl Resolver<'_> {
    fn resolve(&mut self, instruction: &Instruction, here: u32) -> Result<(), &'static str> {
        use Opcode::*;
        let last_operand = || instruction.operands.last().ok_or("has no operand");
        match instruction.opcode {
            If | Loop | Switch => self.begin(instruction.opcode, here),
            Else => {
                let block = self.end(&[If])?;
                self.point(&[block.start], here + 1);
                self.begin(Else, here);
            }
            Endif => {
                let block = self.end(&[If, Else])?;
                self.point(&[block.start], here);
            }
            Endloop => {
                let block = self.end(&[Loop])?;
                self.point(&[here], block.start + 1);
                self.point(&block.continues, here);
                self.point(&block.breaks, here + 1);
            }
            Endswitch => {
                let block = self.end(&[Switch])?;
                self.point(&block.breaks, here);
                let (cases, otherwise) = (block.cases.into(), block.default.unwrap_or(here));
                self.jumps[block.start as usize] = Jump::Switch { cases, otherwise };
            }
            Break | Breakc => self.innermost(&[Loop, Switch])?.breaks.push(here),
            Continue | Continuec => self.innermost(&[Loop])?.continues.push(here),
            Case => self.innermost(&[Switch])?.cases.push((last_operand()?.words[0], here)),
            Default => self.innermost(&[Switch])?.default = Some(here),
            Call | Callc => {
                let label = last_operand()?;
                self.point(&[here], self.label(label.kind, label.index(0))?);
            }
            Fcall => {
                let interface = last_operand()?;
                let mut instance = Index::new(interface, 1, self.declared)?;
                instance.constant = instance.constant.wrapping_add(interface.index(0));
                let bodies = self.bodies(interface.index(0), instruction.call_site())?;
                self.jumps[here as usize] = Jump::Virtual { instance, bodies };
            }
            _ => {}
        }
        Ok(())
    }

    fn begin(&mut self, opener: Opcode, start: u32) {
        let (breaks, continues, cases) = std::default::Default::default();
        self.open.push(Block { opener, start, breaks, continues, cases, default: None });
    }

    fn end(&mut self, openers: &[Opcode]) -> Result<Block, &'static str> {
        self.open.pop().filter(|block| openers.contains(&block.opener)).ok_or(UNMATCHED)
    }

    fn innermost(&mut self, openers: &[Opcode]) -> Result<&mut Block, &'static str> {
        self.open.iter_mut().rfind(|block| openers.contains(&block.opener)).ok_or(UNMATCHED)
    }

    fn point(&mut self, from: &[u32], to: u32) {
        from.iter().for_each(|&number| self.jumps[number as usize] = Jump::To(to));
    }

    fn label(&self, kind: OperandKind, id: u32) -> Result<u32, &'static str> {
        self.labels.get(&(kind, id)).copied().ok_or("calls a label that does not exist")
    }

    fn bodies(&self, interface: u32, call_site: u32) -> Result<Box<[(u32, u32)]>, &'static str> {
        const UNDECLARED: &str = "calls through an interface or table that is not declared";
        let tables = self.program.declarations().find_map(|declaration| match declaration {
            Declaration::Interface { id, tables, .. } if *id == interface => Some(tables),
            _ => None,
        });
        let body = |&table: &u32| {
            let body = self.program.declarations().find_map(|declaration| match declaration {
                Declaration::FunctionTable { id, bodies } if *id == table => {
                    bodies.get(call_site as usize)
                }
                _ => None,
            });
            Ok((table, self.label(OperandKind::FunctionBody, *body.ok_or(UNDECLARED)?)?))
        };
        tables.filter(|tables| !tables.is_empty()).ok_or(UNDECLARED)?.iter().map(body).collect()
    }
}
