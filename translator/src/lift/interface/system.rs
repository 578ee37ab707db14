//! Reads of system values.

use super::inputs::Which;
use super::{File, Port};
use crate::lift::Lifter;
use crate::lift::declarations::is_per_sample;
use crate::lift::error::{Fault, Result};
use crate::lift::operands::each_lane;
use crate::lift::values::{Lanes, ZEROS};
use crate::lift::writer::{BOOL, FLOAT, Id, UINT, scalar_type, vector};
use crate::{Mask, OperandKind as Kind, SignatureValue};
use d3d11::{Scalar, Stage};
use spirv::{BuiltIn, GlslStd450Op as Glsl, Op, StorageClass};

impl Lifter<'_> {
    /// A system value that has lanes of a `v#`.
    pub(super) fn load_system_element(
        &mut self,
        which: Which,
        value: SignatureValue,
        port: Port,
        vertex: Option<Id>,
        mask: Mask,
    ) -> Lanes {
        let w = self.w;
        // Direct3D counts from the start of the draw.
        let mut relative = |index, base| {
            w.uint(Op::ISub, self.load_builtin(index, UINT), self.load_builtin(base, UINT))
        };
        let bits = match value {
            SignatureValue::VertexId => relative(BuiltIn::VertexIndex, BuiltIn::BaseVertex),
            SignatureValue::InstanceId => relative(BuiltIn::InstanceIndex, BuiltIn::BaseInstance),
            SignatureValue::PrimitiveId => self.load_builtin(BuiltIn::PrimitiveId, UINT),
            SignatureValue::SampleIndex => self.load_builtin(BuiltIn::SampleId, UINT),
            SignatureValue::IsFrontFace => {
                let is_front = self.load_builtin(BuiltIn::FrontFacing, BOOL);
                return [self.values.mask(is_front); 4];
            }
            _ if self.program.stage == Stage::Pixel => return self.pixel_position(port, mask),
            _ => {
                let &mut File { class, vertices, .. } = which(&mut self.interface);
                let position = w.load(vector(FLOAT, 4), self.position(class, vertices, vertex));
                return self.port_lanes(
                    Port { mask: Mask::ALL, scalar: Scalar::Float, ..port },
                    position,
                    mask,
                );
            }
        };
        [self.values.untyped(bits); 4]
    }

    fn pixel_position(&mut self, port: Port, mask: Mask) -> Lanes {
        let (w, position) = (self.w, self.load_builtin(BuiltIn::FragCoord, vector(FLOAT, 4)));
        // Vulkan moves the position to the sample whenever the shader runs for each.
        let recentres =
            self.globals.per_sample && !is_per_sample(self.locals.interpolation(port.register));
        each_lane(mask, |lane| match (lane, w.extract(FLOAT, position, lane)) {
            (0 | 1, at) if recentres => {
                self.values.normal(w.float(Op::FAdd, w.glsl(Glsl::Floor, FLOAT, at), 0.5f32))
            }
            (0 | 1, at) => self.values.normal(at),
            (2, depth) => self.values.loaded(Scalar::Float, depth),
            (_, reciprocal) => self.values.computed(w.float(Op::FDiv, 1f32, reciprocal)),
        })
    }

    /// A system value that has a register of its own.
    pub(super) fn load_system(&mut self, kind: Kind, mask: Mask) -> Result<Lanes> {
        let (w, stage) = (self.w, self.program.stage);
        let mut triple = |builtin, scalar| {
            let ty = scalar_type(scalar);
            let loaded = self.load_builtin(builtin, vector(ty, 3));
            let lanes = Mask(mask.0 & Mask::first(3).0);
            Ok(each_lane(lanes, |lane| self.values.loaded(scalar, w.extract(ty, loaded, lane))))
        };
        let bits = match (kind, stage) {
            (Kind::ThreadId, Stage::Compute) => {
                return triple(BuiltIn::GlobalInvocationId, Scalar::Uint);
            }
            (Kind::ThreadGroupId, Stage::Compute) => {
                return triple(BuiltIn::WorkgroupId, Scalar::Uint);
            }
            (Kind::ThreadIdInGroup, Stage::Compute) => {
                return triple(BuiltIn::LocalInvocationId, Scalar::Uint);
            }
            (Kind::DomainPoint, Stage::Domain) => return triple(BuiltIn::TessCoord, Scalar::Float),
            (Kind::ThreadIdInGroupFlattened, Stage::Compute) => {
                self.load_builtin(BuiltIn::LocalInvocationIndex, UINT)
            }
            (Kind::PrimitiveId, Stage::Hull | Stage::Domain | Stage::Geometry | Stage::Pixel) => {
                self.load_builtin(BuiltIn::PrimitiveId, UINT)
            }
            (Kind::OutputControlPointId, Stage::Hull) | (Kind::GsInstanceId, Stage::Geometry) => {
                self.load_builtin(BuiltIn::InvocationId, UINT)
            }
            (Kind::InputCoverage, Stage::Pixel) => w.load(
                UINT,
                self.builtin_element((BuiltIn::SampleMask, StorageClass::Input), (UINT, 1), 0),
            ),
            (Kind::InnerCoverage, Stage::Pixel) if self.options.no_inner_coverage => {
                return Ok(ZEROS);
            }
            (Kind::InnerCoverage, Stage::Pixel) => {
                w.select(UINT, self.load_builtin(BuiltIn::FullyCoveredEXT, BOOL), 1, 0)
            }
            // Direct3D promises nothing of its value, and a constant keeps runs repeatable.
            (Kind::CycleCounter, _) => return Ok(ZEROS),
            _ => return Err(Fault::Operand(kind)),
        };
        Ok([self.values.untyped(bits); 4])
    }
}
