//! The geometry and the targets of a trial.

use crate::{
    pair::{
        inputs::Inputs,
        plan::{ATTRIBUTES, CLIP_W, DEPTH, Place, Plan},
    },
    scene::{self, fed, output},
};
use casefile::{Channels, Output, Setup};
use d3d11::{Call, Clear, Draw, Format, Shape, StencilOp, Target, TextureDesc, Viewport};
use shaders::Varying;

/// A pixel shader is drawn on a square with this many pixels along each side.
pub const SIDE: u32 = 4;
/// What targets are cleared to: a value that a shader is unlikely to write.
pub const UNTOUCHED: f32 = 0.123_456_79;

/// The top left pixel of the square.
pub fn origin(inputs: &Inputs) -> [u32; 2] {
    Place::QUADS.map(|place| 2 * inputs.place(place))
}

/// A word of the triangle's vertices, interpolated at a point that is given in pixels from the corner of
/// the square. With `CLIP_W` and perspective, it is the clip w there.
pub fn interpolate(
    plan: &Plan,
    inputs: &Inputs,
    column: usize,
    has_perspective: bool,
    point: [f32; 2],
) -> f32 {
    let (words, stride) =
        (inputs.sources[ATTRIBUTES].words(), plan.sources[ATTRIBUTES].kinds.len());
    let corner = |nth: usize, column: usize| f32::from_bits(words[nth * stride + column]);
    let size = (2 * SIDE - inputs.place(Place::EdgeInset)) as f32;
    let on_screen =
        |a: f32, b: f32, c: f32| a + (b - a) * (point[0] / size) + (c - a) * (point[1] / size);
    if !has_perspective {
        return on_screen(corner(0, column), corner(1, column), corner(2, column));
    }
    let inverse = |nth| corner(nth, CLIP_W).recip();
    let divided = |nth| corner(nth, column) * inverse(nth);
    on_screen(divided(0), divided(1), divided(2))
        * on_screen(inverse(0), inverse(1), inverse(2)).recip()
}

/// A triangle that fills the top left half of a viewport twice the square's size. It is never clipped.
pub fn triangle(plan: &Plan, inputs: &Inputs, setup: &mut Setup) -> Draw {
    let corners: Vec<_> =
        inputs.sources[ATTRIBUTES].words().chunks(plan.sources[ATTRIBUTES].kinds.len()).collect();
    let vertex = |corner: usize| {
        let [depth, w] = [DEPTH, CLIP_W].map(|column| f32::from_bits(corners[corner][column]));
        let [x, y] = [[-w, w], [w, w], [-w, -w]][corner];
        [x, y, depth * w, w]
            .map(f32::to_bits)
            .into_iter()
            .chain(corners[corner][CLIP_W + 1..].iter().copied())
    };
    // Triangles with no area count towards the primitive ID.
    let before = std::iter::repeat_n(0, 3 * inputs.place(Place::PrimitiveId) as usize);
    let order: Vec<_> = before
        .chain(if inputs.place(Place::BackFacing) == 0 { [0, 1, 2] } else { [0, 2, 1] })
        .collect();
    let words: Vec<_> = order.iter().flat_map(|&corner| vertex(corner)).collect();
    let attributes =
        scene::feeder_attributes(plan.attributes.iter().map(|it| &it.varying), Varying::width);
    let [x, y] = origin(inputs);
    let size = (2 * SIDE - inputs.place(Place::EdgeInset)) as f32;
    let viewport = Viewport { origin: [x as f32, y as f32], size: [size; 2], depth: [0.0, 1.0] };
    let stream = fed(setup, "vertices", attributes, words.into());
    let mut draw = scene::triangles(stream, order.len() as u32, viewport);
    let mut target = |name: &str, format, clear, channels| {
        let shape = if plan.samples > 1 { Shape::D2Multisampled } else { Shape::D2 };
        let desc = TextureDesc {
            shape,
            samples: plan.samples,
            ..TextureDesc::flat(format, x + SIDE, y + SIDE)
        };
        let view = scene::target(&mut setup.scene, name, desc, clear);
        setup.outputs.push(Output { channels, ..output(name, view.resource) });
        view
    };
    for (&slot, &scalar) in &plan.targets {
        let mut outputs = plan.sides[0].interface().outputs.iter();
        let declared = outputs
            .find(|it| it.location == Some(slot))
            .map_or(Channels::ALL, |it| Channels(it.mask));
        let view = target(
            &format!("o{slot}"),
            plan.limits.targets.get(&slot).copied().unwrap_or(Format::of_words(scalar, 4)),
            Clear::Color([UNTOUCHED.to_bits(); 4]),
            declared,
        );
        draw.targets.insert(slot, Target { view, blend: None, write_mask: 0xF });
    }
    draw.depth = plan.depth.map(|format| {
        let tests =
            scene::passing_tests(true, format.has_stencil().then_some((StencilOp::Replace, 0x5A)));
        (target("depth", format, Clear::DepthStencil(UNTOUCHED, 0xA5), Channels::ALL), tests)
    });
    draw
}

/// Vertices that are shaded and not drawn. Their IDs, their place in the buffer and their first
/// instance all differ, as Direct3D and Vulkan count them differently.
pub fn vertices(plan: &Plan, inputs: &Inputs, setup: &mut Setup) -> Draw {
    let [first_id, base_vertex, first_instance] =
        [Place::FirstVertexId, Place::BaseVertex, Place::BaseInstance].map(|it| inputs.place(it));
    let unused = vec![0; (first_id + base_vertex) as usize * plan.sources[ATTRIBUTES].kinds.len()];
    let words = [&unused, inputs.sources[ATTRIBUTES].words()].concat();
    let attributes = plan
        .attributes
        .iter()
        .map(|it| (it.varying.semantic.clone(), it.varying.scalar, it.varying.width()));
    let stream = fed(setup, "vertices", attributes, words.into());
    let (base_vertex, instances) = (base_vertex.cast_signed(), plan.instances(inputs));
    let call = Call { base_vertex, instances, first_instance, ..Call::default() };
    let ids = (first_id..first_id + plan.vertices()).collect();
    scene::shaded_only(&mut setup.scene, stream, ids, call)
}
