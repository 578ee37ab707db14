//! Draws twice on Vulkan: to learn each fragment's inputs, and to merge the interpreter's outputs.

use super::{
    Cpu,
    stand_ins::{HEADER, StandIns},
};
use crate::run::Error;
use d3d11::{
    Binding, Bound, BufferView, Bytes, Contents, Draw, Pass, Register, RegisterClass, ResourceId,
    Scene, Stage,
};
use interpreter::{Inputs, Outputs};
use shaders::{Shader, SystemValue};
use std::{array, collections::BTreeMap, sync::Arc};
use translator::OperandKind;

/// The words of records in a first attempt, and the most that every driver can bind.
const FIRST_ROOM: usize = 1 << 20;
const MAX_ROOM: usize = 1 << 25;

/// A draw whose vertices have been run.
pub struct Shaded {
    pub scene: Scene<Arc<Shader>>,
    pub feeder: Bound<Arc<Shader>>,
    pub draw: Draw,
    pub key_register: u32,
    /// How many instances it had, before they were laid end to end.
    pub instances: u32,
}

impl Shaded {
    /// Its scene with a pixel shader, and the buffers that are bound to that.
    fn with(
        &self,
        shader: Option<Arc<Shader>>,
        buffers: Vec<(Register, Bytes)>,
    ) -> (Scene<Arc<Shader>>, Vec<ResourceId>) {
        let (mut scene, mut bindings, mut ids) = (self.scene.clone(), BTreeMap::new(), Vec::new());
        for (register, bytes) in buffers {
            let len = bytes.len();
            let view = BufferView::whole(scene.add("fragments", Contents::Buffer(bytes)), len);
            ids.push(view.resource);
            bindings.insert(register, Binding::Buffer(view));
        }
        let pixel = shader.map(|shader| Bound { stage: Stage::Pixel, shader, bindings });
        let stages = [self.feeder.clone()].into_iter().chain(pixel).collect();
        scene.passes.push(Pass::Draw { stages, draw: Box::new(self.draw.clone()) });
        (scene, ids)
    }
}

impl<'a> Cpu<'a> {
    pub(super) fn fragments(
        &mut self,
        pass: usize,
        mut shaded: Shaded,
        pixel: Option<&'a Bound<Arc<Shader>>>,
    ) -> Result<(), Error> {
        let draw = &mut shaded.draw;
        let targets =
            draw.targets.values().map(|it| &it.view).chain(draw.depth.iter().map(|it| &it.0));
        let targets: Vec<_> = targets.map(|view| view.resource).collect();
        if targets
            .iter()
            .any(|id| self.resources[id.0].contents.desc().is_some_and(|it| it.samples > 1))
        {
            return Err(Error::BeyondCpu("a multisampled draw"));
        }
        // Only the one pixel of the last pass can be seen, unless it writes elsewhere too.
        let mut slots = pixel.iter().flat_map(|pixel| pixel.bindings.keys());
        let is_last = pass + 1 == self.job.scene.passes.len();
        if let Some([x, y]) = self.job.focus.pixel.filter(|_| is_last)
            && slots.all(|slot| slot.class != RegisterClass::Unordered)
        {
            let [left, top, right, bottom] = draw.rasterizer.scissor.unwrap_or([0, 0, !0, !0]);
            let is_inside = (left..right).contains(&x) && (top..bottom).contains(&y);
            draw.rasterizer.scissor = Some([x, y, x + u32::from(is_inside), y + 1]);
        }
        let (scene, _) = match pixel {
            Some(pixel) => self.shade(pass, &shaded, pixel)?,
            None => shaded.with(None, Vec::new()),
        };
        for (&target, bytes) in targets.iter().zip(self.rasterise(&scene, &targets)?) {
            self.replace(target, bytes);
        }
        Ok(())
    }

