//! Where a trial is drawn or dispatched.

use super::{InputBlock, Kind, PLACEMENT, Plan, Role, resources::WRITTEN_LAYERS};
use crate::pair::inputs::Knob;
use d3d11::{RegisterClass, Shape, Stage};
use shaders::{ResourceKind, SystemValue, Varying};
use strum::VariantArray;
use translator::{Declaration, Family, Operand, OperandKind};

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

impl Place {
    pub const QUADS: [Self; 2] = [Self::QuadX, Self::QuadY];
    pub const GROUPS: [Self; 3] = [Self::MoreGroupsX, Self::MoreGroupsY, Self::MoreGroupsZ];

    pub fn knob(self) -> Knob {
        Knob { source: PLACEMENT, column: self as usize }
    }

    pub fn stage(self) -> Stage {
        match self {
            Self::FirstVertexId | Self::BaseVertex | Self::BaseInstance => Stage::Vertex,
            Self::MoreGroupsX | Self::MoreGroupsY | Self::MoreGroupsZ => Stage::Compute,
            _ => Stage::Pixel,
        }
    }
}

impl Plan {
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
        self.sources.push(InputBlock::new("placement", Role::Placement, kinds.collect(), 1));
        self.named.extend(self.knobs().collect::<Vec<_>>());
    }
}
