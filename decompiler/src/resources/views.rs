//! Textures and typed buffers.

use super::{Resources, declared, name};
use crate::{Result, names::Names, tree::Scalar};
use d3d11::{Register, RegisterClass, Shape};
use ir::{Layout, Memory, Node, Op, Program, Query};
use std::collections::btree_map::Entry;
use translator::{Dxbc, Reflection, ReturnType, UavFlags};

pub struct View {
    pub name: String,
    /// `None` for a typed buffer.
    pub shape: Option<Shape>,
    pub scalar: Scalar,
    pub return_type: ReturnType,
    /// Those that reflection declares, or else those that the shader tells apart.
    pub components: usize,
    /// Those of a multisampled texture, or 0 for any number.
    pub samples: u8,
    pub flags: UavFlags,
    /// Whether it is loaded from, or sampled without a comparison.
    pub is_read: bool,
    pub is_written: bool,
    pub has_atomics: bool,
    /// What WGSL calls it where it is compared, which takes a type of its own there.
    pub depth_name: Option<String>,
    /// The function that gives its sizes in HLSL, if the shader asks for them.
    pub size_function: Option<String>,
}

pub fn has_layers(shape: Shape) -> bool {
    matches!(shape, Shape::D1Array | Shape::D2Array | Shape::D2MultisampledArray | Shape::CubeArray)
}

impl View {
    /// One of four floats, which nothing has used yet.
    pub fn new(name: String, shape: Option<Shape>) -> Self {
        Self {
            name,
            shape,
            scalar: Scalar::Float,
            return_type: ReturnType::Float,
            components: 4,
            samples: 0,
            flags: UavFlags::default(),
            is_read: false,
            is_written: false,
            has_atomics: false,
            depth_name: None,
            size_function: None,
        }
    }

    pub fn is_multisampled(&self) -> bool {
        matches!(self.shape, Some(Shape::D2Multisampled | Shape::D2MultisampledArray))
    }

    /// The sizes that it has, without and with its layers.
    pub fn sizes(&self) -> [usize; 2] {
        let axes = match self.shape {
            None | Some(Shape::D1 | Shape::D1Array) => 1,
            Some(Shape::D3) => 3,
            _ => 2,
        };
        [axes, axes + usize::from(self.shape.is_some_and(has_layers))]
    }
}

impl Resources {
    /// Notes what a node does with a view.
    pub(super) fn note_view(
        &mut self,
        shader: &Dxbc,
        program: &Program,
        node: &Node,
        names: &mut Names,
    ) -> Result<()> {
        let op = match node.op {
            Op::Channel(_) => program[node.operands[0]].op,
            op => op,
        };
        let register = match op {
            Op::Sample(it) => it.texture,
            Op::Query(register, query) if query != Query::Words => register,
            Op::Load(it) | Op::Store(it) | Op::Atomic(it, _) => match (it.memory, it.layout) {
                (Memory::View(register), Layout::Typed | Layout::Texels(_)) => register,
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        let language = self.language;
        let view = match self.views.entry(register) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(new_view(shader, self.reflection.as_ref(), register, names)?)
            }
        };
        if view.flags.rasterizer_ordered && language != crate::Language::Hlsl {
            return language.lacks("rasterizer-ordered views");
        }
        match (node.op, op) {
            (_, Op::Sample(it)) if it.compares => {
                view.depth_name.get_or_insert_with(|| names.declared(&format!("{register}_depth")));
            }
            (Op::Channel(channel), _) => {
                view.is_read = true;
                view.components = view.components.max(usize::from(channel) + 1);
            }
            (_, Op::Store(_)) if self.reflection.is_none() => {
                // FXC fills the lanes that a view lacks with the first.
                let words = &node.operands[node.operands.len() - 4..];
                let last = words.iter().rposition(|it| *it != words[0]).unwrap_or(0);
                view.components = view.components.max(last + 1);
            }
            (_, Op::Atomic(..)) => view.has_atomics = true,
            (_, Op::Query(_, query)) => {
                // FXC would answer with the number that is declared, and not with that of the texture.
                view.samples = if query == Query::Samples { 0 } else { view.samples };
                view.size_function
                    .get_or_insert_with(|| names.declared(&format!("{}_size", view.name)));
            }
            _ => {}
        }
        view.is_written |= op.writes().is_some();
        Ok(())
    }
}

fn new_view(
    shader: &Dxbc,
    reflection: Option<&Reflection>,
    register: Register,
    names: &mut Names,
) -> Result<View> {
    let own = declared(shader, register);
    let Some(translator::Layout::Typed { dimension, samples, return_types }) = own.layout else {
        return Err(ir::Error::Malformed(format!("it declares {register} in two ways")).into());
    };
    let binding = reflection.and_then(|it| it.binding(register));
    let least = if register.class == RegisterClass::Resource { 4 } else { 1 };
    Ok(View {
        scalar: return_types[0].scalar().into(),
        return_type: return_types[0],
        components: binding.map_or(least, |it| it.components.clamp(1, 4) as usize),
        samples,
        flags: own.flags,
        ..View::new(names.declared(&name(reflection, register)), dimension.shape())
    })
}
