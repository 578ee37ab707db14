//! A loaded shader.

use crate::{
    BindingTable, Binds, Block, Cause, Effects, Error, Interface, Language, Leftovers, Resource,
    Source,
    bind::Binding,
    compile::{self, Code, Compiled},
    error::within,
    link::Lowered,
    members, sha256,
    spirv::Editor,
};
use d3d11::{Register, Stage};
use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};
use translator::{Dxbc, Interval};

/// A compiled shader in any language, whose resources have registers and varyings have semantics.
#[derive(Debug)]
pub struct Shader {
    pub(crate) compiled: Compiled,
    pub(crate) binding: Binding,
    pub(crate) lowered: Lowered,
    effects: OnceLock<Effects>,
    program: OnceLock<Result<ir::Program, ir::Error>>,
    lines: OnceLock<Vec<Option<(String, u32)>>>,
}

impl Shader {
    /// Loads a shader that stands alone. Whatever `source.binds` leaves open gets a register or
    /// semantic of its own.
    pub fn load(source: &Source) -> Result<Self, Error> {
        within(&source.path.display().to_string(), || {
            Self::bound(compile::load(source, None)?, None, Leftovers::Keep)
        })
    }

    /// Loads a port of `original`, which also suggests its stage and profile, and binds it.
    pub fn load_port(
        source: &Source,
        original: &Self,
        leftovers: Leftovers,
    ) -> Result<Self, Error> {
        let source = Source { stage: source.stage.or(Some(original.stage())), ..source.clone() };
        within(&source.path.display().to_string(), || {
            Self::bound(
                compile::load(&source, Some(&original.compiled))?,
                Some(original),
                leftovers,
            )
        })
    }

    /// Loads an original and its port so that one set of bindings feeds both. If only the port has
    /// registers, the original is bound to those.
    pub fn load_pair(original: &Source, port: &Source) -> Result<(Self, Self), Error> {
        let (original, unbound) = Self::load_unbound_pair(original, port)?;
        let port = unbound.bind_as(port, Some(&original), Leftovers::Refuse)?;
        Ok((original, port))
    }

    /// As [`load_pair`](Self::load_pair), but nothing that the port's source says of binding has been
    /// applied. [`bind_as`](Self::bind_as) does that.
    pub fn load_unbound_pair(original: &Source, port: &Source) -> Result<(Self, Self), Error> {
        let (binds, members, binds_members) = (Binds::new(), BTreeMap::new(), port.binds_members());
        let port = &Source { binds, members, by_name: false, ..port.clone() };
        // The port's name may tell which of the original's entry points is meant.
        let first =
            Self::load(original).or_else(|error| match (&*error.cause, Self::load(port)) {
                (Cause::SeveralEntries { .. } | Cause::UnknownStage, Ok(port)) => {
                    Self::load(&Source { stage: Some(port.stage()), ..original.clone() })
                }
                _ => Err(error),
            })?;
        let mut second = Self::load_port(port, &first, Leftovers::Keep)?;
        // A report shows the port's warnings alone, and each names its file.
        let grave = first.warnings().iter().filter(|it| crate::changes_meaning(it));
        let grave: Vec<_> = grave.filter(|it| !second.warnings().contains(it)).cloned().collect();
        second.compiled.warnings.extend(grave);
        if first.dxbc().is_none() && second.dxbc().is_some() {
            // A buffer that the port lacks may hold members that it has elsewhere.
            let leftovers = if binds_members { Leftovers::Keep } else { Leftovers::Refuse };
            return Ok((first.rebind(&original.binds, Some(&second), leftovers)?, second));
        }
        Ok((first, second))
    }

    /// The same code bound anew, without compiling it again. `binds` replaces the source's.
    pub fn rebind(
        &self,
        binds: &Binds,
        original: Option<&Self>,
        leftovers: Leftovers,
    ) -> Result<Self, Error> {
        let source = self.source().cloned().unwrap_or_default();
        self.bind_as(&Source { binds: binds.clone(), ..source }, original, leftovers)
    }

    /// The same code bound anew, by all that `source` says of binding.
    pub fn bind_as(
        &self,
        source: &Source,
        original: Option<&Self>,
        leftovers: Leftovers,
    ) -> Result<Self, Error> {
        let Source { binds, by_name, members, ignore_unknown_binds, .. } = source.clone();
        let mut compiled = self.compiled.clone();
        compiled.code = compiled.written.take().unwrap_or(compiled.code);
        compiled.source = compiled.source.map(|own| Source {
            binds,
            by_name,
            members,
            ignore_unknown_binds,
            ..own
        });
        within(self.name(), || Self::bound(compiled, original, leftovers))
    }

