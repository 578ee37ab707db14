//! Describes a shader's bytecode, for someone about to port it.

#![allow(missing_docs, reason = "the fields are the keys of `inspect --json`, whose names say it")]

mod hashes;

pub use hashes::Hashes;

use d3d11::{Register, RegisterClass};
use serde::Serialize;
use translator::{
    Declaration, Dxbc, Element, Layout, Literal, Named, Program, Reflection, Type, ValueType,
};

/// What there is to know about a container.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    pub stage: String,
    pub model: String,
    pub profile: String,
    pub bytes: usize,
    pub instructions: usize,
    pub hashes: Hashes,
    pub checksum_matches: bool,
    pub chunks: Vec<String>,
    pub creator: Option<String>,
    pub reflection_error: Option<String>,
    pub inputs: Vec<Signature>,
    pub outputs: Vec<Signature>,
    pub patch_constants: Vec<Signature>,
    pub bindings: Vec<Binding>,
    pub constants: Vec<Constant>,
}

/// An element of a signature.
#[derive(Clone, Debug, Serialize)]
pub struct Signature {
    pub name: String,
    pub index: u32,
    pub register: Option<u32>,
    pub mask: String,
    pub used: String,
    pub r#type: String,
    pub system_value: &'static str,
    pub stream: u32,
}

/// A slot that the code declares.
#[derive(Clone, Debug, Serialize)]
pub struct Binding {
    pub register: String,
    /// `None` if unbounded.
    pub count: Option<u32>,
    pub name: Option<String>,
    pub kind: String,
    pub members: Vec<Member>,
}

/// A variable, or a member of one under its dotted path.
#[derive(Clone, Debug, Serialize)]
pub struct Member {
    pub name: String,
    pub r#type: String,
    pub offset: u32,
    pub size: Option<u32>,
    pub used: bool,
}

/// One use of a literal.
#[derive(Clone, Debug, Serialize)]
pub struct Constant {
    pub bits: String,
    pub value: String,
    pub fraction: Option<String>,
    /// `None` for a word of the immediate constant buffer.
    pub instruction: Option<usize>,
    pub place: String,
}

impl Inspection {
    /// Describes a shader that was parsed from `bytes`.
    pub fn new(dxbc: &Dxbc, bytes: &[u8]) -> Self {
        let (program, signatures) = (&dxbc.program, &dxbc.signatures);
        let (reflection, reflection_error) = match dxbc.reflection() {
            Ok(reflection) => (reflection, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let bindings = program.declarations().filter_map(|it| binding(it, reflection.as_ref()));
        Self {
            stage: program.stage.to_string(),
            model: program.model.to_string(),
            profile: program.profile(),
            bytes: bytes.len(),
            instructions: program.instructions.len(),
            hashes: Hashes::of(bytes),
            checksum_matches: dxbc.checksum_matches(),
            chunks: dxbc.chunks().map(|chunk| chunk.tag.escape_ascii().to_string()).collect(),
            bindings: bindings.collect(),
            creator: reflection.map(|reflection| reflection.creator),
            reflection_error,
            inputs: signatures.inputs.iter().map(signature).collect(),
            outputs: signatures.outputs.iter().map(signature).collect(),
            patch_constants: signatures.patch_constants.iter().map(signature).collect(),
            constants: constants(program),
        }
    }
}

fn signature(element: &Element) -> Signature {
    Signature {
        name: element.name.clone(),
        index: element.index,
        register: Some(element.register).filter(|&register| register != Element::NO_REGISTER),
        mask: element.mask.to_string(),
        used: element.used.to_string(),
        r#type: element.scalar.to_string(),
        system_value: element.system_value.word(),
        stream: element.stream,
    }
}

fn binding(declaration: &Declaration, reflection: Option<&Reflection>) -> Option<Binding> {
    let view = |layout| match layout {
        Layout::Typed { dimension, return_types, .. } => {
            format!("{dimension} of {}", return_types[0])
        }
        Layout::Raw => "raw buffer".to_owned(),
        Layout::Structured { stride } => format!("structured buffer, stride {stride}"),
    };
    let (class, slots, kind) = match *declaration {
        Declaration::ConstantBuffer { slots, size, .. } => (
            RegisterClass::Constants,
            slots,
            format!("constant buffer, {} bytes", 16 * u64::from(size)),
        ),
        Declaration::Sampler { slots, mode } => {
            (RegisterClass::Sampler, slots, format!("sampler, {mode}"))
        }
        Declaration::Resource { slots, layout } => (RegisterClass::Resource, slots, view(layout)),
        Declaration::Uav { slots, layout, .. } => (RegisterClass::Unordered, slots, view(layout)),
        _ => return None,
    };
    let register = Register { class, space: slots.space, index: slots.first };
    let mut members = Vec::new();
    for variable in
        reflection.and_then(|it| it.buffer(register)).into_iter().flat_map(|it| &it.variables)
    {
        let (name, size) = (variable.name.clone(), Some(variable.size));
        let member = Member {
            name,
            r#type: String::new(),
            offset: variable.offset,
            size,
            used: variable.used,
        };
        flatten(member, &variable.ty, &mut members);
    }
    Some(Binding {
        register: register.to_string(),
        count: (slots.last != u32::MAX).then(|| slots.last.saturating_sub(slots.first) + 1),
        name: reflection.and_then(|it| it.binding(register)).map(|it| it.name.clone()),
        kind,
        members,
    })
}

fn flatten(mut member: Member, ty: &Type, into: &mut Vec<Member>) {
    member.r#type = if ty.elements > 0 { format!("{ty}[{}]", ty.elements) } else { ty.to_string() };
    into.push(member.clone());
    for inner in &ty.members {
        let name = format!("{}.{}", member.name, inner.name);
        let offset = member.offset.saturating_add(inner.offset);
        flatten(Member { name, offset, size: None, ..member.clone() }, &inner.ty, into);
    }
}

fn constants(program: &Program) -> Vec<Constant> {
    let constant = |literal: Literal, instruction, place| Constant {
        bits: literal.hex(),
        value: literal.to_string(),
        fraction: literal.fraction().map(|fraction| fraction.to_string()),
        instruction,
        place,
    };
    let in_code = program.constants().map(|(number, it)| {
        constant(
            it.literal,
            Some(number),
            format!("{number} ({})", program.instructions[number].opcode),
        )
    });
    let in_table =
        program.immediate_buffer().as_flattened().iter().enumerate().map(|(word, &bits)| {
            let place = format!("icb[{}].{}", word / 4, translator::Mask(1 << (word % 4)));
            constant(Literal::new(bits, ValueType::Bits), None, place)
        });
    in_code.chain(in_table).collect()
}
