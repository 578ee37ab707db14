//! Binds the members of a port's buffers, by name or by formula.
//!
//! Each word of the port's buffers gets a [`Term`] of the original's words. The port's code is then
//! rewritten once to read those, so nothing after binding knows that the layouts differed.

mod block;
mod cursor;
mod dxbc;
mod elements;
mod namesakes;
mod restride;
mod shapes;
mod spirv;
mod term;

pub use block::{Block, constants_read};
pub use namesakes::constants;
pub use term::{Formula, Given, Operation, Term, Typed};

use crate::{
    BindError, BindingReason as Reason, BindingRow, Cause, Interface, Leftovers, MEMBER, Member,
    MemberScalar, Resource, ResourceKind, Shader, Source,
    bind::{Binding, list, suggestion},
    compile::{Code, Compiled},
};
use d3d11::{MAX_CONSTANT_BYTES, Register};
use namesakes::Place;
use shapes::Terms;
use std::{collections::BTreeMap, sync::Arc};

/// The bytes that rewritten code needs of each constant buffer.
type Sizes = BTreeMap<Register, u32>;

/// A port that is bound but for its members, with those bound too.
pub(crate) fn bind(
    port: Shader,
    source: &Source,
    original: &Interface,
    leftovers: Leftovers,
) -> Result<Shader, Cause> {
    let port = bind_constants(port, source, original, leftovers)?;
    if source.by_name { elements::bind(port, original) } else { Ok(port) }
}

impl Shader {
    /// The members that a port reads at other offsets than their namesakes in `original` have, if
    /// its members are bound by offset.
    pub fn misplaced_members(&self, original: &Self) -> Vec<String> {
        if self.source().is_none_or(Source::binds_members) {
            return Vec::new();
        }
        let (blocks, read) =
            (self.blocks(), self.program().map(constants_read).unwrap_or_default());
        let found = namesakes::namesakes(&blocks, constants(original.interface()));
        let misplaced = found.into_iter().filter_map(|((at, index), (buffer, theirs))| {
            let (block, own) = (&blocks[at], &blocks[at].members[index]);
            let has_moved = (block.register, own.offset) != (buffer.register, theirs.offset);
            let mut words = read.range((block.register, own.offset)..(block.register, own.end()?));
            (has_moved && have_one_type(own, theirs) && words.next().is_some())
                .then(|| block.key(own))
        });
        misplaced.collect()
    }
}

fn bind_constants(
    port: Shader,
    source: &Source,
    original: &Interface,
    leftovers: Leftovers,
) -> Result<Shader, Cause> {
    let mut blocks = port.blocks();
    let read = port.program().ok().map(constants_read);
    let Shader { compiled, mut binding, .. } = port;
    let stated = stated(&blocks, source)?;
    binding.keys.extend(stated.values().map(|it| it.0.clone()));
    let namesakes = if source.by_name {
        namesakes::namesakes(&blocks, constants(original))
    } else {
        BTreeMap::new()
    };

    let (mut refused, mut moved, mut whole) = (Vec::new(), Vec::new(), Vec::new());
    for (at, block) in blocks.iter_mut().enumerate() {
        let has_names = original.resource(block.register).is_some_and(|it| !it.members.is_empty());
        let may_stay = match block.is_leftover {
            true => leftovers == Leftovers::Keep,
            false => !(source.by_name && has_names),
        };
        let is_read =
            |offset| read.as_ref().is_none_or(|it| it.contains(&(block.register, offset)));
        for (index, member) in block.members.iter().enumerate() {
            let name = block.key(member);
            if member.end().is_none_or(|end| end > MAX_CONSTANT_BYTES) {
                return Err(Cause::Unsupported(format!("moving `{name}`, past 64 KiB,")));
            }
            let offsets = member.offsets();
            let is_used = offsets.iter().copied().any(is_read);
            let mut row = |target: String, reason| {
                let (name, kind) = (name.clone(), MEMBER.into());
                binding.table.rows.push(BindingRow { name, kind, target, original: None, reason });
            };
            let namesake = namesakes.get(&(at, index));
            let terms = match (stated.get(&(at, index)), namesake) {
                (Some((_, formula)), _) => {
                    row(formula.text.clone(), Reason::Explicit);
                    shapes::of_formula(member, formula).map_err(|reason| BindError::Target {
                        name: name.clone(),
                        target: formula.text.clone(),
                        reason,
                    })?
                }
                (_, Some(&(buffer, theirs))) if have_one_type(member, theirs) => {
                    if is_used {
                        row(path(buffer, theirs), Reason::Name);
                    }
                    shapes::of_namesake(member, buffer.register, theirs)
                }
                (_, None) if may_stay => {
                    whole.extend(is_used.then_some(block.row));
                    shapes::lying_at(block.register, member)
                }
                _ => vec![None; offsets.len()],
            };
            if offsets.iter().zip(&terms).any(|(&at, term)| term.is_none() && is_read(at)) {
                refused.push(describe_leftover(&name, member, namesake.copied(), original));
            }
            if is_used {
                moved.extend(member.moved(&terms));
            }
            block.words.extend(words(member, terms));
        }
    }
    if !refused.is_empty() {
        return Err(BindError::Leftovers(refused).into());
    }
    let is_placed =
        |block: &Block| block.stays() && (!block.is_leftover || whole.contains(&block.row));
    if blocks.iter().all(is_placed) {
        return Ok(Shader::new(compiled, binding));
    }
    // A block whose members have all gone their own ways is bound to nothing.
    for block in blocks.iter().rev().filter(|it| !whole.contains(&it.row)) {
        binding.table.rows.remove(block.row);
    }
    let (code, sizes) = rewrite(&compiled.code, &blocks, &mut binding)?;
    redeclare(&mut binding.interface, &blocks, &sizes, moved);
    let written = Some(compiled.code.clone());
    Ok(Shader::new(Compiled { code, written, ..compiled }, binding))
}

