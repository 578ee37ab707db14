//! One scalar of a trace, and how it came about.

use super::{Lane, float, lane_name};
use diff::Value;
use std::sync::Arc;
use translator::{Family, Opcode, Role};

const SIGN: u32 = 1 << 31;

/// One scalar, and how it came about.
#[derive(Clone, Debug)]
pub struct Node {
    /// The code that made it.
    pub site: Arc<Site>,
    /// Which of that code's results it is.
    pub spot: Spot,
    /// The scalar.
    pub value: Value,
    /// The rule's operands, and then any indices by which they were found.
    pub operands: Vec<Operand>,
    /// How it follows from its operands alone, if it does.
    pub rule: Option<Rule>,
    /// What Direct3D's arithmetic gives, where the device gave a port something else.
    pub in_direct3d: Option<u32>,
    /// The call of the function that it was made in, if that has others.
    pub caller: Option<Arc<Site>>,
    /// How far rounding may have moved it from what another faithful shader computes.
    pub slack: f32,
}

/// Where a value is made.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    /// It is an input.
    Input(Lane),
    /// An instruction of bytecode, by its number.
    Instruction(usize, Opcode),
    /// A SPIR-V operation, with its file and line.
    Operation(String, Option<(String, u32)>),
}

/// Tells the results of a site apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    /// The number or id of the instruction, and which of its results or inner steps this is.
    pub code: [u32; 2],
    /// How many instructions ran before.
    pub step: u32,
    /// The lane of the result.
    pub lane: u8,
    /// The channel of a texture that was read into that lane.
    pub channel: u8,
}

/// An operation on scalars. A dot product takes all lanes of one vector, and then of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The operation.
    pub opcode: Opcode,
    /// Whether the result is its second, as the cosine of `sincos` is.
    pub is_second: bool,
    /// Whether the result is clamped between 0 and 1.
    pub saturates: bool,
}

/// What a node is made of.
#[derive(Clone, Debug)]
pub struct Operand {
    /// After the modifiers.
    pub value: Value,
    /// What it reads.
    pub origin: Origin,
    /// Whether the sign of that is dropped.
    pub is_absolute: bool,
    /// Whether it is then negated.
    pub is_negated: bool,
    /// The nodes in the other lanes of the vector that it is from.
    pub beside: Vec<usize>,
}

/// What an operand reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An earlier node.
    Node(usize),
    /// A constant in the code.
    Literal,
    /// A lane of a constant buffer, such as `cb0[2].x`.
    Named(Arc<str>),
    /// Anything else.
    Unknown,
}

impl Node {
    pub(super) fn new(site: &Arc<Site>, spot: Spot, value: Value, operands: Vec<Operand>) -> Self {
        Self {
            site: site.clone(),
            spot,
            value,
            operands,
            rule: None,
            in_direct3d: None,
            caller: None,
            slack: 0.0,
        }
    }

    /// The nodes that its value depends on. The one that a selection passes over is not among them.
    pub fn parents(&self) -> impl Iterator<Item = usize> {
        let unchosen = match (self.opcode(), self.operands.first()) {
            (Some(Opcode::Movc), Some(condition)) => 2 - usize::from(condition.value.bits == 0),
            _ => usize::MAX,
        };
        let operands = self.operands.iter().enumerate().filter(move |it| it.0 != unchosen);
        operands.filter_map(|(_, operand)| operand.node())
    }

    /// The opcode of its rule.
    #[inline]
    pub fn opcode(&self) -> Option<Opcode> {
        self.rule.map(|rule| rule.opcode)
    }

    /// What it does: its rule's opcode, or else its site's operation.
    pub fn operation(&self) -> String {
        match self.rule {
            _ if self.site.stores() => "store".into(),
            Some(Rule { opcode: Opcode::Sincos, is_second, .. }) => {
                if is_second { "cos" } else { "sin" }.into()
            }
            Some(Rule { opcode, saturates, .. }) => {
                format!("{opcode}{}", if saturates { "_sat" } else { "" })
            }
            None => self.site.operation(),
        }
    }

    /// Whether it is an input.
    #[inline]
    pub fn is_input(&self) -> bool {
        matches!(*self.site, Site::Input(_))
    }

    /// Whether it only hands on one of its operands.
    pub fn is_copy(&self) -> bool {
        self.operands.iter().any(|operand| operand.value.bits == self.value.bits)
    }