    /// Runs each fragment, and gives the scene that draws the results.
    fn shade(
        &mut self,
        pass: usize,
        shaded: &Shaded,
        pixel: &'a Bound<Arc<Shader>>,
    ) -> Result<(Scene<Arc<Shader>>, Vec<ResourceId>), Error> {
        let mut inputs = pixel.shader.interface().inputs.iter();
        if shaded.instances > 1 && inputs.any(|it| it.system == Some(SystemValue::PrimitiveId)) {
            return Err(Error::BeyondCpu("an instanced draw that reads SV_PrimitiveID"));
        }
        let mut pixels = self.start(pass, pixel)?;
        let stand_ins = StandIns::new(pixels.dxbc, &shaded.feeder.shader, shaded.key_register);
        let log = self.record(shaded, &stand_ins)?;
        let records = log.words()[HEADER..].chunks(stand_ins.record_words());
        let mut records: Vec<_> = records.take(log.words()[0] as usize).collect();
        records.sort_unstable_by_key(|record| [record[1], record[0], record[2]]);

        let [width, height] =
            [0, 1].map(|axis| records.iter().map(|it| it[axis] + 1).max().unwrap_or(1));
        let (mut starts, mut results) =
            (vec![u32::MAX; width as usize * height as usize], vec![0; 4]);
        for record in records {
            let at @ [x, y] = [record[0], record[1]];
            let outputs = pixels.pixel(quad(record, &stand_ins), at)?;
            self.note_holes(&shaded.draw, at, &outputs);
            let number = y * width + x;
            let start = &mut starts[number as usize];
            *start = (*start).min(4 * results.len() as u32);
            results.extend([record[2], outputs.discarded.into(), number + 1, 0]);
            results.extend(stand_ins.outputs.iter().flat_map(|it| output(&it.operand, &outputs)));
        }
        let replayer = stand_ins.replayer(width)?;
        self.finish(pixels);
        let tables = [(0, starts), (1, results)]
            .map(|(slot, words)| (Register::new(RegisterClass::Resource, slot), words.into()));
        Ok(shaded.with(Some(replayer), tables.into()))
    }

    fn record(&self, shaded: &Shaded, stand_ins: &StandIns) -> Result<Bytes, Error> {
        let (recorder, mut room) = (stand_ins.recorder()?, FIRST_ROOM);
        while room <= MAX_ROOM {
            let log = (Register::new(RegisterClass::Unordered, 8), vec![0; room].into());
            let (scene, read) = shaded.with(Some(recorder.clone()), vec![log]);
            let log = self.rasterise(&scene, &read)?.remove(0);
            let needed = HEADER + log.words()[0] as usize * stand_ins.record_words();
            if needed <= room {
                return Ok(log);
            }
            room = needed;
        }
        Err(Error::BeyondCpu("a draw of so many pixels, unless --pixel picks one of the last pass"))
    }
}

/// The inputs of a fragment and, from their slopes, those of its neighbours.
fn quad(record: &[u32], stand_ins: &StandIns) -> [Inputs; 4] {
    array::from_fn(|pixel| {
        let steps = [pixel % 2, pixel / 2].into_iter().zip(record);
        let steps: Vec<_> = steps.map(|(to, from)| to as f32 - (from % 2) as f32).collect();
        let mut inputs = Inputs { primitive_id: record[3], ..Inputs::default() };
        for (&register, words) in stand_ins.inputs.keys().zip(record[HEADER..].chunks(12)) {
            inputs.registers[register as usize] = array::from_fn(|lane| {
                let [value, x, y] = [0, 4, 8].map(|first| f32::from_bits(words[first + lane]));
                let change = steps[0] * x + steps[1] * y;
                // An integer has no slope, but may look like a NaN or a denormal.
                if change == 0.0 || change.is_nan() {
                    words[lane]
                } else {
                    (value + change).to_bits()
                }
            });
        }
        inputs
    })
}

fn output(operand: &translator::Operand, outputs: &Outputs) -> [u32; 4] {
    match operand.kind {
        OperandKind::Output => outputs.registers[operand.index(0) as usize].bits,
        OperandKind::OutputCoverage => outputs.coverage.bits,
        OperandKind::StencilRef => outputs.stencil_ref.bits,
        _ => outputs.depth.bits,
    }
}
