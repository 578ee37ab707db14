//! A loaded shader.

use crate::{BindingTable, Binds, Error, Interface, Language, Leftovers, Resource, Source};
use d3d11::{Module, Scene, Stage};
use std::{path::PathBuf, sync::Arc};
use translator::Dxbc;

/// A compiled shader in any language, whose resources have registers and varyings have semantics.
#[derive(Debug)]
pub struct Shader {
    name: String,
    stage: Stage,
    language: Language,
    sha256: String,
    source: Option<Source>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
    interface: Interface,
    table: BindingTable,
}

fn pending<T>() -> Result<T, Error> {
    Err(Error { shader: String::new(), cause: "shaders cannot be loaded yet".into() })
}

impl Shader {
    /// Loads a shader that stands alone. Whatever `source.binds` leaves open gets a register or
    /// semantic of its own.
    pub fn load(_source: &Source) -> Result<Self, Error> {
        pending()
    }

    /// Loads a port of `original`, which also suggests its stage and profile, and binds it.
    pub fn load_port(
        _source: &Source,
        _original: &Self,
        _leftovers: Leftovers,
    ) -> Result<Self, Error> {
        pending()
    }

    /// Loads an original and its port so that one set of bindings feeds both. If only the port has
    /// registers, the original is bound to those.
    pub fn load_pair(_original: &Source, _port: &Source) -> Result<(Self, Self), Error> {
        pending()
    }

    /// The same code bound anew, without compiling it again. `binds` replaces the source's.
    pub fn rebind(
        &self,
        _binds: &Binds,
        _original: Option<&Self>,
        _leftovers: Leftovers,
    ) -> Result<Self, Error> {
        pending()
    }

    /// A shader from a container in memory.
    pub fn from_dxbc(_name: impl Into<String>, _dxbc: Dxbc) -> Result<Self, Error> {
        pending()
    }

    /// A shader from assembly text in memory.
    pub fn from_assembly(_name: impl Into<String>, _text: &str) -> Result<Self, Error> {
        pending()
    }

    /// What messages call it: its path, if it has one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The language that it was loaded from.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The SHA-256 of its file, or of what it was made from, in lower-case hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// What it was loaded from, with the stage, entry point and profile that were inferred.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// Its file, then every file that it includes or imports.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What the compiler or assembler warned of.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Its bytecode, unless it is GLSL, WGSL or SPIR-V.
    pub fn dxbc(&self) -> Option<&Dxbc> {
        None
    }

    /// Its DXBC container, or its SPIR-V as the compiler gave it. Loaded with its source's `stage`,
    /// `entry` and `clip` and with [`BindingTable::binds`], these bytes give the same shader again.
    pub fn compiled(&self) -> Vec<u8> {
        Vec::new()
    }

    /// What it reads and writes.
    pub fn interface(&self) -> &Interface {
        &self.interface
    }

    /// How it was bound.
    pub fn binding_table(&self) -> &BindingTable {
        &self.table
    }

    /// Its resources on registers that `original` does not use, which have to be pinned.
    pub fn resources_beyond(&self, original: &Self) -> impl Iterator<Item = &Resource> {
        let beyond = |own: &&Resource| original.interface.resource(own.register).is_none();
        self.interface.resources.iter().filter(beyond)
    }
}

/// Makes a module of each shader, fit for its pass's state and linked to its neighbours. The same
/// shaders and state give the same `Arc`s again, cheaply.
pub fn lower(_scene: &Scene<Arc<Shader>>) -> Result<Scene<Arc<Module>>, Error> {
    pending()
}

/// Checks a module against the rules of Vulkan 1.3, with `spirv-val`.
pub fn validate(_words: &[u32]) -> Result<(), Error> {
    pending()
}
