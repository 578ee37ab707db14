//! Writes two sides that were built in memory as a case that builds them again.

use super::{Keys, Toml, distinct, inline, list, pass, quote, resources, side::Side};
use crate::{Channels, FILE_NAME, Setup, Tolerance, syntax::NOTHING};
use d3d11::{Binding, Bound, Contents, Pass, ResourceId, Sampler, Texture};
use shaders::Shader;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

/// An original and its port, to be saved as a case that gives the same scenes and comparisons.
///
/// Shaders that came from files are named by their paths, so that the case sees a repaired port.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    /// What the case says about itself.
    pub description: &'a str,
    /// The original.
    pub original: &'a Setup,
    /// The port, which the case calls `port`.
    pub port: &'a Setup,
}

impl Replay<'_> {
    /// The files of a case that is to be saved in `folder`, by paths relative to it. `case.toml`
    /// comes last, so that writing them in order never leaves a case without its data.
    pub fn files(&self, folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
        let mut writer =
            Writer { toml: Toml::case(), folder, files: BTreeMap::new(), samplers: Vec::new() };
        writer.toml.set("description", quote(self.description));
        let (original, port) = (Side::new(self.original), Side::new(self.port));
        writer.comparisons(&original);
        original.resources().for_each(|id| writer.resource(&[], &original, id));
        writer.passes(&["original"], &original, true);

        let namesake =
            |id| original.resources().find(|&theirs| original.name(theirs) == port.name(id));
        let own: Vec<_> = port
            .resources()
            .filter(|&id| namesake(id).is_none_or(|it| original.state(it) != port.state(id)))
            .collect();
        let replaced = own
            .iter()
            .filter_map(|&id| namesake(id))
            .map(|id| format!("{}.{}", original.kind(id), original.name(id)));
        writer
            .toml
            .table(&["ports", "port"])
            .set("unset", list(["passes".into()].into_iter().chain(replaced).map(quote)));
        own.into_iter().for_each(|id| writer.resource(&["ports", "port"], &port, id));
        writer.passes(&["ports", "port"], &port, false);

        for (name, sampler) in &writer.samplers {
            writer.toml.table(&["samplers", name]).set_all(resources::sampler(sampler).0);
        }
        let case = (FILE_NAME.into(), String::from(writer.toml).into_bytes());
        writer.files.into_iter().map(|(name, bytes)| (name.into(), bytes)).chain([case]).collect()
    }
}

fn tolerance(Tolerance { absolute, relative, ulps }: Tolerance) -> String {
    inline([
        ("absolute", format!("{absolute:?}")),
        ("relative", format!("{relative:?}")),
        ("ulps", ulps.to_string()),
    ])
}

struct Writer<'a> {
    toml: Toml,
    folder: &'a Path,
    files: BTreeMap<String, Vec<u8>>,
    samplers: Vec<(String, Sampler)>,
}

