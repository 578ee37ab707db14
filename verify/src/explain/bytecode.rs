//! The trace of bytecode, from the interpreter.

use crate::engine::{Event, LogPoint, LogPointKind};
use interpreter::{Error, Inputs, Interpreter, Quad, REGISTERS, Step};
use rustc_hash::FxHashMap;
use shaders::SystemValue;
use shaders::dataflow::{Recorder, Trace, Wiring};
use std::collections::VecDeque;
use translator::{Dxbc, Role};

/// What an invocation starts from.
pub enum Entry {
    Vertex(Box<Inputs>),
    Pixel(Box<Pixel>),
    /// A group, and the flattened thread of it that is traced.
    Thread([u32; 3], u32),
}

/// A pixel as the device drew it.
pub struct Pixel {
    quad: Quad,
    /// Which of the quad it is.
    traced: u32,
    depth: Option<[f32; 2]>,
    /// What the device read at each instruction that samples, turn by turn. Its filtering is not the
    /// interpreter's.
    texels: FxHashMap<u32, VecDeque<Vec<u32>>>,
}

impl Pixel {
    /// The pixel at `[x, y]` of a target, from the inputs, slopes and texels that it logged.
    pub fn new(
        wiring: &Wiring,
        sites: &[LogPoint],
        events: &[Event],
        [x, y]: [u32; 2],
        samples: u32,
    ) -> Self {
        let mut quad = Quad::new([Inputs::default(); 4]);
        quad.samples = samples;
        let (mut depth, mut texels) = (None, FxHashMap::<_, VecDeque<_>>::default());
        for (index, &(site, words)) in events.iter().enumerate() {
            let kind = &sites[site].kind;
            let slopes =
                events.get(index + 1).filter(|it| sites[it.0].kind == LogPointKind::Slopes);
            let is_position = *kind == LogPointKind::System(SystemValue::Position);
            if is_position {
                depth = Some([words[2], words[3]].map(f32::from_bits));
            } else if let Some(instruction) = sole_read(sites, site) {
                texels.entry(instruction).or_default().push_back(words.to_vec());
            }
            for (lane, &word) in words.iter().enumerate() {
                let Some((input, own_lane)) = wiring.input(kind, lane) else { continue };
                let Some(register) = input.location.filter(|&it| it < REGISTERS as u32) else {
                    continue;
                };
                for (pixel, inputs) in (0..).zip(&mut quad.pixels) {
                    let steps = [pixel % 2 - x as i32 % 2, pixel / 2 - y as i32 % 2];
                    let slopes = slopes.map(|it| [0, 1, 2].map(|n| it.1[n * words.len() + lane]));
                    let word = slopes.map_or(word, |slopes| neighbour(word, slopes, steps));
                    let w = || f32::from_bits(word).recip().to_bits();
                    let component = (input.component() as usize + own_lane) % 4;
                    inputs.registers[register as usize][component] =
                        if is_position && lane == 3 { w() } else { word };
                }
            }
        }
        Self { quad, traced: y % 2 * 2 + x % 2, depth, texels }
    }
}

/// The instruction that a site logs the texel of, unless it is lifted to several reads.
fn sole_read(sites: &[LogPoint], at: usize) -> Option<u32> {
    let instruction = |at: usize| {
        let site = sites.get(at).filter(|it| matches!(it.kind, LogPointKind::Result(_)))?;
        Some(site.source.as_ref()?.1)
    };
    instruction(at).filter(|&own| {
        [at.wrapping_sub(1), at + 1].map(instruction).iter().all(|&it| it != Some(own))
    })
}

/// An input's value some steps along x and y.
fn neighbour(word: u32, slopes: [u32; 3], steps: [i32; 2]) -> u32 {
    let ([along_x, along_y, along_both], [x, y]) =
        (slopes.map(f32::from_bits), steps.map(|it| it as f32));
    match steps {
        [0, 0] => word,
        _ => (f32::from_bits(word) + y * along_y + x * (along_x + y * along_both)).to_bits(),
    }
}

/// `interpreter` is of the shader, with its resources freshly bound.
pub fn trace(mut interpreter: Interpreter, dxbc: &Dxbc, mut entry: Entry) -> Result<Trace, Error> {
    let (mut recorder, mut texels) = (Recorder::new(dxbc), FxHashMap::default());
    let lane = match &mut entry {
        Entry::Vertex(inputs) => {
            recorder.inputs(inputs);
            0
        }
        Entry::Pixel(pixel) => {
            (recorder.trace.depth, texels) = (pixel.depth, std::mem::take(&mut pixel.texels));
            recorder.inputs(&pixel.quad.pixels[pixel.traced as usize]);
            pixel.traced
        }
        Entry::Thread(_, traced) => *traced,
    };
    let observer = &mut |step: &mut Step| {
        if step.lane != lane || step.helper {
            return;
        }
        if let Some(texel) = texels.get_mut(&step.instruction).and_then(VecDeque::pop_front) {
            substitute(dxbc, step, &texel);
        }
        recorder.step(step);
    };
    let discarded = match &entry {
        Entry::Vertex(inputs) => interpreter.vertex(inputs, observer).map(|_| false),
        Entry::Pixel(pixel) => {
            interpreter.quad(&pixel.quad, observer).map(|all| all[lane as usize].discarded)
        }
        Entry::Thread(group, _) => interpreter.group(*group, observer).map(|()| false),
    };
    match discarded {
        Err(Error::StepLimit { .. }) => recorder.trace.is_cut = true,
        Ok(false) if !recorder.trace.is_cut => recorder.outputs(),
        discarded => recorder.trace.is_discarded = discarded?,
    }
    Ok(recorder.trace)
}

fn substitute(dxbc: &Dxbc, step: &mut Step, texel: &[u32]) {
    let instruction = &dxbc.program.instructions[step.instruction as usize];
    let resource = instruction.roles().find(|(role, _)| *role == Role::Resource);
    if let Some((_, resource)) = resource.filter(|_| !instruction.saturate) {
        let picked = resource.swizzle().components();
        step.results_mut()[0].vector.bits = picked.map(|at| texel[at.min(texel.len() - 1)]);
    }
}
