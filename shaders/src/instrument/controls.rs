//! The constant buffer that steers the instruments, so that a new setting needs no new pipeline.

use super::CONTROLS;
use crate::spirv::{Editor, Value};
use d3d11::Bytes;
use rspirv::spirv::{StorageClass, Word};

/// The settings of one run of an instrumented module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// Which way each inexact result is nudged.
    pub nudge: Nudge,
    /// The order of shuffled threads.
    pub order: ThreadOrder,
    /// The loop turns after which an invocation is cut off.
    pub loop_limit: u32,
    /// The lowest `VertexIndex` and `InstanceIndex` of the draw.
    pub first: [u32; 2],
    /// The span of `VertexIndex` in each instance.
    pub vertices: u32,
    /// The invocation to trace: `VertexIndex` and `InstanceIndex`, a pixel, or a thread.
    pub traced: [u32; 3],
    /// The words of log that each traced invocation may fill.
    pub log_words: u32,
}

/// A choice of direction for every rounding error. An operation on the same operands goes the
/// same way in any shader, so what two shaders have in common cancels in their difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nudge {
    multiplier: u32,
    addend: u32,
}

impl Nudge {
    /// The nudge of a run. Run 0 goes away from zero throughout and run 1 toward it, which shows
    /// errors that pile up; later ones are pseudo-random.
    pub fn of_run(run: u32) -> Self {
        let scramble = |word: u32| {
            let word = word.wrapping_mul(0x9E37_79B9);
            let word = (word ^ (word >> 15)).wrapping_mul(0x85EB_CA6B);
            word ^ (word >> 13)
        };
        match run {
            0 | 1 => Self { multiplier: 0, addend: run << 31 },
            _ => Self { multiplier: scramble(run) | 1, addend: scramble(!run) },
        }
    }
}

/// An order for the threads of a group, by the stride between the IDs of neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ThreadOrder(u32);

impl ThreadOrder {
    /// The last thread runs first.
    pub const REVERSED: Self = Self(1);

    /// One of several orders that part neighbours.
    pub fn scattered(number: usize) -> Self {
        // Primes above the size of any group, so that each ID is dealt once.
        const STRIDES: [u32; 6] = [7919, 15_013, 39_209, 65_557, 104_729, 611_953];
        Self(STRIDES[number % STRIDES.len()])
    }
}

impl Default for ThreadOrder {
    fn default() -> Self {
        Self::REVERSED
    }
}

/// A word of the buffer.
#[derive(Clone, Copy)]
pub enum Control {
    Multiplier,
    Addend,
    LoopLimit,
    CanaryTurns,
    FirstVertex,
    FirstInstance,
    Vertices,
    LogWords,
    TracedX,
    TracedY,
    TracedZ,
    ThreadStride,
    Zero,
}

const ROWS: u32 = 4;

impl From<Controls> for Bytes {
    fn from(controls: Controls) -> Self {
        let mut words = vec![0; ROWS as usize * 4];
        for (control, word) in [
            (Control::Multiplier, controls.nudge.multiplier),
            (Control::Addend, controls.nudge.addend),
            (Control::LoopLimit, controls.loop_limit),
            (Control::CanaryTurns, super::loops::CANARY_TURNS),
            (Control::FirstVertex, controls.first[0]),
            (Control::FirstInstance, controls.first[1]),
            (Control::Vertices, controls.vertices),
            (Control::LogWords, controls.log_words),
            (Control::TracedX, controls.traced[0]),
            (Control::TracedY, controls.traced[1]),
            (Control::TracedZ, controls.traced[2]),
            (Control::ThreadStride, controls.order.0),
        ] {
            words[control as usize] = word;
        }
        words.into()
    }
}

/// The buffer, as a module sees it.
#[derive(Clone, Copy)]
pub struct Panel(Word);

impl Panel {
    pub fn new(editor: &mut Editor) -> Self {
        Self(editor.uniform_rows(CONTROLS, ROWS))
    }

    pub fn read(self, editor: &mut Editor, control: Control) -> Value {
        let path = [control as u32 / 4, control as u32 % 4].map(|index| editor.uint(index).id);
        let pointer = editor.word_pointer(StorageClass::Uniform, self.0, &path);
        editor.load_word(pointer)
    }
}