impl Writer<'_> {
    /// Adds a file, named by its contents so that no two can clash.
    fn file(&mut self, bytes: &[u8], extension: &str) -> String {
        let name = format!("{}.{extension}", &shaders::sha256(bytes)[..16]);
        self.files.entry(name.clone()).or_insert_with(|| bytes.to_vec());
        quote(name)
    }

    fn comparisons(&mut self, side: &Side) {
        let vertices = match &side.setup.vertex_outputs {
            None => Keys::default().with("skip", true),
            Some(outputs) => {
                Keys::default().with_some("tolerance", outputs.tolerance.map(tolerance)).with_some(
                    "ignore",
                    (!outputs.ignore.is_empty()).then(|| list(outputs.ignore.iter().map(quote))),
                )
            }
        };
        self.toml.table(&["vertex_outputs"]).set_all(vertices.0);
        let written = side.written();
        for id in side.resources() {
            let keys = match side
                .setup
                .outputs
                .iter()
                .find(|output| output.resource == id && output.compared)
            {
                Some(output) => Keys::default()
                    .unless("channels", output.channels, Channels::ALL, quote)
                    .with_some("rgb", output.tolerance.map(tolerance))
                    .with_some("alpha", output.alpha_tolerance.map(tolerance))
                    .with_some("ordered", side.desc(id).is_none().then_some(output.ordered)),
                None if written.contains(&id) => Keys::default().with("skip", true),
                None => continue,
            };
            self.toml.table(&["compare", side.name(id)]).set_all(keys.0);
        }
    }

    fn resource(&mut self, owner: &[&str], side: &Side, id: ResourceId) {
        self.toml.table(&[owner, &[side.kind(id), side.name(id)]].concat());
        let keys = match side.contents(id) {
            Contents::Cleared(desc, clear) => {
                resources::texture(desc).with("clear", resources::clear(desc, *clear))
            }
            Contents::Texture(Texture { desc, bytes }) => {
                resources::texture(desc).with("file", self.file(bytes, "bin")).with("offset", 0)
            }
            Contents::Buffer(bytes) => {
                let (layout, rows) = resources::buffer(&side.records(id, bytes));
                self.toml.set_all(layout);
                let keys = Keys::default().with_some("counter", side.counter(id));
                match rows {
                    Some(rows) => keys.with("rows", rows),
                    None => keys.with("file", self.file(bytes, "bin")),
                }
            }
        };
        self.toml.set_all(keys.0);
    }

    fn passes(&mut self, owner: &[&str], side: &Side, is_pinned: bool) {
        let mut taken = BTreeSet::new();
        for (index, pass) in side.setup.scene.passes.iter().enumerate() {
            let name = distinct(
                side.setup.pass_names.get(index).map_or("main", String::as_str),
                &mut taken,
            );
            let path = [owner, &["passes", &name]].concat();
            let keys = match pass {
                Pass::Draw { draw, .. } => pass::draw(draw, side),
                Pass::Dispatch { groups, .. } => Keys::default().with("dispatch", list(groups)),
                Pass::Copy { from, to } => Keys::default().with(
                    "copy",
                    inline([("from", quote(side.name(*from))), ("to", quote(side.name(*to)))]),
                ),
            };
            self.toml.table(&path).set_all(keys.0);
            for bound in pass.stages() {
                let keys = self.shader(bound, is_pinned);
                self.toml.table(&[&path[..], &[bound.stage.prefix()]].concat()).set_all(keys.0);
                let slots = self.slots(bound, side);
                self.toml.set_all(
                    slots
                        .into_iter()
                        .map(|(register, view)| (format!("bind.{}", super::key(&register)), view)),
                );
            }
        }
    }

    fn shader(&mut self, bound: &Bound<Arc<Shader>>, is_pinned: bool) -> Keys {
        let shader = &bound.shader;
        let keys = match shader.source() {
            Some(source) => pass::source(source, self.folder)
                .with_some("sha256", is_pinned.then(|| quote(shader.sha256()))),
            None => Keys::default().with("file", self.file(&shader.compiled(), "dxbc")),
        };
        pass::with_binds(keys, shader)
    }

    fn slots(&mut self, bound: &Bound<Arc<Shader>>, side: &Side) -> Vec<(String, String)> {
        let used =
            bound.shader.interface().resources.iter().map(|slot| (slot.register, quote(NOTHING)));
        let mut slots: BTreeMap<_, _> = used.collect();
        for (&register, binding) in &bound.bindings {
            let view = match binding {
                Binding::Texture(view) => pass::texture_view(view, side).short(),
                Binding::Buffer(view) => {
                    let keys = Keys::default().with("resource", quote(side.name(view.resource)));
                    let keys = keys
                        .with_some("format", view.format.map(quote))
                        .nonzero("offset", view.bytes.start);
                    keys.with("size", view.bytes.len()).short()
                }
                Binding::Sampler(sampler) => quote(self.sampler(sampler)),
            };
            slots.insert(register, view);
        }
        slots.into_iter().map(|(register, view)| (register.to_string(), view)).collect()
    }

    fn sampler(&mut self, sampler: &Sampler) -> &str {
        let index =
            self.samplers.iter().position(|(_, own)| own == sampler).unwrap_or(self.samplers.len());
        if index == self.samplers.len() {
            self.samplers.push((format!("sampler#{index}"), *sampler));
        }
        &self.samplers[index].0
    }
}
