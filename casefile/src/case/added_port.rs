//! A port made of shader files from the command line.

use super::Case;
use crate::{
    Error, Expect, Port, Result, Side,
    document::{FilePlace, Key, Kind, Node},
    holdings::{held, is_module},
    resolve::{locate, shader_source},
    syntax,
    write::{Keys, Toml, key, path_from, quote},
};
use d3d11::Stage;
use shaders::{Language, NameHints, Shader, Source};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

pub struct AddedPort {
    pub name: String,
    pub table: syntax::Port,
    shaders: Vec<Placed>,
}

/// A file, and the stage of the pass that it runs in; of the only pass if `None`.
struct Placed {
    file: PathBuf,
    pass: Option<String>,
    stage: Stage,
    /// Its entry point, if that is not the one that the model states.
    entry: Option<String>,
}

impl Placed {
    /// The dotted key of its table within the port's.
    fn key(&self) -> String {
        let pass = self.pass.as_ref().map(|pass| format!("passes.{}.", key(pass)));
        pass.unwrap_or_default() + self.stage.prefix()
    }
}

impl AddedPort {
    pub fn write(&self, toml: &mut Toml, folder: &Path) {
        toml.table(&["ports", &self.name]).set_some("like", self.table.like.as_ref().map(quote));
        for placed in &self.shaders {
            let keys = Keys::default().with("file", path_from(folder, &placed.file));
            toml.set(
                placed.key(),
                keys.with_some("entry", placed.entry.as_ref().map(quote)).short(),
            );
        }
    }
}

impl Case {
    /// Adds a port from shader files, with the settings of a fitting port or else of the original.
    pub fn add_port(&mut self, files: &[PathBuf]) -> Result<Side> {
        let name =
            files.iter().map(|file| file.display().to_string()).collect::<Vec<_>>().join(" + ");
        let model = self.model_for(files)?;
        let mut shaders: Vec<Placed> = Vec::new();
        for file in files {
            for placed in self.place(file, model)? {
                if let Some(other) =
                    shaders.iter().find(|it| (&it.pass, it.stage) == (&placed.pass, placed.stage))
                {
                    let cause = format!(
                        "{} is the port's {} shader already",
                        other.file.display(),
                        other.stage
                    );
                    return Err(Error::new(file, None, cause));
                }
                shaders.push(placed);
            }
        }
        // With no folder in its origin, a path counts from the current one.
        let origin = FilePlace::outside("--port");
        let text = |text: &str| Node::new(&origin, Kind::Text(text.into()));
        let mut node = text("").table([]);
        for Placed { file, pass, stage, entry } in &shaders {
            let shader = text(&file.to_string_lossy()).under("file");
            let shader =
                entry.iter().fold(shader, |shader, entry| shader.with("entry", &text(entry)));
            let shader = shader.under(stage.prefix());
            let layer =
                pass.as_ref().map_or(shader.clone(), |pass| shader.under(pass).under("passes"));
            node = syntax::Port::overlay(&node, &layer);
        }
        let mut whose = "the original".to_owned();
        if let Side::Port(model) = model {
            node = node.with("like", &text(&self.ports[model].name));
            whose = format!("the port `{}`", self.ports[model].name);
        }
        let keys: Vec<_> = shaders.iter().map(Placed::key).collect();
        let description = Some(format!("In place of {} of {whose}", keys.join(" and ")));
        self.added.push(AddedPort {
            name: name.clone(),
            table: syntax::Port::read(&node)?,
            shaders,
        });
        self.ports.push(Port { name, description, expect: Expect::Equal, on_request: false });
        Ok(Side::Port(self.ports.len() - 1))
    }

    /// The first right port that has a shader of its own in the language of the files.
    fn model_for(&self, files: &[PathBuf]) -> Result<Side> {
        let Some(language) = files.iter().find_map(|file| Language::of_extension(file)) else {
            return Ok(Side::Original);
        };
        let shaders = |side| -> Result<BTreeSet<_>> {
            let plan = self.plan(0, side)?;
            let all = plan.passes.iter().flat_map(|(_, pass)| pass.shaders());
            Ok(all.filter_map(|(_, shader)| locate(shader.file.as_ref()?).ok()).collect())
        };
        let originals = shaders(Side::Original)?;
        for port in (0..self.ports.len()).filter(|&port| self.ports[port].expect == Expect::Equal) {
            let own = shaders(Side::Port(port))?;
            if own.difference(&originals).any(|file| Language::of_extension(file) == Some(language))
            {
                return Ok(Side::Port(port));
            }
        }
        Ok(Side::Original)
    }

    /// The stages that a file holds, and the passes that they belong to.
    fn place(&self, file: &Path, model: Side) -> Result<Vec<Placed>> {
        let plan = self.plan(0, model)?;
        let all = plan.passes.iter().flat_map(|(name, pass)| {
            pass.shaders().map(move |(stage, shader)| (name, stage, shader))
        });
        let mut places = all
            .map(|(pass, stage, shader)| Ok((pass, stage, shader_source(shader, stage)?)))
            .collect::<Result<Vec<_>>>()?;
        let is_namesake = |source: &Source| source.path.file_name() == file.file_name();
        if places.iter().any(|(.., source)| is_namesake(source)) {
            places.retain(|(.., source)| is_namesake(source));
        }
        // A module says what it holds, whatever its name.
        let hinted = NameHints::of(file).stage.filter(|_| !is_module(Language::of_file(file)));
        places.retain(|&(_, stage, _)| hinted.is_none_or(|hinted| hinted == stage));
        if places.is_empty() {
            let cause = "its name gives it a stage that the case does not have";
            return Err(Error::new(file, None, cause));
        }
        // A `main` that could be either is more likely a pixel shader.
        places.reverse();
        let candidate = |(_, stage, source): &(_, Stage, Source)| {
            let settings = if model == Side::Original { Source::default() } else { source.clone() };
            Source { path: file.to_owned(), stage: Some(*stage), edits: Vec::new(), ..settings }
        };
        let candidates: Vec<_> = places.iter().map(candidate).collect();
        let mut found = held(&candidates, Shader::load)?;
        found.sort_by_key(|&(at, _)| Reverse(at));

        let mut replaced = BTreeMap::new();
        let placed = |(at, shader): (usize, Shader)| {
            let (pass, stage, source) = &places[at];
            if *replaced.entry(*stage).or_insert(&source.path) != &source.path {
                let case = self.path.display();
                let cause =
                    format!("several passes have a {stage} shader; add this port to {case}");
                return Err(Error::new(file, None, cause));
            }
            let (own, stated) =
                (shader.source().and_then(|it| it.entry.clone()), &candidates[at].entry);
            Ok(Placed {
                file: file.to_owned(),
                pass: (plan.passes.len() > 1).then(|| (*pass).clone()),
                stage: *stage,
                entry: own.filter(|own| stated.as_ref().is_some_and(|stated| stated != own)),
            })
        };
        found.into_iter().map(placed).collect()
    }
}