    /// The product within a `mad`, which is a value of its own in other languages.
    pub fn product(&self) -> Option<Value> {
        let (Some(Opcode::Mad), [a, b, ..]) = (self.opcode(), &self.operands[..]) else {
            return None;
        };
        Some(Value { bits: (float(a.value)? * float(b.value)?).to_bits(), ..a.value })
    }

    /// The values of its operands.
    pub fn received(&self) -> Vec<Value> {
        self.operands.iter().map(|operand| operand.value).collect()
    }

    /// What an operand makes of the bits that it reads.
    #[inline]
    pub fn modified(&self, operand: &Operand, bits: u32) -> u32 {
        match self.opcode().map(Opcode::family) {
            _ if !operand.is_negated && !operand.is_absolute => bits,
            Some(Family::Integer) => bits.wrapping_neg(),
            _ => {
                let bits = if operand.is_absolute { bits & !SIGN } else { bits };
                if operand.is_negated { bits ^ SIGN } else { bits }
            }
        }
    }
}

impl Rule {
    /// The plain rule of an opcode, unless its result depends on more than its sources.
    pub fn of(opcode: Opcode) -> Option<Self> {
        opcode.family().is_arithmetic().then_some(Self {
            opcode,
            is_second: false,
            saturates: false,
        })
    }

    /// How many operands it takes.
    pub fn arity(self) -> usize {
        match self.opcode {
            Opcode::Dp2 => 4,
            Opcode::Dp3 => 6,
            Opcode::Dp4 => 8,
            other => other.roles().iter().filter(|it| matches!(it, Role::Source(_))).count(),
        }
    }

    /// The result for some operands, of which any past its arity are ignored.
    #[inline]
    pub fn apply(self, operands: &[u32]) -> u32 {
        interpreter::scalar(self.opcode, operands, self.is_second, self.saturates)
    }
}

impl Operand {
    /// An operand with no modifier.
    pub fn new(value: Value, origin: Origin) -> Self {
        Self { value, origin, is_absolute: false, is_negated: false, beside: Vec::new() }
    }

    /// Tells each lane of a vector of the others.
    pub(super) fn put_beside(lanes: &mut [Self]) {
        let nodes = Vec::from_iter(lanes.iter().take(4).filter_map(Self::node));
        for lane in lanes.iter_mut().take(4) {
            lane.beside = nodes.iter().copied().filter(|&it| Some(it) != lane.node()).collect();
        }
    }

    /// The node that it reads.
    #[inline]
    pub fn node(&self) -> Option<usize> {
        match self.origin {
            Origin::Node(node) => Some(node),
            _ => None,
        }
    }
}

impl Site {
    /// The same for all sites that a reader would take for one place.
    pub fn place(&self) -> Self {
        match self {
            Self::Operation(_, line @ Some(_)) => Self::Operation(String::new(), line.clone()),
            Self::Input((semantic, _)) => Self::Input((semantic.clone(), 0)),
            other => other.clone(),
        }
    }

    /// Whether it samples or loads a texture.
    pub fn reads_texture(&self) -> bool {
        match self {
            Self::Input(_) => false,
            Self::Instruction(_, opcode) => {
                opcode.family() == Family::Sample || matches!(opcode, Opcode::Ld | Opcode::LdMs)
            }
            Self::Operation(name, _) => {
                ["ImageSample", "ImageFetch", "Gather"].iter().any(|part| name.contains(part))
            }
        }
    }

    /// Whether it loads from a buffer or from shared memory.
    pub fn loads(&self) -> bool {
        match self {
            Self::Input(_) => false,
            Self::Instruction(_, opcode) => matches!(opcode, Opcode::LdRaw | Opcode::LdStructured),
            Self::Operation(name, _) => name == "Load",
        }
    }

    /// Whether it writes to a resource or to shared memory.
    pub fn stores(&self) -> bool {
        match self {
            Self::Input(_) => false,
            Self::Instruction(_, opcode) => opcode.family() == Family::Store,
            Self::Operation(name, _) => name == "Store" || name == "ImageWrite",
        }
    }

    /// What is done there, such as `sqrt`, or the name of an input.
    pub fn operation(&self) -> String {
        match self {
            Self::Input(lane) => lane_name(lane),
            Self::Instruction(_, opcode) => opcode.to_string(),
            Self::Operation(name, _) => name.clone(),
        }
    }
}
