//! Makes a side cheaper to run: smaller targets, or none.

use casefile::Setup;
use d3d11::{
    Binding, Bytes, Contents, Pass, RegisterClass, ResourceId, Stage, Texture, TextureDesc,
};
use shaders::SystemValue;
use std::collections::BTreeSet;

/// How much of each trial a sweep draws. A failure is always confirmed in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The case as it stands.
    Full,
    /// Targets of at most this width and height, where that cannot change what a shader reads.
    Reduced(u32),
    /// No pixels: only vertex outputs are compared.
    Vertices,
}

/// Scales the targets of setups that are like the ones it was made from.
pub struct Scaler {
    from: [u32; 2],
    pub to: [u32; 2],
    /// What targets start with, and the same scaled.
    backgrounds: Vec<(Bytes, Texture)>,
}

impl Scaler {
    /// `None` if the sides are small enough already, or cannot be scaled. The original comes first.
    pub fn new(sides: &[Setup], limit: u32) -> Option<Self> {
        let from = target_size(sides.first()?)?;
        let longest = from[0].max(from[1]);
        let is_alike = sides.iter().all(|side| target_size(side) == Some(from));
        if longest <= limit || !is_alike || reads_position(&sides[0]) {
            return None;
        }
        let to = from.map(|size| (size * limit).div_ceil(longest));
        let mut scaler = Self { from, to, backgrounds: Vec::new() };
        for side in sides {
            for id in targets(side) {
                if let Contents::Texture(texture) = &side.scene.resources[id.0].contents {
                    scaler.backgrounds.push((texture.bytes.clone(), scaler.texture(texture)));
                }
            }
        }
        Some(scaler)
    }

    /// A trial that changes the size of its targets keeps that size.
    pub fn scale(&self, setup: &mut Setup) {
        if target_size(setup) != Some(self.from) {
            return;
        }
        for id in targets(setup) {
            match &mut setup.scene.resources[id.0].contents {
                Contents::Cleared(desc, _) => desc.size[..2].copy_from_slice(&self.to),
                Contents::Texture(texture) => *texture = self.texture(texture),
                Contents::Buffer(_) => {}
            }
        }
        let factor = [0, 1].map(|axis| self.to[axis] as f32 / self.from[axis] as f32);
        for pass in &mut setup.scene.passes {
            let Pass::Draw { draw, .. } = pass else { continue };
            for (axis, factor) in factor.into_iter().enumerate() {
                draw.viewport.origin[axis] *= factor;
                draw.viewport.size[axis] *= factor;
            }
            for (index, edge) in draw.rasterizer.scissor.iter_mut().flatten().enumerate() {
                *edge = (*edge as f32 * factor[index % 2]).round() as u32;
            }
        }
    }

    /// Keeps the nearest texels.
    fn texture(&self, texture: &Texture) -> Texture {
        let mut known = self.backgrounds.iter();
        if let Some((_, scaled)) = known.find(|(it, _)| it.identity() == texture.bytes.identity()) {
            return scaled.clone();
        }
        let ([width, height], [from_width, from_height]) = (self.to, self.from);
        let desc = TextureDesc { size: [width, height, 1], ..texture.desc };
        let size = desc.format.block_bytes() * desc.samples as usize;
        let bytes = Bytes::build(desc.byte_len(), |bytes| {
            for (index, texel) in (0..).zip(bytes.chunks_mut(size)) {
                let (x, y) =
                    (index % width * from_width / width, index / width * from_height / height);
                texel.copy_from_slice(
                    &texture.bytes[(y * from_width + x) as usize * size..][..size],
                );
            }
        });
        Texture { desc, bytes }
    }
}

/// Stops the last draw after its vertex stage, and leaves only vertex outputs to compare.
pub fn drop_pixels(setup: &mut Setup) {
    setup.outputs.clear();
    if let Some(Pass::Draw { draw, .. }) = setup.scene.passes.last_mut() {
        draw.rasterizer.discard = true;
    }
}

fn targets(setup: &Setup) -> BTreeSet<ResourceId> {
    let mut targets = BTreeSet::new();
    for pass in &setup.scene.passes {
        if let Pass::Draw { draw, .. } = pass {
            targets.extend(draw.targets.values().map(|target| target.view.resource));
            targets.extend(draw.depth.iter().map(|(view, _)| view.resource));
        }
    }
    targets
}

/// The size that all targets have, if they are plain pictures that nothing but draws touches.
fn target_size(setup: &Setup) -> Option<[u32; 2]> {
    let targets = targets(setup);
    let is_plain = |pass: &Pass<_>| {
        let mut bindings = pass.stages().iter().flat_map(|bound| &bound.bindings);
        matches!(pass, Pass::Draw { .. }) && bindings.all(|(register, binding)| {
            register.class != RegisterClass::Unordered
                && !matches!(binding, Binding::Texture(view) if targets.contains(&view.resource))
        })
    };
    let mut sizes = targets.iter().map(|id| match setup.scene.resources[id.0].contents.desc()? {
        TextureDesc { size: [width, height, 1], layers: 1, mips: 1, .. } => Some([width, height]),
        _ => None,
    });
    let size = sizes.next()??;
    (setup.scene.passes.iter().all(is_plain) && sizes.all(|it| it == Some(size))).then_some(size)
}

fn reads_position(setup: &Setup) -> bool {
    let stages = setup.scene.stages();
    let mut inputs =
        stages.filter(|it| it.stage == Stage::Pixel).flat_map(|it| &it.shader.interface().inputs);
    inputs.any(|input| input.system == Some(SystemValue::Position) && input.used != 0)
}
