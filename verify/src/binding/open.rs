//! What no name binds, and all that each such thing could stand for.

use super::signature::Atom;
use d3d11::{MAX_CONSTANT_BYTES, Register, RegisterClass, Scalar};
use shaders::{BindingReason, Block, Member, Shader, Varying, constants, constants_read};
use std::{cell::LazyCell, collections::BTreeSet};

/// A resource, varying or member of a port.
pub struct Open {
    /// What a bind calls it.
    pub key: String,
    pub kind: Kind,
    pub atoms: Vec<Atom>,
    pub candidates: Vec<Candidate>,
    /// Those of one group are alike, and come in the order that the port gives them.
    pub group: String,
    /// Whether that order means something.
    pub has_order: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Resource,
    Input,
    Output,
    Member,
}

/// Something of the original's.
pub struct Candidate {
    /// What a bind calls it.
    pub target: String,
    /// What each of the port's atoms would stand for.
    pub atoms: Vec<Option<Atom>>,
    /// Its place in the original's order.
    pub rank: (u32, u32),
    pub standing: Standing,
}

/// What the port's offsets or locations say of a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// They bind the two.
    Usual,
    /// They give it to another member.
    Declared,
    Free,
}

type Words = BTreeSet<(Register, u32)>;

/// Whether `--by-name` has no names to go by.
pub fn lacks_names(original: &Shader) -> bool {
    constants(original.interface()).next().is_none()
}

/// `port` is bound as far as names go.
pub fn all(sides @ [original, port]: [&Shader; 2], by_name: bool) -> Vec<Open> {
    let read = LazyCell::new(|| sides.map(words_read));
    let blocks = if by_name && lacks_names(original) { port.blocks() } else { Vec::new() };
    let mut open = resources(sides, by_name);
    if port.dxbc().is_none() {
        open.extend(
            [Kind::Input, Kind::Output].into_iter().flat_map(|it| varyings(sides, it, by_name)),
        );
    }
    for block in &blocks {
        // A buffer that only the port has stays its own.
        if block.is_leftover || original.interface().resource(block.register).is_some() {
            open.extend(block.members.iter().filter_map(|it| member(block, it, &read)));
        }
    }
    open
}

/// This makes the shader's program, which a pair with nothing open may never need.
fn words_read(shader: &Shader) -> Words {
    shader.program().map(constants_read).unwrap_or_default()
}

fn resources([original, port]: [&Shader; 2], by_name: bool) -> Vec<Open> {
    let read = LazyCell::new(|| words_read(port));
    let open = |(row, registers): (&shaders::BindingRow, Vec<Register>)| {
        let own: Register = row.target.parse().ok()?;
        let is_block = own.class == RegisterClass::Constants;
        let atoms = |register: Register| -> Vec<_> {
            let words = read.iter().filter(|it| it.0 == own).map(|it| Atom::Word(register, it.1));
            if is_block { words.collect() } else { vec![Atom::View(register)] }
        };
        let candidate = |register: Register| Candidate {
            target: register.to_string(),
            atoms: atoms(register).into_iter().map(Some).collect(),
            rank: (register.space, register.index),
            standing: Standing::Free,
        };
        let alike =
            registers.into_iter().filter(|it| is_block == (it.class == RegisterClass::Constants));
        (own.class != RegisterClass::Sampler && !(is_block && by_name)).then(|| Open {
            key: row.name.clone(),
            kind: Kind::Resource,
            atoms: atoms(own),
            candidates: alike.map(candidate).collect(),
            group: format!("{} {:?}", row.kind, own.class),
            has_order: !(by_name && port.omits_binding(&row.name)),
        })
    };
    port.leftovers(original).into_iter().filter_map(open).collect()
}

