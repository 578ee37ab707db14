//! Where a trial is drawn or dispatched.

use super::{Kind, Plan, Role, Source, resources::WRITTEN_LAYERS};
use d3d11::{RegisterClass, Shape, Stage};
use shaders::{ResourceKind, SystemValue, Varying};
use std::collections::BTreeSet;
use strum::VariantArray;
use translator::{Declaration, Family, Operand, OperandKind};

/// The length of a stretch, unless a threshold asks for more.
const USUAL_LENGTH: u32 = 301;
/// The largest threshold that a stretch reaches past: the width of a 4K screen.
const LONGEST: u32 = 4096;
/// The threads of a stretched dispatch, at most.
const MAX_THREADS: u32 = 24_000;
/// The IDs of a stretched draw cross from 16 bits to more.
const STRETCHED_VERTEX_ID: u32 = 65_530;

/// The terms of a draw or dispatch. A stage has only its own; all are simplest at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Place {
    /// The quads to the left of the drawn pixels.
    QuadX,
    QuadY,
    BackFacing,
    PrimitiveId,
    /// The pixels by which the triangle's long edge is drawn in, to cover some only in part.
    EdgeInset,
    FirstVertexId,
    BaseVertex,
    BaseInstance,
    /// The thread groups after the first.
    MoreGroupsX,
    MoreGroupsY,
    MoreGroupsZ,
}

/// A second kind of scene, for the faults that small, even sizes hide. Textures, buffers and the
/// dispatch are long and of odd length, and samplers take single texels and clamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// 0 for wide, 1 for tall.
    pub axis: usize,
    pub length: u32,
}

impl Place {
    pub fn stage(self) -> Stage {
        match self {
            Self::FirstVertexId | Self::BaseVertex | Self::BaseInstance => Stage::Vertex,
            Self::MoreGroupsX | Self::MoreGroupsY | Self::MoreGroupsZ => Stage::Compute,
            _ => Stage::Pixel,
        }
    }
}

impl Plan {
    /// The stretches that either side could notice. They reach past any `thresholds` that may be sizes.
    pub fn stretches(&self, thresholds: &BTreeSet<u32>) -> Vec<Stretch> {
        let kinds =
            || self.sides.iter().flat_map(|side| &side.interface().resources).map(|it| it.kind);
        let has_textures = kinds().any(|it| matches!(it, ResourceKind::Texture { .. }));
        let has_ids = self.stage == Stage::Compute
            || self.has(SystemValue::VertexId)
            || self.has(SystemValue::InstanceId);
        let has_views = kinds().any(|it| !matches!(it, ResourceKind::Constants { .. }));

        let whole = |bits: u32| {
            Some(f32::from_bits(bits)).filter(|it| it.fract() == 0.0).map(|it| it as u32)
        };
        let sizes = thresholds.iter().flat_map(|&bits| [Some(bits), whole(bits)]).flatten();
        let largest = sizes.filter(|&size| has_ids && size <= LONGEST).max().unwrap_or(0);
        let stretch = |axis: usize| {
            let across = self.threads().iter().product::<u32>() / self.threads()[axis];
            Stretch { axis, length: (largest + 4).max(USUAL_LENGTH).min(MAX_THREADS / across) | 1 }
        };
        let axes = [has_ids || has_views, has_textures || self.threads()[1] > 1];
        (0..2).filter(|&axis| axes[axis]).map(stretch).collect()
    }

    /// The size of a thread group.
    pub fn threads(&self) -> [u32; 3] {
        self.sides[0].interface().threads.unwrap_or([1; 3]).map(|size| size.max(1))
    }

    /// Whether the original's groups along an axis all do the same. Atomics may deal out work along x.
    fn is_blind(&self, axis: usize) -> bool {
        let Some(program) = self.sides[0].dxbc().map(|it| &it.program) else { return false };
        let tells = |id: &Operand| {
            matches!(id.kind, OperandKind::ThreadId | OperandKind::ThreadGroupId)
                && id.mask().has(axis)
        };
        let is_told = program
            .declarations()
            .any(|it| matches!(it, Declaration::Input(it) if tells(&it.operand)));
        let deals =
            axis == 0 && program.instructions.iter().any(|it| it.opcode.family() == Family::Atomic);
        !is_told && !deals
    }

    pub(super) fn add_placement(&mut self) {
        let is_small = self.threads().iter().product::<u32>() < 32;
        let writes_layers = self.sides[0].interface().resources.iter().any(|it| {
            it.register.class == RegisterClass::Unordered
                && matches!(it.kind, ResourceKind::Texture { shape: Shape::D2Array, .. })
        });
        let only_if = |is_seen: bool, bound| if is_seen { bound } else { 1 };
        // Each vertex before the first takes room in the buffer, if there is one.
        let has_buffer =
            self.sides.iter().flat_map(|side| &side.interface().inputs).any(Varying::is_user);
        let bound = |&place: &Place| match place {
            _ if place.stage() != self.stage => 1,
            Place::QuadX | Place::QuadY => only_if(self.has(SystemValue::Position), 2048),
            Place::BackFacing => 2,
            Place::PrimitiveId => only_if(self.has(SystemValue::PrimitiveId), 256),
            Place::EdgeInset => only_if(self.samples > 1, 4),
            Place::FirstVertexId => {
                only_if(self.has(SystemValue::VertexId), if has_buffer { 1024 } else { 1 << 23 })
            }
            Place::BaseVertex | Place::BaseInstance => 16,
            // Groups that cannot tell themselves apart would only race.
            Place::MoreGroupsX if self.is_blind(0) => 1,
            Place::MoreGroupsY if self.is_blind(1) => 1,
            Place::MoreGroupsZ if self.is_blind(2) => 1,
            Place::MoreGroupsX if is_small => 8,
            Place::MoreGroupsX => 3,
            Place::MoreGroupsZ if writes_layers => WRITTEN_LAYERS,
            Place::MoreGroupsY | Place::MoreGroupsZ => 2 + u32::from(is_small),
        };
        let kinds = Place::VARIANTS.iter().map(bound).map(Kind::Below);
        let mut source = Source::new("placement", Role::Placement, kinds.collect(), 1);
        if let Some(Stretch { axis, length }) = self.stretch {
            let mut groups = [0; 3];
            groups[axis] = (length - 1) / self.threads()[axis];
            let groups = [Place::MoreGroupsX, Place::MoreGroupsY, Place::MoreGroupsZ]
                .into_iter()
                .zip(groups);
            let id = (has_buffer && self.has(SystemValue::VertexId))
                .then_some((Place::FirstVertexId, STRETCHED_VERTEX_ID));
            let own = groups.chain(id).filter(|(place, _)| place.stage() == self.stage);
            source.pinned.extend(own.map(|(place, value)| (place as usize, value)));
        }
        self.sources.push(source);
        self.named.extend(self.knobs().collect::<Vec<_>>());
    }
}
