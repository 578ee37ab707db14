//! Vertex data that is made here, with four words for each attribute.

use d3d11::{Bound, Contents, Draw, Format, InputElement, Scalar, Scene, Semantic, Stage, Stream};
use shaders::{Shader, Varying, feeder};
use std::{collections::BTreeMap, sync::Arc};

/// Gives a draw one stream, whose `records` follow each other unless `repeats`.
pub fn fill(
    scene: &mut Scene<Arc<Shader>>,
    draw: &mut Draw,
    attributes: impl Iterator<Item = (Semantic, Scalar)>,
    records: Vec<[u32; 4]>,
    repeats: bool,
) {
    let element = |((semantic, scalar), offset)| InputElement {
        semantic,
        format: Format::of_words(scalar, 4),
        slot: 0,
        offset,
    };
    draw.layout = attributes.zip((0..).step_by(16)).map(element).collect();
    let stride = if repeats { 0 } else { 16 * draw.layout.len() as u32 };
    let resource = scene.add("vertices", Contents::Buffer(records.into_flattened().into()));
    draw.streams = BTreeMap::from([(0, Stream { resource, offset: 0, stride, step_rate: None })]);
}

/// The vertex shader of a draw whose `records` each hold a clip position and then each of `fed`.
pub fn feed(
    scene: &mut Scene<Arc<Shader>>,
    draw: &mut Draw,
    (fed, all): (&[&Varying], &[Varying]),
    records: Vec<[u32; 4]>,
) -> Result<Bound<Arc<Shader>>, shaders::Error> {
    let varyings = fed.iter().map(|it| (feeder::input_for(it), it.scalar));
    let attributes = [(feeder::position(), Scalar::Float)].into_iter().chain(varyings);
    fill(scene, draw, attributes, records, false);
    let shader = Arc::new(Shader::from_dxbc("feeder", feeder::feeder(all, fed.iter().copied()))?);
    Ok(Bound { stage: Stage::Vertex, shader, bindings: BTreeMap::new() })
}
