//! What two passes must share, since their programs say nothing of it.

use super::{Refusal, Result, Run, Step};
use d3d11::{Draw, Pass, ResourceId, TextureView};

impl Run<'_> {
    pub(super) fn check_state(&self, passes: [&Step; 2]) -> Result<()> {
        let [theirs, ours] =
            passes.map(|pass| Vec::from_iter(pass.stages().iter().map(|it| it.stage)));
        let difference = match passes {
            _ if theirs != ours => Some("their stages"),
            [Pass::Draw { draw: theirs, .. }, Pass::Draw { draw: ours, .. }] => {
                self.difference(theirs, ours)
            }
            [Pass::Dispatch { groups: theirs, .. }, Pass::Dispatch { groups: ours, .. }] => {
                (theirs != ours).then_some("their thread groups")
            }
            [&Pass::Copy { from, to }, &Pass::Copy { from: own_from, to: own_to }] => {
                let is_same =
                    [own_from, own_to].map(|it| self.counterpart(it)) == [from, to].map(Some);
                (!is_same).then_some("what they copy")
            }
            _ => Some("their passes"),
        };
        difference.map_or(Ok(()), |what| Err(Refusal::State(what.into())))
    }

    fn difference(&self, theirs: &Draw, ours: &Draw) -> Option<&'static str> {
        let mut ours = ours.clone();
        let views = ours.targets.values_mut().map(|it| &mut it.view);
        let views = views.chain(ours.depth.as_mut().map(|it| &mut it.0));
        let ids = views.map(|TextureView { resource, .. }| resource);
        for id in ids.chain(ours.indices.as_mut().map(|it| &mut it.resource)) {
            *id = self.counterpart(*id).unwrap_or(ResourceId(usize::MAX));
        }
        // The programs fetch their own vertices.
        (ours.layout, ours.streams) = (theirs.layout.clone(), theirs.streams.clone());
        let blends = |draw: &Draw| Vec::from_iter(draw.targets.values().map(|it| it.blend));
        let differences = [
            (blends(theirs) != blends(&ours), "blending"),
            (theirs.targets != ours.targets, "their targets"),
            (theirs.depth != ours.depth, "depth or stencil"),
            (theirs.indices != ours.indices, "their indices"),
            ((theirs.call, theirs.topology) != (ours.call, ours.topology), "their draw calls"),
            (theirs.rasterizer != ours.rasterizer, "rasteriser state"),
            (theirs.viewport != ours.viewport, "their viewports"),
            (*theirs != ours, "pipeline state"),
        ];
        differences.into_iter().find(|it| it.0).map(|it| it.1)
    }
}
