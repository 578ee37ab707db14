//! Learns what each word of input is from what the bytecode's program does with it.
//!
//! A wrong guess costs power and never correctness: see `model::screen`.

use super::{
    Kind,
    value_kinds::{made_as, read_as},
};
use d3d11::Register;
use ir::{Access, Input, Layout, Level, Memory, Node, Op, Program, Value};
use shaders::{Interface, ResourceKind, Shader};
use std::collections::{BTreeMap, BTreeSet};

/// Where words are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// The `v#`, four words each.
    Inputs,
    /// A buffer's record, or a texture's texel.
    Slot(Register),
}

/// Some words of a holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Words {
    holder: Holder,
    first: u32,
    /// The step to each further word that a run-time index may pick; 0 if there is only one.
    period: u32,
}

/// What a shader makes of the words that it reads or writes.
#[derive(Debug, Default)]
pub struct Usage {
    kinds: BTreeMap<Words, Kind>,
    /// The buffers whose counter is taken from.
    pub consumed: BTreeSet<Register>,
}

impl Usage {
    /// Only bytecode has registers to tell of, and only if it can be analysed.
    pub fn of(shader: &Shader) -> Self {
        let mut usage = Self::default();
        let Some(program) = shader.dxbc().and_then(|_| shader.program().ok()) else { return usage };
        let (read_as, made_as) = (read_as(program), made_as(program));
        let places = Places { program, interface: shader.interface() };
        for (value, node) in program.iter() {
            let last = node.operands.last().and_then(|&it| program.literal(it));
            match node.op {
                Op::Atomic(Access { memory: Memory::Counter(register), .. }, _) => {
                    usage.consumed.extend((last == Some(u32::MAX)).then_some(register));
                }
                Op::Atomic(access, _) => {
                    usage.add(places.at(access, &node.operands[2..], 0), Kind::Int)
                }
                Op::Store(access) => {
                    let stored = &node.operands[node.operands.len() - access.layout.words()..];
                    for (channel, word) in (0..).zip(stored) {
                        let kind = made_as[word.index()];
                        let words = places.at(access, &node.operands[2..], channel);
                        usage.add(words.filter(|_| kind != Kind::Unknown), kind);
                    }
                }
                _ => usage.add(places.read_by(node), read_as[value.index()]),
            }
        }
        usage
    }

    fn add(&mut self, words: Option<Words>, kind: Kind) {
        if let Some(known) = words.map(|it| self.kinds.entry(it).or_default()) {
            *known = known.and(kind);
        }
    }

    /// The kinds of a holder's first `len` words. A use of one word outweighs a use of many.
    pub fn kinds_of(&self, holder: Holder, len: usize) -> Vec<Kind> {
        let (mut alone, mut among) = (vec![Kind::Unknown; len], vec![Kind::Unknown; len]);
        for (words, &kind) in self.kinds.iter().filter(|(words, _)| words.holder == holder) {
            let (kinds, step) = match words.period {
                0 => (&mut alone, usize::MAX),
                period => (&mut among, period as usize),
            };
            kinds
                .iter_mut()
                .skip(words.first as usize)
                .step_by(step)
                .for_each(|it| *it = it.and(kind));
        }
        alone
            .into_iter()
            .zip(among)
            .map(|(alone, among)| if alone == Kind::Unknown { among } else { alone })
            .collect()
    }

    /// The words of a holder that are named without a run-time index.
    pub fn named_words(&self, holder: Holder) -> impl Iterator<Item = usize> {
        let own =
            self.kinds.keys().filter(move |words| (words.holder, words.period) == (holder, 0));
        own.map(|words| words.first as usize)
    }
}

/// Finds the words that nodes address.
struct Places<'a> {
    program: &'a Program,
    interface: &'a Interface,
}

impl Places<'_> {
    fn read_by(&self, node: &Node) -> Option<Words> {
        let program = self.program;
        match (node.op, &node.operands[..]) {
            (Op::Input(Input::Varying(lane, _)), _) => {
                let first = 4 * lane.location + u32::from(lane.component);
                Some(Words { holder: Holder::Inputs, first, period: 0 })
            }
            (Op::Constant(register), &[vector, lane]) => {
                let sum = Some(&program[vector]).filter(|it| it.op == Op::IAdd);
                let base =
                    sum.and_then(|it| it.operands.iter().find_map(|&it| program.literal(it)));
                let (vector, period) =
                    program.literal(vector).map_or((base.unwrap_or(0), 4), |it| (it, 0));
                self.of(
                    register,
                    vector.wrapping_mul(4).wrapping_add(program.literal(lane)?),
                    period,
                )
            }
            (Op::Load(access @ Access { layout: Layout::Words { .. }, .. }), [_, address @ ..]) => {
                self.at(access, address, 0)
            }
            (Op::Channel(channel), &[texel]) => match program[texel].op {
                Op::Load(access) => self.at(access, &[], channel.into()),
                Op::Sample(it) if let Level::Gather(channel) = it.level => {
                    self.of(it.texture, channel.into(), 0)
                }
                Op::Sample(it) if it.level != Level::Query => {
                    self.of(it.texture, channel.into(), 0)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The word at an address in a buffer of words, or else a channel of any texel.
    fn at(&self, access: Access, address: &[Value], channel: u32) -> Option<Words> {
        let Memory::View(register) = access.memory else { return None };
        let first = match (access.layout, self.interface.resource(register)?.kind) {
            (Layout::Words { .. }, ResourceKind::Raw) => self.program.literal(address[0]),
            (Layout::Words { .. }, _) => self.program.literal(address[1]),
            _ => Some(channel),
        };
        self.of(register, first.unwrap_or(0), u32::from(first.is_none()))
    }

    /// All slots of an array count as its first.
    fn of(&self, register: Register, first: u32, period: u32) -> Option<Words> {
        Some(Words {
            holder: Holder::Slot(self.interface.resource(register)?.register),
            first,
            period,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use d3d11::RegisterClass;

    #[test]
    fn each_word_is_what_the_code_takes_it_for() {
        let text = "cs_5_0; dcl_constantbuffer cb0[9], dynamicIndexed; dcl_uav_structured u0, 12
            dcl_temps 2; dcl_thread_group 1, 1, 1
            ushr r0.x, cb0[0].x, l(16); f16tof32 r0.x, r0.x
            iadd r0.y, cb0[0].y, l(1); add r0.x, r0.x, cb0[r0.y + 2].z
            mov r0.y, l(0); loop; uge r1.x, r0.y, cb0[0].z; breakc_nz r1.x; iadd r0.y, r0.y, l(1); endloop
            movc r0.z, cb0[0].w, cb0[1].x, l(0)
            store_structured u0.xyz, l(0), l(0), r0.xyzx; ret";
        let usage = Usage::of(&Shader::from_assembly("uses", &text.replace("; ", "\n")).unwrap());
        let kinds = |class, len| usage.kinds_of(Holder::Slot(Register::new(class, 0)), len);
        let constants = kinds(RegisterClass::Constants, 36);
        assert_eq!(
            constants[..5],
            [Kind::Halves, Kind::Index, Kind::Count, Kind::Flag, Kind::Unknown]
        );
        assert_eq!(constants[34], Kind::Float);
        assert_eq!(kinds(RegisterClass::Unordered, 3), [Kind::Float, Kind::Int, Kind::Unknown]);
    }
}
