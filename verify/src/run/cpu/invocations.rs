//! The invocations of one stage of one pass, watched as they run.

use crate::run::{Error, Invocation, Job, Report, Row, Step, Word};
use d3d11::{Bound, Resource, Scalar, Stage};
use interpreter::{FirstNonFinite, Inputs, Interpreter, Observer, Outputs, Quad, Value};
use shaders::Shader;
use std::sync::Arc;
use translator::{Dxbc, Operand, ValueType};

pub struct Invocations<'a> {
    job: &'a Job,
    pass: usize,
    shader: &'a Shader,
    pub dxbc: &'a Dxbc,
    pub interpreter: Interpreter,
    traces: Vec<Invocation>,
    first_non_finite: Option<Invocation>,
}

impl<'a> Invocations<'a> {
    pub fn new(
        job: &'a Job,
        pass: usize,
        bound: &'a Bound<Arc<Shader>>,
        resources: &[Resource],
    ) -> Result<Self, Error> {
        let shader = &*bound.shader;
        let name = || shader.name().to_owned();
        let dxbc = shader.dxbc().ok_or_else(|| Error::NotBytecode(name(), shader.language()))?;
        let failed = |error| Error::Interpreter(name(), error);
        let mut interpreter = Interpreter::new(dxbc).map_err(failed)?;
        interpreter.bind(resources, &bound.bindings).map_err(failed)?;
        Ok(Self {
            job,
            pass,
            shader,
            dxbc,
            interpreter,
            traces: Vec::new(),
            first_non_finite: None,
        })
    }

    pub fn failed(&self, error: interpreter::Error) -> Error {
        Error::Interpreter(self.shader.name().to_owned(), error)
    }

    pub fn vertex(&mut self, inputs: &Inputs, [nth, instance]: [u32; 2]) -> Result<Outputs, Error> {
        self.watch(1, |_| [nth, instance, 0], |it, observer| it.vertex(inputs, observer))
    }

    /// Runs the pixel at `[x, y]`, with the rest of its quad as helpers.
    pub fn pixel(&mut self, pixels: [Inputs; 4], [x, y]: [u32; 2]) -> Result<Outputs, Error> {
        let own = (y % 2 * 2 + x % 2) as usize;
        let quad = Quad { covered: std::array::from_fn(|lane| lane == own), ..Quad::new(pixels) };
        let place = |lane| if lane as usize == own { [x, y, 0] } else { [u32::MAX; 3] };
        Ok(self.watch(4, place, |it, observer| it.quad(&quad, observer))?[own])
    }

    pub fn dispatch(&mut self, [x, y, z]: [u32; 3]) -> Result<(), Error> {
        let size = self.shader.interface().threads.unwrap_or([1; 3]);
        for id in (0..z).flat_map(|z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z]))) {
            let place = |lane: u32| {
                let within = [lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1]];
                [0, 1, 2].map(|axis| id[axis] * size[axis] + within[axis])
            };
            self.watch(size.iter().product(), place, |it, observer| it.group(id, observer))?;
        }
        Ok(())
    }

    /// Runs `lanes` invocations together, each of which is known by its `place`.
    fn watch<T>(
        &mut self,
        lanes: u32,
        place: impl Fn(u32) -> [u32; 3],
        run: impl FnOnce(&mut Interpreter, &mut dyn Observer) -> Result<T, interpreter::Error>,
    ) -> Result<T, Error> {
        let (focus, stage) = (self.job.focus, self.shader.stage());
        let focused = (0..lanes).find(|&lane| Some(place(lane)) == focus.invocation(stage));
        let mut trace = focused.filter(|_| focus.trace).map(interpreter::StepRecorder::of_lane);
        // Other pixels have no bearing on the one that is asked about, but any vertex may.
        let is_elsewhere = stage == Stage::Pixel && focus.pixel.is_some() && focused.is_none();
        let mut first =
            (self.first_non_finite.is_none() && !is_elsewhere).then(FirstNonFinite::default);
        let observer = &mut |step: &mut interpreter::Step| {
            trace.iter_mut().for_each(|trace| trace.observe(step));
            first.iter_mut().for_each(|first| first.observe(step));
        };
        let result = run(&mut self.interpreter, observer).map_err(|error| self.failed(error))?;

        let listed = |lane, steps: &[interpreter::Step], is_cut| Invocation {
            invocation: self.job.title(self.pass, stage, place(lane)),
            steps: steps.iter().map(|step| describe(self.dxbc, step)).collect(),
            is_cut,
        };
        if let Some(FirstNonFinite(Some(step))) = first {
            self.first_non_finite = Some(listed(step.lane, &[step], false));
        }
        self.traces
            .extend(focused.zip(trace).map(|(lane, it)| listed(lane, &it.steps, it.omitted > 0)));
        Ok(result)
    }

    pub fn report(self, report: &mut Report) {
        report.traces.extend(self.traces);
        report.first_non_finite = report.first_non_finite.take().or(self.first_non_finite);
        let hazards = self.interpreter.hazards().into_iter();
        report.hazards.extend(hazards.map(|hazard| format!("{}: {hazard}", self.shader.name())));
    }
}

fn describe(dxbc: &Dxbc, step: &interpreter::Step) -> Step {
    let instruction = &dxbc.program.instructions[step.instruction as usize];
    let row = |((value_type, operand), value): ((ValueType, &Operand), &Value)| {
        let word = |lane: usize| {
            let (bits, undefined) = (value.vector.bits[lane], value.vector.undefined[lane]);
            match value_type {
                ValueType::Float => Word::new(Scalar::Float, bits, undefined),
                ValueType::Int => Word::new(Scalar::Int, bits, undefined),
                ValueType::Uint | ValueType::Double => Word::new(Scalar::Uint, bits, undefined),
                ValueType::Bits | ValueType::Condition => Word::untyped(bits, undefined),
            }
        };
        let says_more = !operand.is_immediate() && value.mask.count() > 0;
        says_more.then(|| Row {
            sample: None,
            name: operand.to_string(),
            words: value.mask.lanes().map(word).collect(),
        })
    };
    Step {
        place: step.instruction.to_string(),
        code: instruction.to_string(),
        sources: instruction.sources().zip(step.sources()).filter_map(row).collect(),
        results: instruction.destinations().zip(step.results()).filter_map(row).collect(),
    }
}
