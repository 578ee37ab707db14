//! The vertices, the feeder and the targets of a draw.

use casefile::{Component, Field, Layout, Records, Setup};
use d3d11::{
    Bound, Bytes, Call, Clear, Comparison, Contents, Cull, DepthStencil, Draw, Format, Indices,
    InputElement, Rasterizer, Scalar, Scene, Semantic, Stage, Stencil, StencilFace, StencilOp,
    Stream, TextureDesc, TextureView, Viewport,
};
use shaders::{Shader, Varying, feeder};
use std::{collections::BTreeMap, sync::Arc};

/// An attribute's name, its type and its number of lanes.
pub type Attribute = (Semantic, Scalar, u32);

/// A draw whose one stream holds `words`, as attributes side by side.
pub fn stream(
    scene: &mut Scene<Arc<Shader>>,
    name: &str,
    attributes: impl Iterator<Item = Attribute>,
    words: Bytes,
) -> Draw {
    let (mut layout, mut stride) = (Vec::new(), 0);
    for (semantic, scalar, lanes) in attributes {
        let format = Format::of_words(scalar, lanes as usize);
        layout.push(InputElement { semantic, format, slot: 0, offset: stride });
        stride += 4 * lanes;
    }
    if layout.is_empty() {
        return Draw::default();
    }
    let resource = scene.add(name, Contents::Buffer(words));
    let stream = Stream { resource, offset: 0, stride, step_rate: None };
    Draw { layout, streams: BTreeMap::from([(0, stream)]), ..Draw::default() }
}

/// A [`stream`] whose records keep their names, so that a replay can show them.
pub fn fed(
    setup: &mut Setup,
    name: &str,
    attributes: impl Iterator<Item = Attribute>,
    words: Bytes,
) -> Draw {
    let draw = stream(&mut setup.scene, name, attributes, words.clone());
    if let Some(stream) = draw.streams.get(&0) {
        let field = |InputElement { semantic, format, offset, .. }: &InputElement| {
            field(semantic.to_string(), *offset as usize, format.scalar(), format.channel_count())
        };
        let fields = draw.layout.iter().map(field).collect();
        let layout = Arc::new(Layout { stride: stream.stride as usize, fields });
        setup.records.insert(stream.resource, Records { layout, bytes: words });
    }
    draw
}

/// So many words of a record.
pub fn field(name: String, offset: usize, scalar: Scalar, lanes: usize) -> Field {
    let encoding = scalar.into();
    let component = |lane| Component { first_bit: offset * 8 + lane * 32, bits: 32, encoding };
    Field {
        name,
        offset,
        format: Some(Format::of_words(scalar, lanes)),
        components: (0..lanes).map(component).collect(),
    }
}

/// The vertex shader that hands a pixel shader those of `all` its inputs that are `fed`.
pub fn feeder<'a>(
    all: &[Varying],
    fed: impl Iterator<Item = &'a Varying> + Clone,
) -> Result<Bound<Arc<Shader>>, shaders::Error> {
    let shader = Arc::new(Shader::from_dxbc("feeder", feeder::feeder(all, fed))?);
    Ok(Bound { stage: Stage::Vertex, shader, bindings: BTreeMap::new() })
}

/// What a [`feeder`] fetches: a clip position, and then so many `lanes` for each input.
pub fn feeder_attributes<'a>(
    fed: impl Iterator<Item = &'a Varying>,
    lanes: fn(&Varying) -> u32,
) -> impl Iterator<Item = Attribute> {
    let inputs = fed.map(move |it| (feeder::input_for(it), it.scalar, lanes(it)));
    [(feeder::position(), Scalar::Float, 4)].into_iter().chain(inputs)
}

/// The draw of a [`stream`] as a list of triangles, which may face either way.
pub fn triangles(stream: Draw, vertices: u32, viewport: Viewport) -> Draw {
    let call = Call { count: vertices, instances: 1, ..Call::default() };
    let rasterizer = Rasterizer { cull: Cull::None, ..Rasterizer::default() };
    Draw { call, rasterizer, viewport, ..stream }
}

/// The draw of a [`stream`] whose vertices have these IDs, and are shaded but not rasterised.
pub fn shaded_only(
    scene: &mut Scene<Arc<Shader>>,
    stream: Draw,
    ids: Vec<u32>,
    call: Call,
) -> Draw {
    Draw {
        call: Call { count: ids.len() as u32, ..call },
        indices: Some(indices(scene, ids)),
        viewport: Viewport::covering(1, 1),
        rasterizer: Rasterizer { discard: true, ..Rasterizer::default() },
        ..stream
    }
}

pub fn indices(scene: &mut Scene<Arc<Shader>>, ids: Vec<u32>) -> Indices {
    let resource = scene.add("indices", Contents::Buffer(ids.into()));
    Indices { resource, offset: 0, format: Format::R32Uint }
}

pub fn target(
    scene: &mut Scene<Arc<Shader>>,
    name: &str,
    desc: TextureDesc,
    clear: Clear,
) -> TextureView {
    TextureView::whole(scene.add(name, Contents::Cleared(desc, clear)), &desc)
}

/// Tests that each pixel passes. `stencil` is what a pixel then does there, and the reference.
pub fn passing_tests(depth_write: bool, stencil: Option<(StencilOp, u8)>) -> DepthStencil {
    let stencil = stencil.map(|(pass, reference)| {
        let (test, keep) = (Comparison::Always, StencilOp::Keep);
        let face = StencilFace { test, fail: keep, depth_fail: keep, pass };
        Stencil { reference, read_mask: !0, write_mask: !0, front: face, back: face }
    });
    DepthStencil { depth_test: Some(Comparison::Always), depth_write, stencil }
}
