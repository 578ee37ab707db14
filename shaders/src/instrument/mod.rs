//! Instruments for any SPIR-V module, lifted or ported: loop guards, vertex capture, nudges, traces.
//!
//! Each adds code to a copy of the module and talks to the host through registers of a space that
//! no shader uses.

mod arithmetic;
mod buffers;
mod capture;
mod clamp;
mod coarse;
mod controls;
mod doubles;
mod elements;
mod extremes;
mod fetch;
mod hide;
mod literals;
mod loops;
mod narrow;
mod nudge;
mod sampling;
mod shuffle;
mod trace;
mod zeroing;

pub use capture::{CapturedWord, Place};
pub use controls::{Controls, Nudge, ThreadOrder};
pub use doubles::DenormalFault;
pub use hide::Hidden;
pub use literals::{UsedLiteral, literals};
pub use nudge::Constants;
pub use sampling::Sampling;
pub use trace::{Event, LogPoint, LogPointKind, Watch, are_full, log_size, read_log};

use crate::spirv::Editor;
use controls::Panel;
use d3d11::{Format, Module, Register, RegisterClass};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// The register space of the instruments.
pub const TOOL_SPACE: u32 = 0x7FFF_0000;
/// Holds the [`Controls`].
pub const CONTROLS: Register = tool(RegisterClass::Constants, 0);
/// One word, which is set when a loop was cut off.
pub const CUT_OFF: Register = tool(RegisterClass::Unordered, 0);
/// Receives a record of [`CapturedWord`]s for each vertex of each instance.
pub const CAPTURED: Register = tool(RegisterClass::Unordered, 1);
/// Receives a trace, for [`read_log`].
pub const LOG: Register = tool(RegisterClass::Unordered, 2);
/// Two words, of which the second is set when a denormal double met a [`DenormalFault`].
pub const DENORMAL: Register = tool(RegisterClass::Unordered, 3);

const fn tool(class: RegisterClass, index: u32) -> Register {
    Register { class, space: TOOL_SPACE, index }
}

/// A module that cannot be instrumented.
#[derive(Debug, thiserror::Error)]
#[error("cannot instrument a SPIR-V module: {0}")]
pub struct InstrumentError(String);

/// What to add to a module, apart from the guard that every loop gets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instruments {
    /// A change to how it runs.
    pub perturbation: Option<Perturbation>,
    /// Whether a vertex shader stores its outputs.
    pub capture: bool,
    /// What to log.
    pub watch: Option<Watch>,
    /// Whether a pixel shader's helper pixels must fetch what they would load from storage buffers.
    pub fetch: bool,
    /// What the driver's compiler must not see.
    pub hidden: Hidden,
    /// Whether to hide what is stored to an array at a computed index.
    pub hide_elements: bool,
    /// Whether its indices may leave their arrays. Lifted code sees to its own.
    pub confine: bool,
    /// Whether naga wrote it, so that one thread zeroes all of its group's memory.
    pub share_zeroing: bool,
    /// What goes wrong with denormal doubles, which are then watched for.
    pub denormal_fault: Option<DenormalFault>,
    /// The format of each UAV whose floats have fewer than 32 bits.
    pub narrow: BTreeMap<Register, Format>,
    /// What its samplers must be made to do.
    pub sampling: Sampling,
}

/// A change to how a module runs, which shows what its outputs are sensitive to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Perturbation {
    /// Inexact results move by a rounding error, and constants as far as they are in doubt.
    Rounding(Arc<Constants>),
    /// Results that overflow or underflow are clamped into range.
    Extremes,
    /// The threads of a group take each other's IDs, in a [`ThreadOrder`].
    Shuffle,
    /// Derivatives that need not be fine are the same for a whole quad.
    Coarse,
    /// An index past the end of an array picks its last element.
    Clamp,
}

/// An instrumented module, and how to read what it writes.
#[derive(Clone, Debug)]
pub struct Instrumented {
    /// The module. It is the same one as before if it needed nothing.
    pub module: Arc<Module>,
    /// The layout of a captured vertex.
    pub captured: Vec<CapturedWord>,
    /// The places that log.
    pub sites: Vec<LogPoint>,
    /// The storage buffers that it now fetches, whose views must be `R32_UINT`.
    pub fetched: Vec<Register>,
}

/// Guards the loops of a module and adds instruments to it.
pub fn instrument(
    module: &Arc<Module>,
    instruments: &Instruments,
) -> Result<Instrumented, InstrumentError> {
    let mut editor = open(module)?;
    let has_loops = loops::has_loops(&editor);
    let Instruments {
        perturbation,
        capture,
        watch,
        fetch,
        hidden,
        hide_elements,
        confine,
        share_zeroing,
        denormal_fault,
        narrow,
        sampling,
    } = instruments;
    let buffers = if *fetch { fetch::affected_buffers(&editor) } else { Vec::new() };
    let pointers =
        if *hide_elements { elements::computed_pointers(&editor) } else { Default::default() };
    let needs_panel =
        has_loops || !pointers.is_empty() || perturbation.is_some() || *capture || watch.is_some();
    let (mut captured, mut sites) = (Vec::new(), Vec::new());
    if needs_panel {
        let panel = Panel::new(&mut editor);
        match perturbation {
            Some(Perturbation::Rounding(constants)) => nudge::nudge(&mut editor, panel, constants),
            Some(Perturbation::Extremes) => extremes::clamp_extremes(&mut editor),
            Some(Perturbation::Shuffle) => shuffle::shuffle(&mut editor, panel),
            Some(Perturbation::Coarse) => coarse::coarsen(&mut editor),
            Some(Perturbation::Clamp) => clamp::clamp_indices(&mut editor),
            None => {}
        }
        if let Some(watch) = *watch {
            sites = trace::trace(&mut editor, panel, watch);
        }
        if *capture {
            captured = capture::capture(&mut editor, panel);
        }
        if !pointers.is_empty() {
            elements::hide(&mut editor, panel, &pointers);
        }
        if has_loops {
            loops::guard(&mut editor, panel);
        }
    }
    let is_changed = needs_panel
        | (*confine && clamp::confine_indices(&mut editor))
        | (*share_zeroing && zeroing::share_out(&mut editor))
        | denormal_fault.is_some_and(|fault| doubles::watch(&mut editor, fault))
        | narrow::round_stores(&mut editor, narrow)
        | sampling::conform(&mut editor, sampling)
        | hide::hide(&mut editor, *hidden);
    if !is_changed && buffers.is_empty() {
        return Ok(Instrumented { module: module.clone(), captured, sites, fetched: Vec::new() });
    }
    let fetched = fetch::fetch(&mut editor, &buffers);
    let descriptors = std::mem::take(&mut editor.descriptors);
    let module = Module { words: editor.finish(), descriptors, ..Module::clone(module) };
    Ok(Instrumented { module: Arc::new(module), captured, sites, fetched })
}

pub(crate) fn open(module: &Module) -> Result<Editor, InstrumentError> {
    let mut editor =
        Editor::parse(&module.words).map_err(|error| InstrumentError(error.to_string()))?;
    editor.descriptors.clone_from(&module.descriptors);
    Ok(editor)
}

/// The 32-bit constants of a module, as bits.
pub fn constants(module: &Module) -> Result<BTreeSet<u32>, InstrumentError> {
    let editor = open(module)?;
    Ok(editor
        .module
        .types_global_values
        .iter()
        .filter_map(|it| editor.literal(it.result_id?))
        .collect())
}
