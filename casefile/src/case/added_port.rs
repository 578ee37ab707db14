//! A port made of shader files from the command line.

use super::Case;
use crate::{
    Error, Expect, Port, Result, Side,
    document::{Key, Kind, Node, Origin},
    resolve::{locate, shader_source},
    syntax,
    write::{Toml, key, path_from, quote},
};
use d3d11::Stage;
use shaders::{Cause, Language, NameHints, Shader, Source};
use std::{
    collections::BTreeSet,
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
}

impl AddedPort {
    pub fn write(&self, toml: &mut Toml, folder: &Path) {
        toml.table(&["ports", &self.name]).set_some("like", self.table.like.as_ref().map(quote));
        for Placed { file, pass, stage } in &self.shaders {
            let pass = pass.as_ref().map_or(String::new(), |pass| format!("passes.{}.", key(pass)));
            toml.set(format!("{pass}{}", stage.prefix()), path_from(folder, file));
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
        let origin = Origin::outside("--port");
        let text = |text: &str| Node::new(&origin, Kind::Text(text.into()));
        let mut node = text("").table([]);
        for Placed { file, pass, stage } in &shaders {
            let shader = text(&file.to_string_lossy()).under(stage.prefix());
            let layer =
                pass.as_ref().map_or(shader.clone(), |pass| shader.under(pass).under("passes"));
            node = syntax::Port::overlay(&node, &layer);
        }
        if let Side::Port(model) = model {
            node = node.with("like", &text(&self.ports[model].name));
        }
        self.added.push(AddedPort {
            name: name.clone(),
            table: syntax::Port::read(&node)?,
            shaders,
        });
        self.ports.push(Port { name, description: None, expect: Expect::Equal, on_request: false });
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
        let hinted = NameHints::of(file).stage;
        let (mut placed, mut refusal) = (Vec::<Placed>::new(), None);
        let mut taken: Vec<(Stage, &Source)> = Vec::new();
        for (pass, stage, source) in
            places.iter().rev().filter(|it| hinted.is_none_or(|stage| stage == it.1))
        {
            let settings = if model == Side::Original { &Source::default() } else { source };
            let trial = Source {
                path: file.to_owned(),
                stage: Some(*stage),
                edits: Vec::new(),
                ..settings.clone()
            };
            // HLSL's `main` compiles as whatever it is asked to be, so its first stage is its only one.
            let is_guess = trial.entry.is_none()
                && !matches!(Language::of_extension(file), Some(Language::Wgsl | Language::Spirv));
            if is_guess && taken.iter().any(|(own, _)| own != stage) {
                continue;
            }
            match Shader::load(&trial) {
                Ok(_)
                    if taken
                        .iter()
                        .any(|(own, other)| own == stage && other.path != source.path) =>
                {
                    let cause = format!(
                        "several passes have a {stage} shader; add this port to {}",
                        self.path.display()
                    );
                    return Err(Error::new(file, None, cause));
                }
                Ok(_) => {
                    let pass = (plan.passes.len() > 1).then(|| (*pass).clone());
                    placed.push(Placed { file: file.to_owned(), pass, stage: *stage });
                    taken.push((*stage, source));
                }
                Err(error) if is_guess || lacks_stage(&error.cause) => {
                    refusal = refusal.or(Some(error))
                }
                Err(error) => return Err(error.into()),
            }
        }
        match refusal {
            _ if !placed.is_empty() => Ok(placed),
            Some(error) => Err(error.into()),
            None => {
                Err(Error::new(file, None, "its name gives it a stage that the case does not have"))
            }
        }
    }
}

/// Whether a file simply does not hold a stage, as opposed to holding a broken one.
pub fn lacks_stage(cause: &Cause) -> bool {
    const NO_ENTRY_POINT: &str = "X3501";
    match cause {
        Cause::Compile { messages, .. } => messages.contains(NO_ENTRY_POINT),
        cause => matches!(cause, Cause::Entry { .. } | Cause::WrongStage { .. }),
    }
}
