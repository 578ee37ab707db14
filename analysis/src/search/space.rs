//! The inputs that a search may choose, and the device that has the last word on them.

use d3d11::{Bytes, Register};
use ir::{
    Input, Lane, Memory, Output, Query,
    eval::{Cell, World},
};

/// One set of inputs: lists of words, whose meaning is its [`Space`]'s to know.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Copies share those that neither has changed.
    pub sources: Vec<Bytes>,
}

/// Something that a search can set in a trial. Its value is what a program reads there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Knob {
    /// An input of the first invocation that is watched. A varying is set at all its vertices, so
    /// that interpolation does not blur it.
    Input(Input),
    /// A pixel's varying at one corner of its triangle, which gives it a slope.
    Corner(Lane, u8),
    /// One word of a constant buffer, a raw buffer or a structured one.
    Word(Memory, u32),
    /// That word of each record of a buffer, or that channel of each texel.
    Column(Memory, u32),
    /// A channel of the texel that a load finds at an address, which is padded with zeros.
    Texel(Register, [u32; 4], u8),
    /// The size of a view.
    Size(Register, Query),
}

/// The trials that can be put on a device.
pub trait Space {
    /// A new one, at random.
    fn draw(&mut self) -> Trial;

    /// What some trials give the `team` invocations that are watched in each: one alone, a quad, or
    /// a thread group.
    fn world<'a>(&'a self, trials: &'a [Trial], team: usize) -> Box<dyn World + 'a>;

    /// A knob's value, if it is free to turn.
    fn get(&self, trial: &Trial, knob: Knob) -> Option<u32>;

    /// A copy with a knob turned to a value, or to the nearest that it can have; `None` if that is
    /// no ordinary input. A search asks for a NaN or an infinity only where the original tests for one,
    /// or where the sides treat one differently.
    fn turned(&self, trial: &Trial, knob: Knob, bits: u32) -> Option<Trial>;

    /// An ordinary value of a knob, at random.
    fn random(&mut self, knob: Knob) -> u32;

    /// Whether a knob's values are floats.
    fn is_float(&self, knob: Knob) -> bool;

    /// Whether a trial takes the device far longer than most, as large resources do.
    fn is_costly(&self, trial: &Trial) -> bool;
}

/// One word of the results of a trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sample {
    /// An output of the watched invocation with this number.
    Output(Output, usize),
    /// A word of a cell of memory.
    Cell(Cell, usize),
}

/// Runs trials on both shaders and judges them.
pub trait Device {
    /// Runs trials, and says whether the search is to go on: it ends once one of them differs.
    fn run(&mut self, trials: &[Trial]) -> bool;

    /// Whether a trial has run and a sample of it was judged, and not set aside.
    fn has_judged(&self, trial: &Trial, sample: Sample) -> bool;
}
