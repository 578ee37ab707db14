//! Lays runs and ports over the original.

pub mod runs;

use crate::{
    Result,
    document::{FilePlace, Key, Node, Text, expand, part},
    limits,
    syntax::{self, Changes, Pass, Resources},
};
use d3d11::Stage;
use std::collections::HashSet;
use strum::VariantArray;

/// The name of the pass of a side that does not name its passes.
const ONLY_PASS: &str = "main";

/// One side of one run, with nothing evaluated or read yet.
pub struct Plan {
    pub resources: Resources,
    pub passes: Vec<(String, Pass)>,
    /// The keys of `bind` that this side states itself, rather than inherits from another.
    pub own_binds: Vec<Text>,
}

impl Plan {
    pub fn new(case: &syntax::Case, run: &[&Changes], port: &[&Changes]) -> Result<Self> {
        let empty = case.node.table([]);
        let mut layers = Layers {
            resources: part::<Resources>(&case.node),
            shared: empty.clone(),
            passes: empty,
            originals: Vec::new(),
        };
        let original = case.original.as_ref();
        layers.lay_passes(
            &original.ok_or_else(|| case.node.error("the case has no [original]"))?.node,
        );
        run.iter().try_for_each(|changes| layers.lay(changes))?;
        layers.originals = layers.shader_files().collect();
        port.iter().try_for_each(|changes| layers.lay(changes))?;

        let own: Vec<_> = match port.last() {
            Some(changes) => vec![&changes.passes],
            None => original.into_iter().chain(run.iter().map(|changes| &changes.passes)).collect(),
        };
        let resources = Resources::read(&layers.resources)?;
        check_names(&resources)?;
        let own_binds = own.into_iter().flat_map(bind_keys).cloned().collect();
        Ok(Self { resources, passes: layers.finish()?, own_binds })
    }

    /// The pass that stands for a port's pass of this name.
    pub fn counterpart(&self, name: &str) -> Option<usize> {
        let named = self.passes.iter().position(|(own, _)| own == name);
        named.or((self.passes.len() == 1).then_some(0))
    }
}

fn bind_keys(side: &syntax::Passes) -> impl Iterator<Item = &Text> {
    let passes = side.passes.iter().map(|(_, pass)| pass).chain([&side.shared]);
    passes.flat_map(|pass| {
        pass.bind.names().chain(pass.shaders().flat_map(|(_, shader)| shader.bind.names()))
    })
}

fn check_names(resources: &Resources) -> Result<()> {
    let mut seen = HashSet::new();
    match resources.names().find(|name| !seen.insert(&***name)) {
        Some(name) => Err(name.error(format!("`{name}` already names another resource"))),
        None => Ok(()),
    }
}

struct Layers {
    resources: Node,
    /// The keys beside `passes`.
    shared: Node,
    /// Each named pass, with the shared keys worked in.
    passes: Node,
    /// Where the original's shader files are named, once ports are being laid.
    originals: Vec<FilePlace>,
}

impl Layers {
    fn lay(&mut self, changes: &Changes) -> Result<()> {
        changes.unset.iter().try_for_each(|path| self.unset(path))?;
        self.resources = Resources::overlay(&self.resources, &part::<Resources>(&changes.node));
        self.lay_passes(&changes.node);
        match self.passes.entries().len() {
            ..=limits::KEYS => Ok(()),
            _ => Err(changes.node.error(format!("a side may have {} passes", limits::KEYS))),
        }
    }

    fn lay_passes(&mut self, layer: &Node) {
        let shared = part::<Pass>(layer);
        self.shared = self.overlay(&self.shared, &shared);
        self.passes = self.map_passes(|pass| self.overlay(pass, &shared));
        for (name, top) in layer.get("passes").map_or(&[][..], Node::entries) {
            let pass = self.overlay(self.passes.get(name).unwrap_or(&self.shared), top);
            self.passes = self.passes.with(name, &pass);
        }
    }

    /// A port's own shader keeps the slots of the original's, and nothing else of it.
    fn overlay(&self, base: &Node, top: &Node) -> Node {
        let mut base = base.clone();
        for stage in Stage::VARIANTS.iter().map(|stage| stage.prefix()) {
            let is_originals = file_of(&base, stage).is_some_and(|it| self.originals.contains(&it));
            if let Some(shader) =
                base.get(stage).filter(|_| is_originals && file_of(top, stage).is_some())
            {
                base = base.with(stage, &shader.filter(|key| key == "bind"));
            }
        }
        if top.entries().is_empty() && !base.entries().is_empty() {
            base
        } else {
            Pass::overlay(&base, top)
        }
    }

    fn map_passes(&self, change: impl Fn(&Node) -> Node) -> Node {
        self.passes
            .table(self.passes.entries().iter().map(|(name, pass)| (name.clone(), change(pass))))
    }

    fn all_passes(&self) -> impl Iterator<Item = &Node> {
        self.passes.entries().iter().map(|(_, pass)| pass).chain([&self.shared])
    }

    fn shader_files(&self) -> impl Iterator<Item = FilePlace> {
        self.all_passes()
            .flat_map(|pass| Stage::VARIANTS.iter().filter_map(|it| file_of(pass, it.prefix())))
    }

    fn unset(&mut self, path: &Text) -> Result<()> {
        if let Some(resources) = self.resources.without(path) {
            self.resources = resources;
        } else if let Some(rest) = self.passes.under("passes").without(path) {
            self.passes = rest.get("passes").cloned().unwrap_or(rest);
        } else if self.all_passes().any(|pass| pass.without(path).is_some()) {
            let without = |pass: &Node| pass.without(path).unwrap_or_else(|| pass.clone());
            (self.shared, self.passes) = (without(&self.shared), self.map_passes(without));
        } else {
            return Err(path.error(format!("`{path}` cannot be unset, since nothing sets it")));
        }
        Ok(())
    }

    fn finish(&self) -> Result<Vec<(String, Pass)>> {
        if self.passes.entries().is_empty() {
            return Ok(vec![(ONLY_PASS.into(), read_pass(&self.shared, None)?)]);
        }
        let passes = self.passes.entries().iter();
        passes
            .map(|(name, pass)| Ok((name.to_string(), read_pass(pass, Some(&self.shared))?)))
            .collect()
    }
}

fn file_of(pass: &Node, stage: &str) -> Option<FilePlace> {
    Some(expand::<syntax::Shader>(pass.get(stage)?).get("file")?.origin.clone())
}

/// Reads a pass, without the `shared` keys that are meant for passes of another kind.
fn read_pass(pass: &Node, shared: Option<&Node>) -> Result<Pass> {
    let (kind, applies): (_, fn(&str) -> bool) = match (pass.get("copy"), pass.get("cs")) {
        (Some(_), _) => ("a copy", |key| ["copy", "reset"].contains(&key)),
        (_, Some(_)) => ("a dispatch", |key| ["cs", "dispatch", "bind", "reset"].contains(&key)),
        _ => ("a draw", |key| key != "dispatch"),
    };
    for (key, value) in pass.entries().iter().filter(|(key, _)| !applies(key)) {
        if shared.and_then(|shared| shared.get(key)).is_none_or(|it| it.origin != value.origin) {
            return Err(
                value.error(format!("`{key}` has no meaning in {kind}; remove or `unset` it"))
            );
        }
    }
    Pass::read(&pass.filter(applies))
}
