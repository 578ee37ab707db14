//! Shaders as programs of the IR, and a pair of them in the same terms.

mod fit;
mod lanes;
mod names;
mod pins;
mod views;

pub use fit::check_effects;
pub use lanes::{absent_channel, input_lanes, links, output_places};
pub use names::Names;
pub use pins::{Pin, pinned};
pub use views::{Arrays, within_format};

use crate::{Clip, Language, Shader, compile::Code};
use d3d11::Module;
use ir::{Builder, Error, Input, Op, Output, Program, Span, SpirvOptions, Value};
use lanes::Feed;
use std::collections::BTreeMap;

/// The outputs of a program that is being rewritten.
pub type Outputs = BTreeMap<Output, (Value, Span)>;

/// A shader's [verbatim](ir::Header::is_verbatim) program.
pub fn verbatim(shader: &Shader) -> Result<Program, Error> {
    read(shader, true)
}

pub(crate) fn read(shader: &Shader, is_verbatim: bool) -> Result<Program, Error> {
    let program = match &shader.compiled.code {
        Code::Dxbc(dxbc) if is_verbatim => ir::from_dxbc_verbatim(dxbc)?,
        Code::Dxbc(dxbc) => ir::from_dxbc(dxbc)?,
        Code::Spirv(unbound) => {
            let module = Module {
                stage: unbound.stage,
                words: unbound.words.clone(),
                entry: unbound.entry.clone(),
                descriptors: shader.binding.descriptors.clone(),
                attributes: Vec::new(),
            };
            let read = if is_verbatim { ir::from_spirv_verbatim } else { ir::from_spirv };
            read(&module, SpirvOptions { is_wgsl: shader.language() == Language::Wgsl })?
        }
    };
    Ok(match shader.source().map(|it| it.clip).filter(|&clip| clip != Clip::default()) {
        Some(clip) => program
            .rewrite_with_outputs(|_, _, _| None, |builder, all| convert_clip(builder, all, clip)),
        None => program,
    })
}

fn convert_clip(builder: &mut Builder, outputs: &mut Outputs, clip: Clip) {
    if let Some((y, span)) = outputs.get_mut(&Output::Position(1)).filter(|_| clip.y_down) {
        builder.span = *span;
        *y = builder.op(Op::Neg, &[*y]);
    }
    let w = outputs.get(&Output::Position(3)).map_or(builder.op(Op::Undefined, &[]), |it| it.0);
    if let Some((z, span)) = outputs.get_mut(&Output::Position(2)).filter(|_| clip.z_signed) {
        builder.span = *span;
        let sum = builder.op(Op::Add, &[*z, w]);
        *z = builder.with(Op::Mul, sum, 0.5f32.to_bits());
    }
}

/// The programs of an original and its port, fed and compared as those of a bare pair are.
///
/// Both number their inputs and outputs as the original does. A port's output is left out if the
/// original leaves it undefined. It is an error if the shaders differ in a way that programs do not
/// show, such as when depth is tested.
pub fn programs(sides: [&Shader; 2]) -> Result<[Program; 2], Error> {
    programs_with_arrays(sides, &Arrays::new())
}

/// As [`programs`], where some typed buffers are known to hold plain words.
pub fn programs_with_arrays(sides: [&Shader; 2], arrays: &Arrays) -> Result<[Program; 2], Error> {
    let programs = programs_to_test(sides)?;
    check_effects(sides)?;
    fit::check_interfaces(sides, arrays)?;
    let by_words = |program: Program| match arrays.is_empty() {
        true => program,
        false => {
            program.rewrite(|builder, op, operands| views::by_words(builder, arrays, op, operands))
        }
    };
    Ok(programs.map(by_words))
}

/// As [`programs`], even if the shaders differ in a way that those do not show. They can then guide a
/// search for inputs, but prove nothing.
pub fn programs_to_test(sides: [&Shader; 2]) -> Result<[Program; 2], Error> {
    paired(sides, sides[1].program()?)
}

/// As [`programs_to_test`], with another program of the port.
pub fn paired(sides: [&Shader; 2], port: &Program) -> Result<[Program; 2], Error> {
    let original = sides[0].program()?;
    let (formats, inputs) = (views::formats(sides)?, lanes::inputs(sides));

    let replace = |builder: &mut Builder, op, operands: &[Value]| match op {
        Op::Input(Input::Varying(lane, mode)) => Some(match *inputs.get(&lane)? {
            Feed::Lane(lane) => builder.op(Op::Input(Input::Varying(lane, mode)), operands),
            Feed::Literal(bits) => builder.word(bits),
        }),
        _ => within_format(builder, &formats, op, operands),
    };
    let port = port.rewrite_with_outputs(replace, |builder, outputs| {
        place_outputs(sides, original, outputs);
        clamp_depth(builder, outputs);
    });
    let replace = |builder: &mut Builder, op, operands: &[Value]| {
        within_format(builder, &formats, op, operands)
    };
    Ok([original.rewrite_with_outputs(replace, clamp_depth), port])
}

/// Numbers a port's outputs as the `original` program does, and drops those that it leaves undefined.
pub fn place_outputs(sides: [&Shader; 2], original: &Program, outputs: &mut Outputs) {
    let places = output_places(sides);
    let is_written = |output: &Output| original.outputs.contains_key(output);
    let place = |output| match output {
        Output::Varying(lane) => Some(Output::Varying(*places.get(&lane)?)).filter(is_written),
        // A target that the original does not have keeps its contents, and so has to be compared.
        Output::Target(lane) if lanes::has_target(sides[0], lane.location) => {
            Some(output).filter(is_written)
        }
        _ => Some(output),
    };
    *outputs = outputs.iter().filter_map(|(&own, &it)| Some((place(own)?, it))).collect();
}

/// Clamps any depth as a target does.
pub fn clamp_depth(builder: &mut Builder, outputs: &mut Outputs) {
    if let Some((depth, span)) = outputs.get_mut(&Output::Depth) {
        builder.span = *span;
        *depth = builder.op(Op::Saturate, &[*depth]);
    }
}
