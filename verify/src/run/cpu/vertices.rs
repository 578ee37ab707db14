//! Runs the vertices of a draw, and makes a draw that only passes their outputs on.

use super::{Cpu, fragments::Shaded};
use crate::{
    run::{Error, Output, Row, Word},
    scene,
};
use d3d11::{Bound, Call, Draw, Scalar, Scene, Semantic, Stage};
use interpreter::{Outputs, REGISTERS, Vector};
use shaders::{Shader, SystemValue, Varying, feeder};
use std::sync::Arc;
use translator::Mask;

/// Ends a strip, or an unfinished primitive of a list.
const CUT: u32 = u32::MAX;
const MAX_VERTICES: u64 = 1 << 22;

impl<'a> Cpu<'a> {
    pub(super) fn draw(
        &mut self,
        pass: usize,
        vertex: &'a Bound<Arc<Shader>>,
        pixel: Option<&'a Bound<Arc<Shader>>>,
        draw: &Draw,
    ) -> Result<(), Error> {
        let Call { count, instances, .. } = draw.call;
        if u64::from(count) * u64::from(instances) > MAX_VERTICES {
            return Err(Error::BeyondCpu("a draw of more than four million vertices"));
        }
        let outputs = &vertex.shader.interface().outputs;
        let position = outputs.iter().find(|it| it.system == Some(SystemValue::Position));
        let mut fed: Vec<_> = outputs.iter().filter(|it| feeder::is_fed(it)).collect();

        // No vertex is shared, so the number of a primitive's first one tells it from all others.
        let (mut records, mut indices, mut number) = (Vec::new(), Vec::new(), 0);
        let mut vertices = self.start(pass, vertex)?;
        for instance in 0..instances {
            for nth in 0..count {
                let inputs =
                    interpreter::fetch_vertex(vertices.dxbc, draw, &self.resources, nth, instance);
                let Some(inputs) = inputs.map_err(|error| vertices.failed(error))? else {
                    indices.push(CUT);
                    continue;
                };
                let results = vertices.vertex(&inputs, [nth, instance])?;
                if self.job.focus.vertex == Some([nth, instance]) {
                    let name = self.job.title(pass, Stage::Vertex, [nth, instance, 0]);
                    let rows = outputs.iter().map(|output| row(output, &results)).collect();
                    self.report.outputs.push(Output { name, changed: None, rows });
                }
                records.push(position.map_or([0; 4], |position| packed(position, &results).bits));
                records.extend(fed.iter().map(|output| packed(output, &results).bits));
                records.push([number; 4]);
                indices.push(number);
                number += 1;
            }
            indices.push(CUT);
        }
        self.finish(vertices);
        if draw.rasterizer.discard || number == 0 {
            return Ok(());
        }

        let inputs = pixel.iter().flat_map(|pixel| &pixel.shader.interface().inputs);
        let taken: Vec<_> = outputs.iter().chain(inputs).filter_map(|it| it.location).collect();
        let free = (0..REGISTERS as u32).find(|register| !taken.contains(register));
        let key_register = free.ok_or(Error::BeyondCpu("a draw that uses all 32 varyings"))?;
        let key = key(key_register);
        fed.push(&key);

        let mut scene = Scene { resources: self.resources.clone(), passes: Vec::new() };
        let call = Call { count: indices.len() as u32, instances: 1, ..Call::default() };
        let indices = Some(scene::indices(&mut scene, indices));
        let attributes = scene::feeder_attributes(fed.iter().copied(), |_| 4);
        let Draw { layout, streams, .. } =
            scene::stream(&mut scene, "vertices", attributes, records.into_flattened().into());
        let flat = Draw { call, indices, layout, streams, ..draw.clone() };
        let feeder = scene::feeder(outputs, fed.iter().copied())?;
        self.fragments(pass, Shaded { scene, feeder, draw: flat, key_register, instances }, pixel)
    }
}

fn key(register: u32) -> Varying {
    Varying {
        name: None,
        semantic: Semantic::new("DXPARITY_KEY", 0),
        system: None,
        location: Some(register),
        mask: 1,
        used: 1,
        scalar: Scalar::Uint,
        interpolation: Default::default(),
    }
}

/// An output's components, from x on.
fn packed(output: &Varying, results: &Outputs) -> Vector {
    let register = output.location.and_then(|it| results.registers.get(it as usize));
    let mut vector = register.copied().unwrap_or_default();
    vector.bits.rotate_left(output.component() as usize % 4);
    vector.undefined.rotate_left(output.component() as usize % 4);
    vector
}

fn row(output: &Varying, results: &Outputs) -> Row {
    let Vector { bits, undefined } = packed(output, results);
    let word = |lane| Word::new(output.scalar, bits[lane], undefined[lane]);
    Row {
        sample: None,
        name: output.semantic.to_string(),
        words: (0..Mask(output.mask).count()).map(word).collect(),
    }
}
