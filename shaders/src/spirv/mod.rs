//! Reads and edits SPIR-V: makes a port's module plain, and tells what it reads and writes.

mod code;
mod editor;
mod entry;
mod expression;
mod flatten;
mod idle;
mod indices;
mod layout;
mod notes;
mod parse;
mod resources;
mod sizes;
mod types;
mod usage;
mod validate;
mod varyings;

pub(crate) use editor::{Editor, Variable, ids, operand_ids};
pub(crate) use entry::{choose_entry, keep_variables, threads};
pub(crate) use expression::{Element, FLOAT, UINT, Value};
pub(crate) use flatten::make_private;
pub(crate) use indices::{LooseIndex, loose_indices};
pub(crate) use notes::Target;
pub(crate) use resources::{MANGLING, Role, Slot, undecorated};
pub(crate) use types::Type;
pub(crate) use usage::Origins;
pub use validate::{ValidateError, validate};

use crate::{Cause, Source, Varying};
use d3d11::Stage;

/// A module with one entry point, no interface blocks and no push constants, not yet bound.
#[derive(Clone, Debug)]
pub(crate) struct Unbound {
    pub stage: Stage,
    pub entry: String,
    pub words: Vec<u32>,
    /// The module as its compiler gave it.
    pub compiled: Vec<u32>,
    /// Whether it comes from outside. naga validates the others itself, so they need no `spirv-val`.
    pub is_foreign: bool,
    pub slots: Vec<Slot>,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// Whether it passes user data once for each patch.
    pub has_patch_data: bool,
    pub threads: Option<[u32; 3]>,
    /// Whether the source leaves the locations of its inputs, and of its outputs, to the compiler.
    pub omits_locations: [bool; 2],
    /// Holds the name of each resource whose binding number the source leaves to the compiler.
    pub unnumbered: Vec<String>,
}

impl Unbound {
    /// Takes the entry point that `source` asks for out of a valid module.
    pub fn new(compiled: Vec<u32>, source: &Source, is_foreign: bool) -> Result<Self, Cause> {
        let mut editor = Editor::parse(&compiled)?;
        let (stage, entry) = entry::select(&mut editor, source.entry.as_deref(), source.stage)?;
        sizes::check(&editor)?;
        flatten::varyings(&mut editor, stage)?;
        let idle = idle::inputs(&editor);
        let varyings = varyings::reflect(&editor, stage, &idle)?;
        idle.into_iter().for_each(|input| idle::detach(&mut editor, input));
        entry::drop_unused_variables(&mut editor);
        let slots = resources::reflect(&editor)?;
        resources::renumber(&mut editor, &slots);
        let threads = entry::threads(&editor);
        let words = editor.finish();
        if is_foreign {
            validate(&words)?;
        }
        let varyings::Varyings { inputs, outputs, has_patch_data } = varyings;
        Ok(Self {
            stage,
            entry,
            words,
            compiled,
            is_foreign,
            slots,
            inputs,
            outputs,
            has_patch_data,
            threads,
            omits_locations: [false; 2],
            unnumbered: Vec::new(),
        })
    }

    /// Its words without the names of files and variables, and without source text.
    pub fn without_debug_information(&self) -> Vec<u32> {
        let mut editor = Editor::parse(&self.words).expect("an editor wrote the module");
        editor.module.debug_string_source.clear();
        editor.module.debug_names.clear();
        editor.module.debug_module_processed.clear();
        editor.rewrite(|editor, _, instruction| {
            if !rspirv::grammar::reflect::is_location_debug(instruction.class.opcode) {
                editor.code.push(instruction);
            }
        });
        editor.finish()
    }
}
