//! The draw of a pixel shader that runs alone: one pixel of a triangle whose inputs are constant.

use super::Stated;
use crate::{
    run::{Error, Job, LonePixel},
    scene,
};
use d3d11::{Bound, Clear, Draw, Format, Pass, StencilOp, Target, TextureDesc, Viewport};
use interpreter::Inputs;
use shaders::{Shader, SystemValue, Varying, feeder};
use std::sync::Arc;
use translator::{Declaration, Family, Interpolation, Mask};

const ONE: u32 = 1f32.to_bits();

impl Job {
    pub(super) fn pixel_pass(
        &mut self,
        bound: Bound<Arc<Shader>>,
        stated: &Stated,
    ) -> Result<Pass<Arc<Shader>>, Error> {
        let [x, y] = self.focus.pixel.unwrap_or_default();
        let interface = bound.shader.interface();
        let (mut inputs, mut depth, mut is_front) = (Inputs::default(), [0.0, 1.0], true);
        for input in &interface.inputs {
            let value = value(input, stated, [x, y])?;
            match input.system {
                Some(SystemValue::Position) => depth = [value[2], value[3]].map(f32::from_bits),
                Some(SystemValue::IsFrontFace) => is_front = value[0] != 0,
                _ => {}
            }
            if let Some(register) =
                input.location.and_then(|it| inputs.registers.get_mut(it as usize))
            {
                Mask(input.mask).lanes().zip(value).for_each(|(lane, word)| register[lane] = word);
            }
        }

        let fed = interface.inputs.iter().filter(|it| feeder::is_fed(it));
        let [z, w] = depth;
        let corner = |[x, y]: [f32; 2]| {
            let position = [x * w, y * w, z * w, w].map(f32::to_bits);
            position.into_iter().chain(fed.clone().flat_map(|it| stated.input(it)))
        };
        let corners =
            Vec::from_iter([[-1.0, -1.0], [-1.0, 7.0], [7.0, -1.0]].into_iter().flat_map(corner));
        let attributes = scene::feeder_attributes(fed.clone(), |_| 4);
        let stream = scene::stream(&mut self.scene, "vertices", attributes, corners.into());
        let mut draw = scene::triangles(stream, 3, Viewport::covering(x + 1, y + 1));
        draw.rasterizer.front_counter_clockwise = !is_front;
        draw.rasterizer.scissor = Some([x, y, x + 1, y + 1]);
        self.add_targets(&mut draw, &interface.outputs, inputs);

        let feeder = scene::feeder(&interface.inputs, fed)?;
        let shader = without_interpolation(&bound.shader)?;
        Ok(Pass::Draw { stages: vec![feeder, Bound { shader, ..bound }], draw: Box::new(draw) })
    }

    fn add_targets(&mut self, draw: &mut Draw, outputs: &[Varying], inputs: Inputs) {
        let [width, height] = draw.viewport.size.map(|size| size as u32);
        let mut add = |name: &str, format, clear| {
            scene::target(&mut self.scene, name, TextureDesc::flat(format, width, height), clear)
        };
        let mut shown = Vec::new();
        for output in outputs.iter().filter(|it| it.system == Some(SystemValue::Target)) {
            let slot = output.location.unwrap_or_default();
            let name = format!("SV_Target{slot}");
            let view = add(&name, Format::of_words(output.scalar, 4), Clear::Color([0; 4]));
            shown.push((name, view.resource));
            draw.targets.insert(slot, Target { view, blend: None, write_mask: output.mask });
        }
        let view = add("depth", Format::D32FloatS8X24Uint, Clear::DepthStencil(0.0, 0));
        let depth_write = outputs.iter().any(|it| it.system == Some(SystemValue::Depth));
        shown.extend(depth_write.then(|| ("SV_Depth".to_owned(), view.resource)));
        self.shown.splice(..0, shown);
        self.lone_pixel = Some(LonePixel { inputs, depth: view.resource });
        draw.depth = Some((view, scene::passing_tests(depth_write, Some((StencilOp::IncrSat, 0)))));
    }
}

/// What the pixel finds in an input. The pipeline has its say in system values.
fn value(input: &Varying, stated: &Stated, pixel: [u32; 2]) -> Result<[u32; 4], Error> {
    let or = |component, default| stated.component(input, component).unwrap_or(default);
    let refuse = |problem| Err(Error::Focus(format!("cannot set {}: {problem}", input.semantic)));
    let value = stated.input(input);
    match input.system {
        None => Ok(value),
        Some(SystemValue::Position) => {
            let [x, y] = pixel.map(|corner| (corner as f32 + 0.5).to_bits());
            let [z, w] = [or(2, 0), or(3, ONE)].map(f32::from_bits);
            if [or(0, x), or(1, y)] != [x, y] {
                return refuse("its x and y are the centre of the pixel that --pixel picks");
            }
            if !(0.0..=1.0).contains(&z) || !(1e-30..=1e30).contains(&w) {
                return refuse(
                    "a pixel is drawn only with z from 0 to 1, and w from 1e-30 to 1e30",
                );
            }
            Ok([x, y, z.to_bits(), w.to_bits()])
        }
        Some(SystemValue::IsFrontFace) => Ok([if or(0, 1) == 0 { 0 } else { u32::MAX }; 4]),
        Some(SystemValue::ClipDistance | SystemValue::CullDistance) => {
            match value.iter().all(|&bits| f32::from_bits(bits) >= 0.0) {
                true => Ok(value),
                false => refuse("a pixel is drawn only where it is not negative"),
            }
        }
        _ if value == [0; 4] => Ok(value),
        _ => refuse("the pipeline gives it; write a case to vary it"),
    }
}

/// Interpolating between equal values loses infinities and the sign of zero, so bytecode takes its
/// inputs from one vertex instead, unless it evaluates them itself.
fn without_interpolation(shader: &Arc<Shader>) -> Result<Arc<Shader>, shaders::Error> {
    let Some(mut dxbc) = shader.dxbc().cloned() else { return Ok(shader.clone()) };
    if dxbc.program.instructions.iter().any(|it| it.opcode.family() == Family::Interpolate) {
        return Ok(shader.clone());
    }
    for declaration in dxbc.program.phases.iter_mut().flat_map(|phase| &mut phase.declarations) {
        if let Declaration::Input(input) = declaration
            && input.system_value == translator::SystemValue::Undefined
        {
            input.interpolation = input.interpolation.and(Some(Interpolation::Constant));
        }
    }
    Ok(Arc::new(Shader::from_dxbc(shader.name(), dxbc)?))
}
