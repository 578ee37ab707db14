//! A well-formed program as a tree, and its listing.
//!
//! It computes in `r0` to `r3` and `x0`, from inputs in `r4` to `r6`. `r7` holds indices, `r8` loop
//! counts, `r9` a test, and `r10.x` the end of the invocation's log in `u7`.

use super::{inputs::Inputs, tolerance};
use d3d11::{Contents, Format, Stage, Texture, TextureDesc};
use dxparity_verify::selftest::{Kernel, Output};
use std::fmt;
use translator::{Mask, Opcode, Role, ValueType};

/// The most turns of a loop, which is also the mask of its count.
const TURNS: usize = 3;
const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone)]
pub struct Program {
    pub stage: Stage,
    pub statements: Vec<Statement>,
    /// Of its inputs.
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Operation(Operation),
    /// A load whose instruction is given up to its address, and from its resource on.
    Load(Destination, [&'static str; 2]),
    /// Sets a lane of `r7`: x and y to an element of `x0`, z and w to anything.
    Index {
        lane: usize,
        from: Argument,
        shift: u32,
    },
    Log(usize),
    If(Test, Vec<Self>, Vec<Self>),
    Loop(Argument, Vec<Self>),
    /// The first body has two cases, and the second is the default.
    Switch(Argument, Vec<Vec<Self>>),
    Call(Option<Test>, Vec<Self>),
    /// `break`, `continue` or `ret`, if there is something to leave.
    Leave(Opcode, Test),
}

/// It uses as many of its destinations and sources as its opcode has.
#[derive(Clone, Debug)]
pub struct Operation {
    pub opcode: Opcode,
    pub saturate: bool,
    pub destinations: [Option<Destination>; 2],
    pub sources: [Argument; 4],
}

#[derive(Clone, Debug)]
pub struct Destination {
    pub register: &'static str,
    pub mask: Mask,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub place: Place,
    pub swizzle: [usize; 4],
    pub negate: bool,
    pub absolute: bool,
}

#[derive(Clone, Debug)]
pub enum Place {
    Register(&'static str),
    Immediate([u32; 4]),
}

/// A test of one bit of a source, or else of all of them.
#[derive(Clone, Debug)]
pub struct Test {
    pub source: Argument,
    pub bit: Option<u32>,
    pub nonzero: bool,
}

const PROLOGUE: &str = "
    dcl_globalFlags enableDoublePrecisionFloatOps | enable11_1DoubleExtensions
    dcl_immediateConstantBuffer { {1.5, 7, -1, 0x7f800001}, {1, 0x80000000, 3.0, -0.25} }
    dcl_constantbuffer cb0[5], dynamicIndexed
    dcl_constantbuffer cb1[3072], dynamicIndexed
    dcl_resource_raw t0
    dcl_resource_structured t1, 20
    dcl_resource_buffer (uint,uint,uint,uint) t2
    dcl_resource_texture2d (uint,uint,uint,uint) t3
    dcl_indexableTemp x0[4], 4
    imul null, r9.x, r31.x, l(3)
    mov r4, cb1[r9.x]
    mov r5, cb1[r9.x + 1]
    mov r6, cb1[r9.x + 2]
    mov r0, r4.wzyx
    mov r1, r5.yzwx
    mov r2, r6.zwxy
    mov r3, cb0[0]
    and r7, r6, l(3)
    mov x0[0], r4
    mov x0[1], r5
    mov x0[2], r6
    mov x0[3], l(1.0, 2, -3.0, 4)";

impl Program {
    fn listing(&self) -> Listing {
        let mut listing = Listing::default();
        listing.block(&self.statements, Within { repeats: 1, ..Within::default() });
        listing
    }

    /// The room in each invocation's log, with one entry to spare.
    pub fn log_words(&self) -> usize {
        4 * (self.listing().entries + 1)
    }

    pub fn kernel(&self, inputs: &Inputs) -> Kernel {
        let Listing { lines, subroutines, .. } = self.listing();
        let (words, count) = (self.log_words(), inputs.vectors.len());
        let start = format!("imul null, r10.x, r31.x, l({})", 4 * words);
        let code = [PROLOGUE, &start, &lines.join("\n"), "ret", &subroutines.join("\n")].join("\n");
        let mut kernel = Kernel::new(self.stage, count as u32, Output::Words(count * words), &code);
        kernel.bind_buffer("cb1", inputs.vectors.as_flattened().as_flattened().to_vec(), None);
        for (register, format) in
            [("cb0", None), ("t0", None), ("t1", None), ("t2", Some(Format::R32G32Uint))]
        {
            kernel.bind_buffer(register, inputs.shared.clone(), format);
        }
        let desc = TextureDesc { mips: 3, ..TextureDesc::flat(Format::R32Uint, 4, 3) };
        let texture = Texture { desc, bytes: inputs.shared[..15].to_vec().into() };
        kernel.bind_texture("t3", desc, Contents::Texture(texture));
        kernel
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Listing { lines, subroutines, .. } = self.listing();
        write!(f, "{} shader, inputs of seed {}", self.stage, self.seed)?;
        lines.iter().chain(&subroutines).try_for_each(|line| write!(f, "\n    {line}"))
    }
}

#[derive(Default)]
struct Listing {
    lines: Vec<String>,
    subroutines: Vec<String>,
    labels: usize,
    /// The most entries that an invocation can log.
    entries: usize,
}

/// What surrounds a statement.
#[derive(Clone, Copy, Default)]
struct Within {
    /// The loops around it, those of its callers included.
    loops: usize,
    repeats: usize,
    can_break: bool,
    can_continue: bool,
}

impl Listing {
    fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    fn block(&mut self, statements: &[Statement], within: Within) {
        statements.iter().for_each(|statement| self.statement(statement, within));
    }

    fn statement(&mut self, statement: &Statement, within: Within) {
        match statement {
            Statement::Operation(operation) => self.operation(operation, within),
            Statement::Load(to, [opcode, rest]) => self.line(format!("{opcode} {to}, {rest}")),
            Statement::Index { lane: lane @ (0 | 1), from, .. } => {
                self.line(format!("and r7.{}, {}, l(3)", LANES[*lane], from.scalar()));
            }
            Statement::Index { lane, from, shift } => {
                self.line(format!("ishr r7.{}, {}, l({shift})", LANES[*lane], from.scalar()));
            }
            Statement::Log(register) => {
                let register = ["r0", "r1", "r2", "r3", "x0[r7.y]"][*register];
                self.log(&Destination { register, mask: Mask::ALL }, within);
            }
            Statement::If(test, then, otherwise) => {
                self.test("if", test, "");
                self.block(then, within);
                if !otherwise.is_empty() {
                    self.line("else");
                    self.block(otherwise, within);
                }
                self.line("endif");
            }
            Statement::Loop(count, body) => self.repeat(count, body, within),
            Statement::Switch(selector, bodies) => {
                self.line(format!("and r9.x, {}, l(3)", selector.scalar()));
                self.line("switch r9.x");
                let labels = [&["case l(2)", "case l(0)"][..], &["default"], &["case l(3)"]];
                for (labels, body) in labels.into_iter().zip(bodies) {
                    labels.iter().for_each(|&label| self.line(label));
                    self.block(body, Within { can_break: true, ..within });
                    self.line("break");
                }
                self.line("endswitch");
            }
            Statement::Call(test, body) => self.call(test.as_ref(), body, within),
            Statement::Leave(Opcode::Breakc, _) if !within.can_break => {}
            Statement::Leave(Opcode::Continuec, _) if !within.can_continue => {}
            Statement::Leave(opcode, test) if test.source.negate => {
                self.test("if", test, "");
                self.line(opcode.mnemonic().strip_suffix('c').unwrap());
                self.line("endif");
            }
            Statement::Leave(opcode, test) => self.test(opcode.mnemonic(), test, ""),
        }
    }

    fn repeat(&mut self, count: &Argument, body: &[Statement], within: Within) {
        let counter = format!("r8.{}", LANES[within.loops]);
        self.line(format!("and {counter}, {}, l({TURNS})", count.scalar()));
        self.line("loop");
        self.line(format!("breakc_z {counter}"));
        self.line(format!("iadd {counter}, {counter}, l(-1)"));
        let (loops, repeats) = (within.loops + 1, within.repeats * TURNS);
        self.block(body, Within { loops, repeats, can_break: true, can_continue: true });
        self.line("endloop");
    }

    fn call(&mut self, test: Option<&Test>, body: &[Statement], within: Within) {
        let label = format!("l{}", self.labels);
        self.labels += 1;
        match test {
            Some(test) => self.test("callc", test, &format!(", {label}")),
            None => self.line(format!("call {label}")),
        }
        let start = self.lines.len();
        self.line(format!("label {label}"));
        self.block(body, Within { can_break: false, can_continue: false, ..within });
        self.line("ret");
        self.subroutines.extend(self.lines.split_off(start));
    }

    fn test(&mut self, mnemonic: &str, test: &Test, rest: &str) {
        let mut tested = test.source.scalar();
        if let Some(bit) = test.bit {
            self.line(format!("and r9.x, {tested}, l({:#x})", 1_u32 << bit));
            tested = "r9.x".into();
        }
        self.line(format!("{mnemonic}_{} {tested}{rest}", if test.nonzero { "nz" } else { "z" }));
    }

    /// An inexact result is logged at once, for the interpreter to check and then go on with.
    fn operation(&mut self, operation: &Operation, within: Within) {
        let destinations = operation.destinations();
        let name =
            |to: &Option<Destination>| to.as_ref().map_or("null".into(), |to| to.to_string());
        let mut operands: Vec<_> = destinations.iter().map(name).collect();
        let roles = &operation.opcode.roles()[operands.len()..];
        operands.extend(roles.iter().zip(&operation.sources).map(|(role, source)| {
            let Role::Source(value_type) = *role else { unreachable!() };
            source.vector(value_type)
        }));
        let saturates = operation.saturate && can_saturate(operation.opcode);
        let suffix = if saturates { "_sat" } else { "" };
        self.line(format!("{}{suffix} {}", operation.opcode, operands.join(", ")));
        if tolerance::is_inexact(operation.opcode) {
            destinations.iter().flatten().for_each(|to| self.log(to, within));
        }
    }

    /// The lanes are packed from the first word of an entry.
    fn log(&mut self, what: &Destination, within: Within) {
        let lanes: String = what.mask.lanes().cycle().take(4).map(|lane| LANES[lane]).collect();
        let words = &"xyzw"[..what.mask.count()];
        self.line(format!("store_raw u7.{words}, r10.x, {}.{lanes}", what.register));
        self.line("iadd r10.x, r10.x, l(16)");
        self.entries += within.repeats;
    }
}

fn can_saturate(opcode: Opcode) -> bool {
    use ValueType::{Double, Float};
    matches!(opcode.roles()[0], Role::Destination(Float | Double))
        || matches!(opcode, Opcode::Mov | Opcode::Movc)
}

impl Operation {
    /// With masks that suit the opcode. Two results never go to what could be the same word.
    fn destinations(&self) -> Vec<Option<Destination>> {
        let [first, second] = self.destinations.clone();
        if matches!(self.opcode.roles()[1], Role::Destination(_)) {
            let taken = |to: &Destination| {
                let aliases = |it: &&Destination| it.register[..2] == to.register[..2];
                first.as_ref().filter(aliases).map_or(0, |first| first.mask.0)
            };
            let second = second.map(|to| Destination { mask: Mask(to.mask.0 & !taken(&to)), ..to });
            return vec![first, second.filter(|to| to.mask.0 != 0)];
        }
        let mut to = first.unwrap_or(Destination { register: "r0", mask: Mask::ALL });
        if self.opcode.roles()[0] == Role::Destination(ValueType::Double) {
            to.mask = to.mask.lanes().flat_map(|lane| [lane, lane ^ 1]).collect();
        } else if self.opcode.roles()[1] == Role::Source(ValueType::Double) {
            to.mask = to.mask.lanes().take(2).collect();
        }
        vec![Some(to)]
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lanes: String = self.mask.lanes().map(|lane| LANES[lane]).collect();
        write!(f, "{}.{lanes}", self.register)
    }
}

impl Argument {
    /// Its first lane, without modifiers.
    fn scalar(&self) -> String {
        match self.place {
            Place::Register(register) => format!("{register}.{}", LANES[self.swizzle[0]]),
            Place::Immediate([word, ..]) => format!("l({word:#x})"),
        }
    }

    /// With the swizzles and modifiers that its type allows.
    fn vector(&self, value_type: ValueType) -> String {
        let [x, _, z, _] = self.swizzle;
        let is_double = value_type == ValueType::Double;
        let swizzle = if is_double { [x & 2, x | 1, z & 2, z | 1] } else { self.swizzle };
        let register = match self.place {
            Place::Register(register) => register,
            Place::Immediate([x, y, z, w]) if is_double => {
                return format!("d(0x{y:08x}{x:08x}, 0x{w:08x}{z:08x})");
            }
            Place::Immediate([x, y, z, w]) => return format!("l({x:#x}, {y:#x}, {z:#x}, {w:#x})"),
        };
        let plain = format!("{register}.{}", String::from_iter(swizzle.map(|lane| LANES[lane])));
        let is_integer = matches!(value_type, ValueType::Int | ValueType::Uint);
        let sign = if self.negate { "-" } else { "" };
        match value_type {
            ValueType::Condition => plain,
            _ if self.absolute && !is_integer => format!("{sign}|{plain}|"),
            _ => format!("{sign}{plain}"),
        }
    }
}