/// The key and the formula of each member that has one.
fn stated<'a>(
    blocks: &[Block],
    source: &'a Source,
) -> Result<BTreeMap<Place, (&'a String, &'a Formula)>, BindError> {
    let places = blocks.iter().enumerate();
    let places = places.flat_map(|(at, it)| (0..it.members.len()).map(move |index| (at, index)));
    let label = |(at, index): Place| blocks[at].key(&blocks[at].members[index]);
    let mut stated = BTreeMap::new();
    for (key, formula) in &source.members {
        let is_meant = |&(at, index): &Place| blocks[at].is_key(key, &blocks[at].members[index]);
        let (key_text, meant) = (key.clone(), Vec::from_iter(places.clone().filter(is_meant)));
        match meant[..] {
            [only] => _ = stated.insert(only, (key, formula)),
            [] if source.ignore_unknown_binds => {}
            [] => {
                let hint = suggestion(key, places.map(label));
                return Err(BindError::UnknownName { key: key_text, hint });
            }
            _ => {
                let meanings = list(meant.into_iter().map(label));
                return Err(BindError::AmbiguousName { key: key_text, meanings });
            }
        }
    }
    Ok(stated)
}

/// What a formula calls one of the original's members.
fn path(buffer: &Resource, member: &Member) -> String {
    match member.name.as_str() {
        "" => format!("{}[0]", buffer.register),
        name => format!("{}.{name}", buffer.register),
    }
}

fn have_one_type(own: &Member, theirs: &Member) -> bool {
    use MemberScalar::{Bool, Int, Uint};
    own.scalar == theirs.scalar
        || [own, theirs].iter().all(|it| matches!(it.scalar, Int | Uint | Bool))
}

/// The term of each word, by its byte offset. A double's second word follows its first.
fn words(member: &Member, terms: Terms) -> Vec<(u32, Term)> {
    let mut words = Vec::new();
    for (offset, term) in member.offsets().into_iter().zip(terms) {
        let first = term.as_ref().and_then(Term::word);
        let second = first.filter(|_| member.scalar == MemberScalar::Double);
        words.extend(second.map(|(register, at)| (offset + 4, Term::Word(register, at + 4))));
        words.extend(term.map(|term| (offset, term)));
    }
    words
}

fn describe_leftover(
    name: &str,
    member: &Member,
    namesake: Option<(&Resource, &Member)>,
    original: &Interface,
) -> String {
    let problem = match namesake {
        Some((_, theirs)) if !have_one_type(member, theirs) => {
            format!("is {}, and {} is {}", member.scalar, theirs.name, theirs.scalar)
        }
        Some((_, theirs)) => format!("has numbers that {} lacks", theirs.name),
        None if constants(original).next().is_none() => {
            "has no place in an original without names".into()
        }
        None => {
            let known = constants(original).map(|(_, theirs)| &theirs.name);
            format!("is not the name of exactly one member; {}", suggestion(&member.name, known))
        }
    };
    let quote = if cfg!(windows) { '"' } else { '\'' };
    format!(
        "{name} {problem}\n    state it with --bind {quote}{name}=FORMULA{quote}, of members, numbers or registers such as cb0[2].xy"
    )
}

fn rewrite(code: &Code, blocks: &[Block], binding: &mut Binding) -> Result<(Code, Sizes), Cause> {
    Ok(match code {
        Code::Dxbc(dxbc) => {
            let (dxbc, sizes) = dxbc::redirect(dxbc, blocks)?;
            (Code::Dxbc(Arc::new(dxbc)), sizes)
        }
        Code::Spirv(module) => {
            let (module, sizes) = spirv::redirect(module, blocks, &mut binding.descriptors)?;
            (Code::Spirv(Arc::new(module)), sizes)
        }
    })
}

/// Puts the buffers that the rewritten code reads in the place of the blocks.
fn redeclare(
    interface: &mut Interface,
    blocks: &[Block],
    sizes: &Sizes,
    moved: Vec<(Register, Member)>,
) {
    let resources = &mut interface.resources;
    resources.retain(|it| blocks.iter().all(|block| block.register != it.register));
    for (&register, &size) in sizes {
        let members = moved.iter().filter(|it| it.0 == register).map(|it| it.1.clone());
        let mut members: Vec<_> = members.collect();
        members.sort_by_key(|it| it.offset);
        let size = members.iter().filter_map(Member::end).fold(size, u32::max);
        let names =
            blocks.iter().filter(|it| it.register == register).flat_map(|it| it.names.clone());
        match resources.iter_mut().find(|it| it.covers(register)) {
            Some(Resource { kind: ResourceKind::Constants { size: own }, .. }) => {
                *own = size.max(*own)
            }
            _ => resources.push(Resource {
                names: names.collect(),
                register,
                count: 1,
                kind: ResourceKind::Constants { size },
                members,
                format: None,
                components: None,
                samplers: Vec::new(),
            }),
        }
    }
    resources.sort_by_key(|it| it.register);
}