    /// Whether a bind gives a formula to a member, and not a register or a semantic to something
    /// else of that name.
    pub fn binds_member(&self, key: &str, target: &str, original: &Self) -> bool {
        let is_resource = target.parse::<Register>().is_ok()
            || original.interface().resource_named(target).is_some();
        let mut rows = self.binding_table().rows.iter().filter(|row| row.name == key);
        let is_taken = rows.any(|row| is_resource || row.target.parse::<Register>().is_err());
        let has_it = |block: &Block| block.members.iter().any(|member| block.is_key(key, member));
        // Nothing else in bytecode can be bound, so a key with a mistake in it must be refused.
        let is_meant = self.dxbc().is_some()
            && key.contains('.')
            && !is_resource
            && !["in.", "out."].iter().any(|it| key.starts_with(it));
        is_meant || !is_taken && self.blocks().iter().any(has_it)
    }

    /// A fault of its own.
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error { shader: self.name().into(), cause: Box::new(cause.into()) }
    }

    /// A shader from a container in memory.
    pub fn from_dxbc(name: impl Into<String>, dxbc: Dxbc) -> Result<Self, Error> {
        let hash = sha256(&dxbc.to_bytes());
        let code = || Ok((Code::Dxbc(Arc::new(dxbc)), Vec::new(), Vec::new()));
        Self::in_memory(name.into(), Language::Dxbc, hash, code)
    }

    /// A shader from assembly text in memory.
    pub fn from_assembly(name: impl Into<String>, text: &str) -> Result<Self, Error> {
        Self::in_memory(name.into(), Language::Assembly, sha256(text.as_bytes()), || {
            compile::assemble(text)
        })
    }

    fn in_memory(
        name: String,
        language: Language,
        sha256: String,
        code: impl FnOnce() -> Result<(Code, Vec<String>, Vec<Interval>), Cause>,
    ) -> Result<Self, Error> {
        within(&name.clone(), || {
            let (code, warnings, intervals) = code()?;
            let compiled = Compiled {
                name,
                language,
                sha256,
                source: None,
                files: Vec::new(),
                warnings,
                intervals,
                code,
                written: None,
            };
            Self::bound(compiled, None, Leftovers::Keep)
        })
    }

    fn bound(
        mut compiled: Compiled,
        original: Option<&Self>,
        leftovers: Leftovers,
    ) -> Result<Self, Cause> {
        let original = original.map(Self::interface);
        let binding = match &compiled.code {
            Code::Dxbc(dxbc) => {
                // The code runs without reflection, so damage to it only costs the names.
                let reflection = dxbc.reflection().unwrap_or_else(|error| {
                    let warning = format!("its reflection is ignored: {error}");
                    compiled.warnings.retain(|it| *it != warning);
                    compiled.warnings.push(warning);
                    None
                });
                if compiled
                    .source
                    .as_ref()
                    .is_some_and(|it| !it.binds.is_empty() && !it.ignore_unknown_binds)
                {
                    let language = compiled.language;
                    let warning = format!("binds are ignored: {language} binds by register");
                    compiled.warnings.retain(|it| *it != warning);
                    compiled.warnings.push(warning);
                }
                Binding::by_register(Interface::of_dxbc(dxbc, reflection.as_ref()), original)
            }
            Code::Spirv(module) => {
                let source = compiled.source.clone().unwrap_or_default();
                Binding::of_module(module, &source, original, leftovers)?
            }
        };
        let source = compiled.source.clone().filter(Source::binds_members);
        let shader = Self::new(compiled, binding);
        match source.zip(original) {
            Some((source, original)) => members::bind(shader, &source, original, leftovers),
            None => Ok(shader),
        }
    }

    pub(crate) fn new(compiled: Compiled, binding: Binding) -> Self {
        Self {
            compiled,
            binding,
            lowered: Lowered::default(),
            effects: OnceLock::new(),
            program: OnceLock::new(),
            lines: OnceLock::new(),
        }
    }

    pub(crate) fn with_program(self, program: Result<ir::Program, ir::Error>) -> Self {
        Self { program: program.into(), ..self }
    }

    /// What messages call it: its path, if it has one.
    pub fn name(&self) -> &str {
        &self.compiled.name
    }

    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.compiled.code.stage()
    }

    /// The language that it was loaded from.
    pub fn language(&self) -> Language {
        self.compiled.language
    }

    /// The SHA-256 of its file, or of what it was made from, in lower-case hexadecimal.
    pub fn sha256(&self) -> &str {
        &self.compiled.sha256
    }

    /// What it was loaded from, with the stage, entry point and profile that were inferred.
    pub fn source(&self) -> Option<&Source> {
        self.compiled.source.as_ref()
    }

    /// Its file, then every file that it includes or imports.
    pub fn files(&self) -> &[PathBuf] {
        &self.compiled.files
    }

    /// The text of one of its [`files`](Self::files), read again, with its source's edits.
    pub fn text_of(&self, file: &str) -> Option<String> {
        let at = self.files().iter().position(|own| own.display().to_string() == file)?;
        let edits = if at == 0 { &self.source()?.edits[..] } else { &[] };
        compile::edited(crate::read_text(&self.files()[at]).ok()?, edits).ok()
    }

    /// For assembly and HLSL, which of its [`files`](Self::files) and which line each instruction
    /// comes from. The first call compiles HLSL once more.
    pub fn lines(&self) -> &[Option<(String, u32)>] {
        self.lines.get_or_init(|| compile::lines(&self.compiled).unwrap_or_default())
    }

    /// An HLSL port of `original`, built again without optimisation, so that each step of its source
    /// keeps an instruction and a line. `None` if that moves a resource.
    pub fn unoptimised(&self, original: &Self) -> Option<Self> {
        let source = self.source().filter(|_| self.language() == Language::Hlsl)?;
        let plain =
            Self::load_port(&compile::unoptimised(source), original, Leftovers::Keep).ok()?;
        let stays = |own: &crate::Resource| {
            own.name().is_none_or(|name| {
                plain.interface().resource_named(name).is_some_and(|it| it.register == own.register)
            })
        };
        self.interface().resources.iter().all(stays).then_some(plain)
    }

    /// What the compiler or assembler warned of.
    pub fn warnings(&self) -> &[String] {
        &self.compiled.warnings
    }

    /// The literals of a listing that have six decimals, and so may have lost digits. An original's
    /// stand for intervals. A port's are what it would ship with, and so are exact.
    pub fn intervals(&self) -> &[Interval] {
        &self.compiled.intervals
    }

    /// Whether `other` is the same program, bound in the same way. Names and lines do not count.
    pub fn is_same_program(&self, other: &Self) -> bool {
        match (&self.compiled.code, &other.compiled.code) {
            (Code::Dxbc(ours), Code::Dxbc(theirs)) => {
                ours.program == theirs.program && ours.signatures == theirs.signatures
            }
            (Code::Spirv(ours), Code::Spirv(theirs)) => {
                let clip = |it: &Self| it.source().map(|source| source.clip);
                self.interface() == other.interface()
                    && self.binding.descriptors == other.binding.descriptors
                    && clip(self) == clip(other)
                    && ours.without_debug_information() == theirs.without_debug_information()
            }
            _ => false,
        }
    }

    /// Its bytecode, unless it is GLSL, WGSL or SPIR-V.
    pub fn dxbc(&self) -> Option<&Dxbc> {
        match &self.compiled.code {
            Code::Dxbc(dxbc) => Some(dxbc),
            Code::Spirv(_) => None,
        }
    }

    /// Its DXBC container, or its SPIR-V as the compiler gave it. Loaded with its source's `stage`,
    /// `entry` and `clip` and with [`BindingTable::binds`], these bytes give the same shader again.
    pub fn compiled(&self) -> Vec<u8> {
        match self.compiled.as_written() {
            Code::Dxbc(dxbc) => dxbc.to_bytes(),
            Code::Spirv(module) => {
                module.compiled.iter().flat_map(|word| word.to_le_bytes()).collect()
            }
        }
    }

    /// What it reads and writes.
    pub fn interface(&self) -> &Interface {
        &self.binding.interface
    }

    /// How it orders its work and takes derivatives.
    pub fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| match &self.compiled.code {
            Code::Dxbc(dxbc) => Effects::of_program(&dxbc.program),
            Code::Spirv(module) => {
                let mut editor = Editor::parse(&module.words).expect("an editor wrote the module");
                editor.descriptors.clone_from(&self.binding.descriptors);
                Effects::of_module(&editor)
            }
        })
    }

    /// Whether its source has a bind with this key that names something in it.
    pub fn has_bind(&self, key: &str) -> bool {
        self.binding.keys.contains(key)
    }

    /// What it computes, in its own numbering of inputs and outputs, and in Direct3D's clip space.
    pub fn program(&self) -> Result<&ir::Program, ir::Error> {
        self.program
            .get_or_init(|| crate::program::read(self, false))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// How it was bound.
    pub fn binding_table(&self) -> &BindingTable {
        &self.binding.table
    }

    /// Its resources on registers that `original` does not use, which have to be pinned.
    pub fn resources_beyond(&self, original: &Self) -> impl Iterator<Item = &Resource> {
        let beyond = |own: &&Resource| original.interface().resource(own.register).is_none();
        self.interface().resources.iter().filter(beyond)
    }
}
