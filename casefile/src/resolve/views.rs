//! What the slots of a shader hold.

use super::{Builder, stages::Staged};
use crate::{
    Layout, Result,
    document::Text,
    formula::Formula,
    syntax::{COUNTER, NOTHING, View},
    write::{key, slot_name},
};
use d3d11::{Binding, Bound, BufferView, Register, RegisterClass, TextureDesc, TextureView};
use shaders::{Resource, ResourceKind as Kind, Shader};
use std::{collections::BTreeMap, ops::Range, sync::Arc};
use translator::Declaration;

pub fn resource_of(view: &View) -> Result<&Text> {
    view.resource.as_ref().ok_or_else(|| view.node.error("this view needs a `resource`"))
}

fn refuse_keys(view: &View, keys: &[&str], kind: &str) -> Result<()> {
    match keys.iter().find_map(|key| Some((key, view.node.get(key)?))) {
        Some((key, at)) => Err(at.error(format!("`{key}` has no meaning for {kind}"))),
        None => Ok(()),
    }
}

/// Refuses constants that end before all that a shader's code reads. Reflection may list more.
fn check_length(name: &Text, binding: &Binding, shader: &Shader, slot: &Resource) -> Result<()> {
    let (Binding::Buffer(view), Kind::Constants { size }) = (binding, slot.kind) else {
        return Ok(());
    };
    let mut declarations = shader.dxbc().into_iter().flat_map(|dxbc| dxbc.program.declarations());
    let declared = declarations.find_map(|declaration| match *declaration {
        Declaration::ConstantBuffer { slots, size, .. }
            if (slots.space, slots.first) == (slot.register.space, slot.register.index) =>
        {
            Some(size.saturating_mul(16))
        }
        _ => None,
    });
    match (view.bytes.len(), declared.unwrap_or(size) as usize) {
        (length, needed) if length.next_multiple_of(16) < needed => Err(name.error(format!(
            "`{name}` is too short for {slot}: it has {length} bytes, and the shader declares {needed}; add \
             what is missing, or state the view's `size` to let the rest read as zero"
        ))),
        _ => Ok(()),
    }
}

/// Refuses records that do not line up with the bytecode's elements. A record may be several
/// elements; and a buffer of one field is a plain list of numbers, several of which may make one.
fn check_stride(name: &Text, layout: &Layout, slot: &Resource) -> Result<()> {
    let Kind::Structured { stride, .. } = slot.kind else { return Ok(()) };
    let (own, stride) = (layout.stride, stride as usize);
    match own.is_multiple_of(stride) || layout.fields.len() == 1 && stride.is_multiple_of(own) {
true => Ok(()),
        false => Err(name.error(format!(
            "`{name}` has records of {own} bytes, but the shader declares {stride} for {slot}; check its \
             `fields`, `packing` and `stride`"
        ))),
    }
}

/// Refuses a typed `u#` in another format than a shader without registers states, which its language
/// does not allow.
fn check_format(name: &Text, binding: &Binding, slot: &Resource) -> Result<()> {
    let seen = match binding {
        Binding::Texture(view) => Some(view.format),
        Binding::Buffer(view) => view.format,
        Binding::Sampler(_) => None,
    };
    match seen.zip(slot.format) {
        Some((seen, stated)) if seen != stated => Err(name.error(format!(
            "`{name}` is seen as {seen}, but the shader declares {stated} for {slot}"
        ))),
        _ => Ok(()),
    }
}