/// Those that went by location, if that left one without a place that fits, or means nothing.
fn varyings([original, port]: [&Shader; 2], kind: Kind, by_name: bool) -> Vec<Open> {
    let (is_output, word) =
        (kind == Kind::Output, if kind == Kind::Output { "output" } else { "input" });
    let atom = if is_output { Atom::Output } else { Atom::Input };
    let [theirs, ours] = [original, port].map(|side| {
        let all = if is_output { &side.interface().outputs } else { &side.interface().inputs };
        Vec::from_iter(all.iter().filter(|it| it.is_user()))
    });
    let rows = port.binding_table().rows.iter().filter(|row| row.kind == word);
    let used = ours.into_iter().zip(rows).filter(|it| it.0.used != 0);
    let (nameless, named): (Vec<_>, Vec<_>) =
        used.partition(|it| matches!(it.1.reason, BindingReason::Location | BindingReason::Own));
    let fits =
        |own: &Varying| theirs.iter().any(|it| it.semantic == own.semantic && it.is_like(own));
    let has_order = !(by_name && port.omits_locations(is_output));
    if has_order && nameless.iter().all(|it| fits(it.0)) {
        return Vec::new();
    }
    let free =
        || theirs.iter().filter(|it| named.iter().all(|(own, _)| own.semantic != it.semantic));
    let open = |&(own, row): &(&Varying, &shaders::BindingRow)| {
        let can_feed = |other: &&&Varying| {
            (other.scalar == Scalar::Float) == (own.scalar == Scalar::Float)
                && other.used >> other.component() >> own.width() == 0
        };
        let candidate = |other: &&Varying| Candidate {
            target: other.semantic.to_string(),
            atoms: (0..own.width())
                .map(|nth| (nth < other.width()).then(|| atom(other.semantic.clone(), nth)))
                .collect(),
            rank: (other.location.unwrap_or(0), other.component()),
            standing: if other.semantic == own.semantic { Standing::Usual } else { Standing::Free },
        };
        Open {
            key: row.name.clone(),
            kind,
            atoms: (0..own.width()).map(|nth| atom(own.semantic.clone(), nth)).collect(),
            candidates: free().filter(can_feed).map(candidate).collect(),
            group: format!("{word} {}", own.width()),
            has_order,
        }
    };
    nameless.iter().map(open).collect()
}

/// A member could lie wherever HLSL can put it so that both sides read a word of it.
fn member(block: &Block, member: &Member, [theirs, ours]: &[Words; 2]) -> Option<Open> {
    let packed = member.packed_at(0);
    let size = packed.end().filter(|&size| size <= MAX_CONSTANT_BYTES)?;
    member.end().filter(|&end| end <= MAX_CONSTANT_BYTES)?;
    let offsets = member.offsets().into_iter().zip(packed.offsets());
    let read: Vec<_> = offsets.filter(|it| ours.contains(&(block.register, it.0))).collect();
    let starts = theirs.iter().flat_map(|&(register, word)| {
        read.iter().filter_map(move |it| Some((register, word.checked_sub(it.1)?)))
    });
    let is_aligned = |&(_, start): &(Register, u32)| {
        start + size <= MAX_CONSTANT_BYTES && (start % 16 == 0 || start % 16 + size <= 16)
    };
    let candidate = |(register, start): (Register, u32)| {
        let first = start as usize % 16 / 4;
        let lanes = if first == 0 {
            String::new()
        } else {
            format!(".{}", &"xyzw"[first..][..size.div_ceil(4) as usize])
        };
        let lies_there = |it: &Member| register == block.register && it.offset == start;
        Candidate {
            target: format!("{register}[{}]{lanes}", start / 16),
            atoms: read.iter().map(|it| Some(Atom::Word(register, start + it.1))).collect(),
            rank: (register.index, start),
            standing: match lies_there(member) && read.iter().all(|it| it.0 == start + it.1) {
                true => Standing::Usual,
                false if block.members.iter().any(lies_there) => Standing::Declared,
                false => Standing::Free,
            },
        }
    };
    (!read.is_empty()).then(|| Open {
        key: block.key(member),
        kind: Kind::Member,
        atoms: read.iter().map(|it| Atom::Word(block.register, it.0)).collect(),
        candidates: Words::from_iter(starts.filter(is_aligned))
            .into_iter()
            .map(candidate)
            .collect(),
        group: format!("{} {:?}", block.register, member.axes),
        has_order: !block.is_loose(),
    })
}
