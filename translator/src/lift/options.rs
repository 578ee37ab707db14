//! What the lifted code must know about the draw, since Vulkan fixes it in the shader.

use crate::{Declaration, Dxbc, Mask, Opcode, OperandKind, SamplerMode, SignatureValue};
use d3d11::{
    Binding, BlendFactor, Bound, Comparison, Contents, Draw, Encoding, Format, Pass, Register,
    RegisterClass, Scalar, Scene, Stage,
};
use std::collections::{BTreeMap, BTreeSet};

/// How much of Direct3D's flushing of 32-bit denormals is spelled out in integer code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Flush {
    /// Operands and results: exact on every driver, and the slowest to compile.
    #[default]
    Everything,
    /// Only operands that no float instruction produced. Exact where the driver flushes its own
    /// results; elsewhere, exact unless arithmetic underflows.
    Operands,
    /// Nothing: denormals are left to the driver, as a port's are.
    Nothing,
}

/// An output variable of the stage before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// Its `Location`.
    pub location: u32,
    /// Its components, which lie next to each other.
    pub mask: Mask,
    /// Their type.
    pub scalar: Scalar,
}

/// Choices that the bytecode leaves to the pipeline. The default gives a module that stands alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LiftOptions {
    /// How denormals are flushed.
    pub flush: Flush,
    /// Spells out each flush where it stands, instead of calling one function. The module is then
    /// over twice as large, but a driver has nothing to inline.
    pub inline_flushes: bool,
    /// Precedes each instruction's code with an `OpLine` whose line is its number.
    pub lines: bool,
    /// What the stage before writes for each vertex. Inputs are then declared to match it, and read
    /// zero where it writes nothing. Otherwise they follow the input signature.
    pub upstream: Option<Vec<Link>>,
    /// Sends `o0` and `o1` to the two indices of target 0.
    pub dual_source: bool,
    /// Makes a domain shader write the point size, as it must if the tessellator makes points.
    pub point_size: bool,
    /// The samples of each pixel, which queries of `rasterizer` give; 1 if `None`.
    pub samples: Option<u32>,
    /// Rasterisation is not conservative, so `vInnerCoverage` reads 0 and needs no capability.
    pub no_inner_coverage: bool,
    /// The layers of the targets. An index past them selects the first.
    pub layers: Option<u32>,
    /// The number of viewports. An index past them selects the first.
    pub viewports: Option<u32>,
    /// The format of the view in a `u#` that is read, or in a `t#` that is compared with.
    pub formats: BTreeMap<Register, Format>,
    /// The test of each comparison sampler.
    pub comparisons: BTreeMap<Register, Comparison>,
    /// The slots that hold something. A slot chosen at run time is picked among these by a branch,
    /// which needs no descriptor indexing.
    pub bound: Option<BTreeSet<Register>>,
}

impl LiftOptions {
    /// The options for `dxbc` as the stage `bound` of a pass. Only what this shader depends on is
    /// set, so that passes which it cannot tell apart give equal options.
    pub fn for_stage<S>(dxbc: &Dxbc, scene: &Scene<S>, pass: &Pass<S>, bound: &Bound<S>) -> Self {
        let mut options = Self::default();
        options.take_bindings(dxbc, &bound.bindings);
        if let Pass::Draw { draw, .. } = pass {
            options.take_draw(dxbc, scene, draw);
        }
        options
    }

    fn take_bindings(&mut self, dxbc: &Dxbc, bindings: &BTreeMap<Register, Binding>) {
        let (mut compares, mut picks) = (false, false);
        for declaration in dxbc.program.declarations() {
            picks |= match declaration {
                Declaration::ConstantBuffer { slots, .. }
                | Declaration::Sampler { slots, .. }
                | Declaration::Resource { slots, .. }
                | Declaration::Uav { slots, .. } => slots.first != slots.last,
                other => matches!(other, Declaration::Interface { .. }),
            };
            compares |=
                matches!(declaration, Declaration::Sampler { mode: SamplerMode::Comparison, .. });
        }
        self.bound = picks.then(|| bindings.keys().copied().collect());
        for (&register, binding) in bindings {
            let writable = register.class == RegisterClass::Unordered;
            match binding {
                Binding::Sampler(sampler) if compares => {
                    self.comparisons.extend(sampler.comparison.map(|test| (register, test)));
                }
                Binding::Texture(view) if writable || compares && is_fixed_point(view.format) => {
                    self.formats.insert(register, view.format);
                }
                Binding::Buffer(view) if writable => {
                    self.formats.extend(view.format.map(|format| (register, format)));
                }
                _ => {}
            }
        }
    }

    fn take_draw<S>(&mut self, dxbc: &Dxbc, scene: &Scene<S>, draw: &Draw) {
        let views = draw.targets.values().map(|target| &target.view);
        let mut views = views.chain(draw.depth.as_ref().map(|(view, _)| view));
        if dxbc.program.stage == Stage::Pixel {
            self.dual_source = blends_two_sources(draw);
            let texture = views.next().and_then(|view| scene.resources.get(view.resource.0));
            let samples = texture.and_then(|texture| match &texture.contents {
                Contents::Texture(texture) => Some(texture.desc.samples),
                Contents::Cleared(desc, _) => Some(desc.samples),
                Contents::Buffer(_) => None,
            });
            let mut opcodes = dxbc.program.instructions.iter().map(|ins| ins.opcode);
            let picks_samples = opcodes.any(|opcode| opcode == Opcode::EvalSampleIndex);
            self.samples = Some(samples.unwrap_or(1)).filter(|&count| count > 1 || picks_samples);
            self.no_inner_coverage = dxbc.program.declarations().any(|declaration| {
                matches!(declaration, Declaration::Input(it) if it.operand.kind == OperandKind::InnerCoverage)
            });
            return;
        }
        self.point_size = dxbc.program.stage == Stage::Domain;
        let writes = |value| dxbc.signatures.outputs.iter().any(|out| out.system_value == value);
        if writes(SignatureValue::RenderTargetArrayIndex) {
            self.layers = Some(views.map(|view| view.layers.len() as u32).min().unwrap_or(1));
        }
        if writes(SignatureValue::ViewportArrayIndex) {
            self.viewports = Some(1);
        }
    }
}

pub(super) fn is_fixed_point(format: Format) -> bool {
    format.encoding() == Encoding::Unorm
}

fn blends_two_sources(draw: &Draw) -> bool {
    use BlendFactor::{InvSrc1Alpha, InvSrc1Color, Src1Alpha, Src1Color};
    let blends = draw.targets.values().filter_map(|target| target.blend);
    blends
        .flat_map(|blend| [blend.color.src, blend.color.dest, blend.alpha.src, blend.alpha.dest])
        .any(|factor| matches!(factor, Src1Color | InvSrc1Color | Src1Alpha | InvSrc1Alpha))
}
