//! The trace of a GLSL, WGSL or SPIR-V shader.
//!
//! Each word that a shader logs takes lavapipe some milliseconds to compile. So the device logs
//! only what it alone knows, such as inputs and texels, and the rest is done again here.

mod division;
mod formulas;
mod memory;
mod trace_builder;
mod walk;

pub(crate) use division::Division;

use super::{Operand, Origin, Trace, Wiring, agree, float};
use crate::SystemValue;
use crate::instrument::{self, Event, InstrumentError, LogPoint, LogPointKind};
use d3d11::{Module, Register};
use diff::Value;
use walk::{Stop, Walk};

/// What a module read in one invocation.
pub struct Readings<'a> {
    /// The sites of the module under [`instrument::Watch::Reads`].
    pub sites: &'a [LogPoint],
    /// What they logged.
    pub events: &'a [Event<'a>],
    /// The bytes of each constant buffer.
    pub constants: &'a dyn Fn(Register) -> Option<&'a [u8]>,
}

/// Follows an invocation through a module that has no instruments.
pub fn retrace(
    module: &Module,
    wiring: &Wiring,
    readings: &Readings,
) -> Result<Trace, InstrumentError> {
    let editor = instrument::open(module)?;
    let mut walk = Walk::new(&editor, readings);
    take_inputs(&mut walk, wiring);
    let ended = walk.call(editor.entry(), Vec::new()).and_then(|_| take_outputs(&mut walk, wiring));
    let mut trace = walk.builder.trace;
    match ended {
        Ok(()) => {}
        Err(Stop::Discarded) => trace.is_discarded = true,
        Err(Stop::Lost) => (trace.is_cut, trace.outputs) = (true, Default::default()),
    }
    Ok(trace)
}

fn take_inputs(walk: &mut Walk, wiring: &Wiring) {
    let is_input = |it: &LogPoint| {
        matches!(it.kind, LogPointKind::Input(..) | LogPointKind::System(_) | LogPointKind::BuiltIn)
    };
    while let Some((site, words)) = walk.next_event(is_input) {
        let trace = &mut walk.builder.trace;
        if site.kind == LogPointKind::System(SystemValue::Position) {
            trace.depth = Some([words[2], words[3]].map(f32::from_bits));
        }
        let lanes = words.iter().enumerate().map(|(lane, &bits)| {
            let value = Value { scalar: site.scalar, bits };
            match wiring.input(&site.kind, lane) {
                Some((input, lane)) => trace.push_input((input.semantic.clone(), lane), value),
                None => Operand::new(value, Origin::Unknown),
            }
        });
        let mut lanes = Vec::from_iter(lanes);
        Operand::put_beside(&mut lanes);
        walk.memory.words(site.id).append(&mut lanes);
    }
}

fn take_outputs(walk: &mut Walk, wiring: &Wiring) -> Result<(), Stop> {
    /// The part of an output, or of 1, by which the device's rounding is not taken to move it.
    const STRAY: f32 = 1e-2;
    while let Some((site, words)) = walk.next_event(|_| true) {
        let (word, index) = match site.kind {
            LogPointKind::Output(word, index) => (word, index),
            LogPointKind::End => return Ok(()),
            _ => break,
        };
        // What the shader never wrote is no output.
        let own = walk.memory.words(site.id).get(index).filter(|it| it.origin != Origin::Unknown);
        let (Some(own), Some(lane)) = (own.cloned(), wiring.output(word)) else { continue };
        let logged = Value { scalar: site.scalar, bits: words[0] };
        let slack = STRAY * float(logged).map_or(0.0, |it| it.abs().clamp(1.0, f32::MAX));
        if !agree(own.value, logged, slack) {
            walk.builder.trace.stray.get_or_insert((lane.clone(), logged));
        }
        walk.builder.trace.outputs.insert(lane, own);
    }
    Err(Stop::Lost)
}
