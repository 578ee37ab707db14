//! Binds the members of a port's structured buffers by name.

use super::{Block, have_one_type, namesakes::namesakes, path, restride::restride, shapes, words};
use crate::{
    BindError, BindingReason, BindingRow, Cause, Interface, MEMBER, Member, Resource, ResourceKind,
    Shader,
    bind::suggestion,
    compile::{Code, Compiled},
};
use d3d11::Register;
use ir::{Memory, Op, Program};
use std::{collections::BTreeMap, sync::Arc};

/// Gives each structured buffer the original's layout, where names show it to have another.
pub fn bind(mut port: Shader, original: &Interface) -> Result<Shader, Cause> {
    for own in port.interface().resources.clone() {
        if let Some(theirs) = original.resource(own.register) {
            port = bind_buffer(port, &own, theirs)?;
        }
    }
    Ok(port)
}

fn bind_buffer(port: Shader, own: &Resource, theirs: &Resource) -> Result<Shader, Cause> {
    let [
        ResourceKind::Structured { stride: own_stride, counter },
        ResourceKind::Structured { stride, .. },
    ] = [own.kind, theirs.kind]
    else {
        return Ok(port);
    };
    let (names, members, register) = (own.names.clone(), own.members.clone(), own.register);
    let mut block =
        Block { names, register, members, row: 0, is_leftover: false, words: BTreeMap::new() };
    let named = theirs.members.iter().filter(|it| !it.name.is_empty());
    let found = namesakes(std::slice::from_ref(&block), named.map(|it| (theirs, it)));
    let (mut rows, mut moved, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    for (index, member) in own.members.iter().enumerate() {
        let name = block.key(member);
        let namesake = found.get(&(0, index)).map(|it| it.1);
        if let Some(namesake) = namesake.filter(|it| have_one_type(member, it)) {
            let terms = shapes::of_namesake(member, register, namesake);
            moved.extend(member.moved(&terms).map(|it| it.1));
            block.words.extend(words(member, terms));
            let (name, kind, target) = (name.clone(), MEMBER.into(), path(theirs, namesake));
            rows.push(BindingRow {
                name,
                kind,
                target,
                original: None,
                reason: BindingReason::Name,
            });
        }
        let is_lost = |at: u32| {
            !block.words.contains_key(&at)
                && port.program().map_or(true, |it| reads(it, register, at))
        };
        refused.extend(
            member.offsets().into_iter().any(is_lost).then(|| describe(&name, member, theirs)),
        );
    }
    if block.words.is_empty() || block.stays() && own_stride == stride {
        return Ok(port);
    }

    let Shader { mut compiled, mut binding, .. } = port;
    let module = match &compiled.code {
        Code::Spirv(module) => restride(module, &binding.descriptors, &block, stride)?,
        Code::Dxbc(_) => None,
    };
    let Some(module) = module else {
        let warning = format!(
            "the members of {own} keep their offsets: only those of a plain array in GLSL, WGSL or SPIR-V can move"
        );
        compiled.warnings.retain(|it| *it != warning);
        compiled.warnings.push(warning);
        return Ok(Shader::new(compiled, binding));
    };
    if !refused.is_empty() {
        return Err(BindError::Leftovers(refused).into());
    }
    moved.sort_by_key(|it| it.offset);
    binding.table.rows.extend(rows);
    if let Some(it) = binding.interface.resources.iter_mut().find(|it| it.register == register) {
        (it.kind, it.members) = (ResourceKind::Structured { stride, counter }, moved);
    }
    let (code, written) = (Code::Spirv(Arc::new(module)), Some(compiled.as_written().clone()));
    Ok(Shader::new(Compiled { code, written, ..compiled }, binding))
}

/// Whether a program may load the word at a byte offset of a buffer's elements.
fn reads(program: &Program, buffer: Register, offset: u32) -> bool {
    program.nodes.iter().any(|node| match (node.op, &node.operands[..]) {
        (Op::Load(access), &[_, _, word]) if access.memory == Memory::View(buffer) => {
            program.literal(word) == Some(offset / 4)
        }
        _ => false,
    })
}

fn describe(name: &str, member: &Member, theirs: &Resource) -> String {
    let hint = suggestion(&member.name, theirs.members.iter().map(|it| &it.name));
    format!("{name} is not one member of {theirs} by name, type and size; {hint}")
}
