//! Works out how two stages meet when either is GLSL, WGSL or SPIR-V.
//!
//! The earlier stage keeps every output where it is. Each input of the later stage moves to the
//! output that feeds it; if none has just its type, the earlier stage writes a copy that has. A copy
//! converts nothing: lanes keep their bits, and lanes that nothing feeds are zero.

use crate::{BindingReason, Cause, Clip, Shader, Varying, compile::Code};
use d3d11::{Scalar, Stage};

/// The locations that Vulkan devices have between stages.
const LOCATIONS: u32 = 32;

/// A location and a component.
pub(super) type Place = (u32, u32);

/// The changes that a module needs.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Edits {
    /// Inputs that move from one place to another.
    pub moves: Vec<(Place, Place)>,
    pub copies: Vec<OutputCopy>,
    /// The clip space to bring the position from.
    pub clip: Clip,
    /// Whether points are drawn, which Vulkan needs a size for.
    pub point_size: bool,
}

/// A further output.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct OutputCopy {
    pub location: u32,
    pub scalar: Scalar,
    /// For each of its lanes, an output and a lane of that.
    pub lanes: Vec<Option<(Place, u32)>>,
}

/// The moves of `after` and the copies of `before`.
pub(super) fn link(before: &Shader, after: &Shader) -> Result<Edits, Cause> {
    let refuse = |reason: String| Cause::Link { before: before.name().into(), reason };
    let (outputs, inputs) = (users(&before.interface().outputs), users(&after.interface().inputs));
    let port = match (&before.compiled.code, &after.compiled.code) {
        (Code::Spirv(_), Code::Spirv(_)) => None,
        (Code::Spirv(port), _) => Some((port, &outputs)),
        (_, Code::Spirv(port)) => Some((port, &inputs)),
        _ => None,
    };
    if before.stage() == Stage::Hull && port.is_some_and(|(port, _)| port.has_patch_data) {
        return Err(refuse("patch constants link only if both stages are DXBC, or neither".into()));
    }
    let is_unbound = port.is_some_and(|(_, own)| own.iter().all(|own| own.has_own_semantic()));

    let taken = &before.interface().outputs;
    let mut spare = (0..LOCATIONS).filter(|&at| taken.iter().all(|own| own.location != Some(at)));
    let (mut edits, mut fed) = (Edits::default(), Vec::new());
    for (rank, input) in inputs.iter().enumerate() {
        // A port's module has lost the inputs that it does not read.
        if input.used == 0 && after.dxbc().is_none() && !input.interpolation.sample {
            continue;
        }
        let by_semantic = outputs.iter().find(|output| output.semantic == input.semantic);
        let by_order = || match after.dxbc() {
            Some(_) => outputs.iter().find(|output| output.order() == (rank as u32, 0)),
            None => outputs.get(input.order().0 as usize),
        };
        let whole = by_semantic.or_else(|| by_order().filter(|_| is_unbound));
        let source = |lane: u32| match port {
            Some(_) => whole.filter(|output| lane < output.width()).map(|output| (*output, lane)),
            None => at_lane(&outputs, input.order().0, input.component() + lane),
        };
        let lanes: Vec<_> = (0..input.width()).map(source).collect();

        if lanes.iter().all(Option::is_none) && needs_feeding(after, input) {
            let name = input.name.clone().unwrap_or_else(|| input.semantic.to_string());
            return Err(refuse(format!(
                "nothing feeds its input `{name}` at location {}; say what that stands for, or `none` to let it \
                 read as zero",
                input.order().0
            )));
        }
        // Lanes of one location are interpolated alike, so an input that is to choose for itself
        // cannot share one.
        let is_alone = |output: &Varying| {
            outputs.iter().filter(|own| own.location == output.location).count() == 1
        };
        let place = match lanes[0] {
            Some((output, 0))
                if (output.width(), output.scalar) == (input.width(), input.scalar)
                    && (after.stage() != Stage::Pixel || port.is_none() || is_alone(output))
                    && !fed.contains(&output.order()) =>
            {
                output.order()
            }
            _ if before.stage() == Stage::Hull => {
                return Err(refuse(format!(
                    "no output has the type of the input {}",
                    input.semantic
                )));
            }
            _ => {
                let location = spare
                    .next()
                    .ok_or_else(|| refuse(format!("they need over {LOCATIONS} locations")))?;
                let lanes =
                    lanes.iter().map(|lane| lane.map(|(output, lane)| (output.order(), lane)));
                edits.copies.push(OutputCopy {
                    location,
                    scalar: input.scalar,
                    lanes: lanes.collect(),
                });
                (location, 0)
            }
        };
        fed.push(place);
        if place != input.order() {
            edits.moves.push((input.order(), place));
        }
    }
    Ok(edits)
}

/// Zeros could make a port's stray input look harmless, so only the user may ask for them.
fn needs_feeding(shader: &Shader, input: &Varying) -> bool {
    let mut rows = shader.binding_table().rows.iter().filter(|row| row.kind == "input");
    let target = input.semantic.to_string();
    let is_stated = rows.any(|row| row.target == target && row.reason == BindingReason::Explicit);
    shader.dxbc().is_none() && input.used != 0 && !(is_stated && input.has_own_semantic())
}

fn users(varyings: &[Varying]) -> Vec<&Varying> {
    varyings.iter().filter(|varying| varying.is_user()).collect()
}

/// The output that holds a component of a location, and which of its lanes that is.
fn at_lane<'a>(
    outputs: &[&'a Varying],
    location: u32,
    component: u32,
) -> Option<(&'a Varying, u32)> {
    let holds =
        |output: &&&Varying| output.location == Some(location) && output.mask >> component & 1 != 0;
    outputs.iter().find(holds).map(|output| (*output, component - output.component()))
}
