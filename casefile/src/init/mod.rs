//! Drafts a first case from shader files, or from one draw of a frame dump.
//!
//! Whatever the dump does not hold gets a stand-in, and is listed as an assumption.

mod captured;
mod captured_geometry;
mod dump;
mod members;
mod pass;
mod sides;
mod stand_ins;
mod usage;

pub use dump::Dump;

use crate::{
    FILE_NAME, Result,
    syntax::NOTHING,
    write::{self, Keys, Toml, distinct, key, list, quote, slot_name},
};
use d3d11::Stage;
use shaders::{BindingReason, Resource, Shader, Source};
use sides::Sides;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};
use usage::Usage;

/// What a case is drafted from.
#[derive(Clone, Copy)]
pub struct Init<'a> {
    /// Shader files, each with its options as an original and as a port. The first for a stage is
    /// the original, in place of the dump's; a second, or source after bytecode, is the port.
    pub files: &'a [[Source; 2]],
    /// Further shaders of the port.
    pub port: &'a [Source],
    /// The draw that gives the inputs.
    pub dump: Option<&'a Dump>,
}

/// A case that is ready to be saved.
#[derive(Debug)]
pub struct Draft {
    /// Its files, by paths relative to its folder; `case.toml` is the last.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The files of its shaders, with all that they include.
    pub sources: Vec<PathBuf>,
    /// What had to be made up, as the case lists it too.
    pub assumptions: Vec<String>,
    /// Whether it has a port.
    pub has_port: bool,
}

impl Init<'_> {
    /// Drafts a case that is to be saved in `folder`.
    pub fn draft(self, folder: &Path) -> Result<Draft> {
        let sides = Sides::load(self)?;
        let mut drafter = Drafter {
            folder,
            dump: self.dump,
            usage: Usage::of(&sides),
            resources: Toml::default(),
            names: [NOTHING.into()].into(),
            shared: Vec::new(),
            stand_ins: Vec::new(),
            assumptions: Vec::new(),
            files: Vec::new(),
        };
        let mut passes = Toml::default();
        let keys = drafter.pass(&sides.originals)?;
        passes.table(&["original"]).set_all(keys.0);
        for shader in &sides.originals {
            let keys = drafter
                .shader(shader)
                .with_some("sha256", shader.source().map(|_| quote(shader.sha256())));
            passes.table(&["original", shader.stage().prefix()]).set_all(keys.0);
            for resource in &shader.interface().resources {
                drafter.bind(shader, resource, &mut passes)?;
            }
        }
        drafter.port(&sides, &mut passes)?;
        Ok(drafter.finish(&passes, &sides))
    }
}

/// A draft in the making.
struct Drafter<'a> {
    folder: &'a Path,
    dump: Option<&'a Dump>,
    usage: Usage,
    /// The tables of the resources.
    resources: Toml,
    names: BTreeSet<String>,
    /// The stand-in of each slot, for other stages that declare the same.
    shared: Vec<(Resource, String)>,
    stand_ins: Vec<String>,
    assumptions: Vec<String>,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Drafter<'_> {
    fn assume(&mut self, text: impl Into<String>) {
        let text = text.into();
        if !self.assumptions.contains(&text) {
            self.assumptions.push(text);
        }
    }

    /// Starts the table of a new resource, and returns its name.
    fn start(&mut self, kind: &str, name: &str) -> String {
        let name = distinct(name, &mut self.names);
        self.resources.table(&[kind, &name]);
        name
    }

    /// Adds a file beside the case, and returns its name in quotes.
    fn add_file(&mut self, name: String, bytes: Vec<u8>) -> String {
        self.files.push((PathBuf::from(&name), bytes));
        quote(name)
    }

    fn shader(&mut self, shader: &Shader) -> Keys {
        let Some(source) = shader.source() else {
            return Keys::default()
                .with("file", self.add_file(shader.name().into(), shader.compiled()));
        };
        let keys = write::source(source, self.folder);
        match source.binds.is_empty() {
            true => keys.nonzero("by_name", source.by_name),
            false => write::with_binds(keys, shader),
        }
    }

    /// Gives a slot what the dump has in it, or else a stand-in.
    fn bind(&mut self, shader: &Shader, resource: &Resource, toml: &mut Toml) -> Result<()> {
        let view = match self.captured(shader.stage(), resource)? {
            Some(view) => view,
            None => quote(self.stand_in(shader, resource)),
        };
        toml.set(format!("bind.{}", key(&slot_name(shader, resource))), view);
        Ok(())
    }

    fn port(&mut self, sides: &Sides, toml: &mut Toml) -> Result<()> {
        toml.gap().comment("A port states only what differs from the original.");
        if sides.port.is_empty() {
            let last = sides.originals.last().map_or(Stage::Pixel, Shader::stage);
            toml.comment(format!("[ports.mine]\n{} = \"port.hlsl\"", last.prefix()));
        }
        for shader in &sides.port {
            toml.table(&["ports", "mine", shader.stage().prefix()]).set_all(self.shader(shader).0);
            let Some(original) = sides.original(shader.stage()) else { continue };
            if shader.source().is_some_and(|it| it.by_name) {
                self.assume("the port has its own layout, so its members get the values of the original's of the same names");
            } else if shader.dxbc().is_none() && !shader.misplaced_members(original).is_empty() {
                toml.set("by_name", "true");
                self.assume("the port has its own layout, and you will state its members that have no namesake under `members`");
            }
            let rows = &shader.binding_table().rows;
            let is_own = |slot: &&Resource| match shader.dxbc() {
                Some(_) => original.interface().resource(slot.register).is_none(),
                None => rows.iter().any(|row| {
                    row.reason == BindingReason::Own && row.target == slot.register.to_string()
                }),
            };
            for resource in shader.interface().resources.iter().filter(is_own) {
                let name = self.stand_in(shader, resource);
                self.assume(format!("only the port reads `{name}`; give it the values at which the port is to equal the original"));
                toml.set(format!("bind.{}", key(&slot_name(shader, resource))), quote(name));
            }
        }
        Ok(())
    }

    fn finish(mut self, passes: &Toml, sides: &Sides) -> Draft {
        if !self.stand_ins.is_empty() {
            self.assumptions
                .insert(0, format!("the contents of {} are made up", self.stand_ins.join(", ")));
        }
        let mut toml = Toml::case();
        toml.set_some(
            "description",
            self.dump.map(|dump| quote(format!("Draw {} of a frame dump", dump.draw()))),
        );
        toml.gap().comment("A first draft. It assumes that:");
        self.assumptions.iter().for_each(|text| _ = toml.comment(format!("  - {text}")));
        toml.comment("A verdict holds for these inputs only, so put real ones in their place.");
        toml.comment("`dxparity schema case` describes every key.");
        toml.table(&["marks"]).set("stand_in", list(self.stand_ins.iter().map(quote)));
        toml.append(&self.resources).append(passes);
        self.files.push((FILE_NAME.into(), String::from(toml).into_bytes()));
        let shaders = sides.originals.iter().chain(&sides.port);
        let sources = shaders.flat_map(Shader::files).cloned().collect();
        Draft {
            files: self.files,
            sources,
            assumptions: self.assumptions,
            has_port: !sides.port.is_empty(),
        }
    }
}
