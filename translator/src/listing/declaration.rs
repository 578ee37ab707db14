//! Lists a declaration.

use super::operand::{Context, listed};
use super::{Literal, joined, suffixes};
use crate::{
    Declaration, Dimension, GlobalFlags, Interpolation, Layout, Model, Operand, Slots, SystemValue,
    UavFlags, ValueType,
};
use std::fmt::{self, Display, Formatter};

pub(super) fn write(f: &mut Formatter, declaration: &Declaration, model: Model) -> fmt::Result {
    use Declaration as D;
    if !matches!(declaration, D::ImmediateConstantBuffer(_)) {
        f.write_str(declaration.opcode().mnemonic())?;
    }
    match *declaration {
        D::GlobalFlags(flags) => {
            let set = (0..GlobalFlags::WORDS.len()).filter(|bit| flags.0 >> bit & 1 != 0);
            write!(f, " {}", joined(set.map(|bit| GlobalFlags::WORDS[bit]), " | "))
        }
        D::ImmediateConstantBuffer(ref rows) => {
            let row = |row: &[u32; 4]| {
                format!(
                    "{{ {} }}",
                    joined(row.map(|bits| Literal::new(bits, ValueType::Bits)), ", ")
                )
            };
            let separator = format!(",\n{:30}", "");
            write!(
                f,
                "dcl_immediateConstantBuffer {{ {} }}",
                joined(rows.iter().map(row), &separator)
            )
        }
        D::ConstantBuffer { slots, size, dynamically_indexed } => {
            let access = if dynamically_indexed { "dynamicIndexed" } else { "immediateIndexed" };
            write_binding(f, "cb", slots, model, format_args!("[{size}], {access}"))
        }
        D::Sampler { slots, mode } => write_binding(f, "s", slots, model, format_args!(", {mode}")),
        D::Resource { slots, layout } => {
            write_view(f, "t", slots, layout, UavFlags::default(), model)
        }
        D::Uav { slots, layout, flags } => write_view(f, "u", slots, layout, flags, model),
        D::SharedRaw { register, bytes } => write!(f, " g{register}, {bytes}"),
        D::SharedStructured { register, stride, count } => {
            write!(f, " g{register}, {stride}, {count}")
        }
        D::Input(ref varying) | D::Output(ref varying) => {
            if let Some(mode) =
                varying.interpolation.filter(|&mode| mode != Interpolation::Undefined)
            {
                write!(f, " {mode}")?;
            }
            write!(f, " {}", declared(&varying.operand))?;
            match varying.system_value {
                SystemValue::Undefined => Ok(()),
                value => write!(f, ", {value}"),
            }
        }
        D::IndexRange { ref operand, count } => write!(f, " {} {count}", declared(operand)),
        D::Temps(count)
        | D::MaxOutputVertices(count)
        | D::GeometryInstances(count)
        | D::InputControlPoints(count)
        | D::OutputControlPoints(count)
        | D::ForkInstances(count)
        | D::JoinInstances(count) => write!(f, " {count}"),
        D::IndexableTemp { register, length, components } => {
            write!(f, " x{register}[{length}], {components}")
        }
        D::ThreadGroup(size) => write!(f, " {}", joined(size, ", ")),
        D::InputPrimitive(primitive) => write!(f, " {primitive}"),
        D::OutputTopology(topology) => write!(f, " {topology}"),
        D::Stream(stream) => write!(f, " m{stream}"),
        D::Domain(domain) => write!(f, " {domain}"),
        D::Partitioning(partitioning) => write!(f, " {partitioning}"),
        D::TessellatorOutput(output) => write!(f, " {output}"),
        D::MaxTessFactor(bits) => write!(f, " l({})", Literal::Float(bits)),
        D::FunctionBody(id) => write!(f, " fb{id}"),
        D::FunctionTable { id, ref bodies } => write!(f, " ft{id} = {}", set("fb", bodies)),
        D::Interface { id, length, call_sites, ref tables, dynamically_indexed } => {
            suffixes(f, [(dynamically_indexed, "_dynamicindexed")])?;
            write!(f, " fp{id}[{length}][{call_sites}] = {}", set("ft", tables))
        }
    }
}

fn declared(operand: &Operand) -> impl Display {
    listed(operand, Context::Declaration, operand.precision)
}

fn set(prefix: &str, ids: &[u32]) -> String {
    format!("{{{}}}", joined(ids.iter().map(|id| format!("{prefix}{id}")), ", "))
}

fn write_view(
    f: &mut Formatter,
    prefix: &str,
    slots: Slots,
    layout: Layout,
    flags: UavFlags,
    model: Model,
) -> fmt::Result {
    if let Layout::Typed { dimension, .. } = layout {
        write!(f, "_{dimension}")?;
    }
    let UavFlags { globally_coherent, rasterizer_ordered, counter } = flags;
    suffixes(f, [(globally_coherent, "_glc"), (rasterizer_ordered, "_rov"), (counter, "_opc")])?;
    if let Layout::Typed { dimension, samples, return_types } = layout {
        if samples != 0 || matches!(dimension, Dimension::Texture2dMs | Dimension::Texture2dMsArray)
        {
            write!(f, "({samples})")?;
        }
        write!(f, " ({})", joined(return_types, ","))?;
    }
    match layout {
        Layout::Structured { stride } => {
            write_binding(f, prefix, slots, model, format_args!(", {stride}"))
        }
        _ => write_binding(f, prefix, slots, model, format_args!("")),
    }
}

fn write_binding(
    f: &mut Formatter,
    prefix: &str,
    Slots { id, first, last, space }: Slots,
    model: Model,
    detail: fmt::Arguments,
) -> fmt::Result {
    if !model.has_ranges() {
        return write!(f, " {prefix}{id}{detail}");
    }
    let last = if last == u32::MAX { "*".to_owned() } else { last.to_string() };
    write!(f, " {}{id}[{first}:{last}]{detail}, space={space}", prefix.to_ascii_uppercase())
}