impl Builder<'_> {
    pub(super) fn bound(&mut self, staged: &Staged) -> Result<Bound<Arc<Shader>>> {
        let (shader, mut bindings) = (&staged.shader, BTreeMap::new());
        for (&register, view) in &staged.slots {
            let name = resource_of(view)?;
            let resources = &self.scope.plan.resources;
            let is_known = resources
                .names()
                .any(|own| **own == **name || name.strip_suffix(COUNTER) == Some(own));
            if !is_known && &**name != NOTHING {
                return Err(name.unknown("resource", resources.names()));
            }
            if let Some(slot) = shader.interface().resource(register).filter(|_| is_known) {
                let binding = self.binding(view, register, slot)?;
                if self.is_original && view.size.is_none() {
                    check_length(name, &binding, shader, slot)?;
                }
                match &binding {
                    _ if shader.dxbc().is_none() => check_format(name, &binding, slot)?,
                    Binding::Buffer(view) if self.is_original => {
                        let records = self.setup.records.get(&view.resource);
                        records.map_or(Ok(()), |it| check_stride(name, &it.layout, slot))?;
                    }
                    _ => {}
                }
                bindings.insert(register, binding);
            }
        }
        // A port with registers is a drop-in: one that reads an empty slot is simply different.
        let is_strict = self.is_original || shader.dxbc().is_none();
        let is_needed = |slot: &&Resource| {
            shader.dxbc().is_none() || slot.register.class != RegisterClass::Sampler
        };
        let mut slots = shader.interface().resources.iter().filter(is_needed);
        if let Some(slot) = slots.find(|slot| {
            is_strict
                && !staged.slots.contains_key(&slot.register)
                && !self.follows_default(staged, slot)
        }) {
            let name = slot_name(shader, slot);
            return Err(staged.table.node.error(format!(
                "{} reads `{name}` ({}), to which nothing is bound; add {} = \"NAME\" to `bind`, or \"{NOTHING}\" to leave it empty",
                shader.name(),
                slot.kind,
                key(&name),
            )));
        }
        Ok(Bound { stage: staged.stage, shader: shader.clone(), bindings })
    }

    /// Whether a sampler stands for one of the original's that the case leaves at its default.
    fn follows_default(&self, staged: &Staged, slot: &Resource) -> bool {
        let mut rows = staged.shader.binding_table().rows.iter();
        slot.register.class == RegisterClass::Sampler
            && rows.any(|row| {
                row.target == slot.register.to_string() && row.reason != shaders::BindingReason::Own
            })
    }

    fn binding(&mut self, view: &View, register: Register, slot: &Resource) -> Result<Binding> {
        let name = resource_of(view)?;
        let is_writable = register.class == RegisterClass::Unordered;
        let during = |error: crate::Error| error.during(format_args!("for {slot}"));
        match slot.kind {
            Kind::Sampler { comparison } => {
                let samplers = &self.scope.plan.resources.samplers;
                let table =
                    samplers.find(name).ok_or_else(|| name.unknown("sampler", samplers.names()))?;
                if comparison && table.comparison.is_none() && self.is_original {
                    return Err(name.error(format!("{slot} needs a sampler with a `comparison`")));
                }
                self.scope.sampler(table).map(Binding::Sampler)
            }
            Kind::Texture { .. } => {
                Ok(Binding::Texture(self.texture_view(view, is_writable).map_err(during)?.0))
            }
            _ => self.buffer_view(view, slot, is_writable).map(Binding::Buffer).map_err(during),
        }
    }

    fn buffer_view(
        &mut self,
        view: &View,
        slot: &Resource,
        is_writable: bool,
    ) -> Result<BufferView> {
        refuse_keys(view, &["first_mip", "mips", "first_layer", "layers"], "a buffer")?;
        let name = resource_of(view)?;
        if let Some(counter) = self.named_counter(name)? {
            return Ok(BufferView::whole(counter, size_of::<u32>()));
        }
        let (resource, loaded) = self.resource(name)?;
        let records = loaded.records(name)?;
        let bytes =
            self.range(view, [&view.offset, &view.size], records.bytes.len(), None, "bytes")?;
        let mut format = view.format;
        let counter = if is_writable { self.counter(name)? } else { None };
        match slot.kind {
            Kind::Typed(_) => {
                let own = if let [only] = &records.layout.fields[..] { only.format } else { None };
                let cause = || name.error(format!("a typed view of `{name}` needs a `format`"));
                format = Some(format.or(own).ok_or_else(cause)?);
            }
            Kind::Structured { counter: true, .. } if counter.is_none() => {
                return Err(name.error(format!(
                    "the shader uses the counter of `{name}`; give the buffer `counter = 0`"
                )));
            }
            _ => {}
        }
        Ok(BufferView { resource, bytes, format, counter })
    }

    /// A view, and its texture. One that is written to has a single mip.
    pub(super) fn texture_view(
        &mut self,
        view: &View,
        is_written: bool,
    ) -> Result<(TextureView, TextureDesc)> {
        refuse_keys(view, &["offset", "size"], "a texture")?;
        let name = resource_of(view)?;
        let (resource, loaded) = self.resource(name)?;
        let (desc, _) = loaded.texture(name)?;
        let format = view.format.unwrap_or(desc.format);
        if format.is_typeless() && view.format.is_none() {
            return Err(name.error(format!("`{name}` is {format}, so its view needs a `format`")));
        } else if format.family() != desc.format.family() {
            return Err(name
                .error(format!("`{name}` is {}, which cannot be seen as {format}", desc.format)));
        }
        let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
        let mips = self.range(
            view,
            [&view.first_mip, &view.mips],
            desc.mips as usize,
            is_written.then_some(1),
            "mips",
        )?;
        let layers = self.range(
            view,
            [&view.first_layer, &view.layers],
            desc.layers as usize,
            None,
            "layers",
        )?;
        if layers.is_empty() || mips.is_empty() || is_written && mips.len() > 1 {
            return Err(view.node.error(
                "a view has at least one layer and mip, and one that is written just one mip",
            ));
        }
        Ok((TextureView { resource, format, mips: narrow(mips), layers: narrow(layers) }, desc))
    }

    /// Some of `total` things, by their first and their count; all the rest unless there is a `default`.
    fn range(
        &self,
        view: &View,
        [first, count]: [&Option<Formula>; 2],
        total: usize,
        default: Option<usize>,
        things: &str,
    ) -> Result<Range<usize>> {
        let start = self.scope.size_or(first, 0)?;
        let end =
            self.scope.size(count)?.or(default).map_or(total.max(start), |count| start + count);
        match end <= total {
            true => Ok(start..end),
            false => Err(view
                .node
                .error(format!("this view needs {end} {things}, but its resource has {total}"))),
        }
    }
}
