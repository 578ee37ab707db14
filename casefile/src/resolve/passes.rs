//! Draws, dispatches and copies.

use super::{Builder, stages::Staged, state::blend};
use crate::{Channels, Result, limits, syntax};
use d3d11::{Draw, Pass, ResourceId, Stage, Target, TextureDesc, Topology};
use shaders::Shader;
use std::sync::Arc;

/// `D3D11_SIMULTANEOUS_RENDER_TARGET_COUNT`.
const TARGETS: u32 = 8;
/// `D3D11_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION`.
const GROUPS_PER_AXIS: u32 = 65535;

impl Builder<'_> {
    pub(super) fn pass(
        &mut self,
        pass: &syntax::Pass,
        stages: &[Staged],
    ) -> Result<Pass<Arc<Shader>>> {
        if let Some(copy) = &pass.copy {
            let mut find = |name| -> Result<_> {
                self.named_counter(name)?.map_or_else(|| Ok(self.resource(name)?.0), Ok)
            };
            let (from, to) = (find(&copy.from)?, find(&copy.to)?);
            return match from != to && self.extent(from) == self.extent(to) {
                true => Ok(Pass::Copy { from, to }),
                false => {
                    Err(copy.node.error("a copy needs two resources of the same size and format"))
                }
            };
        }
        let has = |stage| stages.iter().any(|staged| staged.stage == stage);
        let mut bound =
            stages.iter().map(|staged| self.bound(staged)).collect::<Result<Vec<_>>>()?;
        if has(Stage::Compute) {
            return Ok(Pass::Dispatch { compute: bound.remove(0), groups: self.groups(pass)? });
        }
        if !has(Stage::Vertex) {
            return Err(pass.node.error("a pass needs `vs`, `cs` or `copy`"));
        }
        let mut draw = Draw::default();
        self.assemble(pass, &stages[0].shader, &mut draw)?;
        let has_patches = matches!(draw.topology, Topology::PatchList(_));
        if has(Stage::Hull) != has_patches || has(Stage::Domain) != has_patches {
            return Err(pass.node.error(
                "tessellation needs `hs`, `ds` and a `topology` such as 3_control_point_patch_list",
            ));
        }
        self.output_merger(pass, &mut draw)?;
        draw.rasterizer = self.scope.rasterizer(&pass.rasterizer)?;
        Ok(Pass::Draw { stages: bound, draw: Box::new(draw) })
    }

    /// What two resources must share for one to be copied over the other.
    fn extent(&self, resource: ResourceId) -> (Option<TextureDesc>, usize) {
        let contents = &self.setup.scene.resources[resource.0].contents;
        let family = |desc: TextureDesc| TextureDesc { format: desc.format.family(), ..desc };
        (contents.desc().map(family), contents.byte_len())
    }

    fn groups(&self, pass: &syntax::Pass) -> Result<[u32; 3]> {
        let formula = pass
            .dispatch
            .as_ref()
            .ok_or_else(|| pass.node.error("`cs` needs `dispatch`, its number of thread groups"))?;
        let stated: Vec<u32> = self.scope.whole_list(formula)?;
        let groups = std::array::from_fn(|axis| stated.get(axis).copied().unwrap_or(1));
        let fits = groups.iter().all(|&count| count <= GROUPS_PER_AXIS)
            && groups.iter().map(|&count| u64::from(count)).product::<u64>() <= limits::GROUPS;
        match fits && (1..=3).contains(&stated.len()) {
            true => Ok(groups),
            false => Err(formula.error(format!(
                "`dispatch` is up to three numbers, each at most {GROUPS_PER_AXIS} and {} in all",
                limits::GROUPS
            ))),
        }
    }

    fn output_merger(&mut self, pass: &syntax::Pass, draw: &mut Draw) -> Result<()> {
        let mut extents = Vec::new();
        let mut next = 0;
        for table in &pass.targets {
            let (view, desc) = self.texture_view(&table.view, true)?;
            if view.format.is_compressed() || view.format.is_depth() {
                return Err(table.node.error(format!("{} cannot be a render target", view.format)));
            }
            extents.push((desc.mip_size(view.mips.start), desc.samples, &table.node));
            let slot = self.scope.whole_or(&table.slot, next)?;
            let target = Target {
                view,
                blend: table.blend.as_ref().or(pass.blend.as_ref()).map(blend),
                write_mask: table.write_mask.or(pass.write_mask).unwrap_or(Channels::ALL).0,
            };
            if slot >= TARGETS || draw.targets.insert(slot, target).is_some() {
                return Err(table
                    .node
                    .error(format!("each target needs a slot of its own, below {TARGETS}")));
            }
            next = slot + 1;
        }
        if let Some(table) = &pass.depth {
            let (view, desc) = self.texture_view(&table.view, true)?;
            if !view.format.is_depth() {
                return Err(table.node.error(format!(
                    "a depth buffer needs a format such as D32_FLOAT, not {}",
                    view.format
                )));
            }
            if let Some(stencil) = table.stencil.as_ref().filter(|_| !view.format.has_stencil()) {
                return Err(stencil.node.error(format!(
                    "a stencil test needs a format such as D24_UNORM_S8_UINT, not {}",
                    view.format
                )));
            }
            extents.push((desc.mip_size(view.mips.start), desc.samples, &table.node));
            draw.depth = Some((view, self.scope.depth_stencil(table)?));
        }
        let shape = |&(size, samples, _): &([u32; 3], u32, _)| (size[0], size[1], samples);
        if let Some((.., at)) = extents.iter().find(|extent| shape(extent) != shape(&extents[0])) {
            return Err(at.error(
                "the targets and the depth buffer of a pass need the same size and samples",
            ));
        }
        draw.viewport = self.scope.viewport(pass, extents.first().map(|extent| extent.0))?;
        draw.blend_factor = self.scope.floats_or(&pass.blend_factor, [1.0; 4])?;
        draw.alpha_to_coverage = pass.alpha_to_coverage.unwrap_or(false);
        draw.sample_mask = self.scope.whole(&pass.sample_mask)?;
        Ok(())
    }
}
