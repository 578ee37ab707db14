//! Turns one side of one run into a [`Setup`]: evaluates its formulas, reads its files, loads its
//! shaders, and checks that they fit each other.

mod buffer;
mod csv;
mod layout;
mod outputs;
mod passes;
mod recipe;
mod resource;
mod scope;
mod stages;
mod state;
mod store;
mod texture;
mod vertices;
mod views;

pub use outputs::{measured_frame, measured_output};
pub use recipe::Recipes;
pub use scope::{Scope, reals};
pub use stages::shader_source;
pub use store::{Memo, Store, locate};
pub use vertices::{MAX_STRIDE, SLOTS};

use crate::{
    InputFile, Result, Run, Setup,
    document::Text,
    limits,
    plan::Plan,
    syntax::{self, COUNTER},
};
use d3d11::{Contents, Pass, ResourceId};
use outputs::Wanted;
use resource::{Data, Loaded};
use shaders::Shader;
use stages::Stages;
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

/// What all sides of a run have in common.
pub struct WholeRun<'a> {
    pub case: &'a syntax::Case,
    pub runs: &'a [Run],
    /// Its place among `runs`.
    pub index: usize,
    /// The measurements that read its outputs.
    pub readers: Vec<&'a syntax::Measure>,
    /// Gives the plan of each of its ports.
    pub ports: &'a dyn Fn() -> Vec<Arc<Plan>>,
}

/// The setup of a port, or without one of the original.
pub fn setup(run: &WholeRun, original_scope: &Scope, port_scope: Option<&Scope>) -> Result<Setup> {
    let original = Stages::load(original_scope, None)?;
    let port = port_scope.map(|scope| Stages::load(scope, Some(&original))).transpose()?;
    let (scope, stages) =
        (port_scope.unwrap_or(original_scope), port.as_ref().unwrap_or(&original));

    let frames = outputs::frames(run.case, original_scope)?;
    let mut wanted = outputs::wanted(run, original_scope, &original)?;
    let mut builder = Builder {
        scope: scope.in_frame(0),
        is_original: port.is_none(),
        setup: Setup {
            vertex_outputs: outputs::vertex_outputs(run.case, original_scope)?,
            ..Setup::default()
        },
        files: stages.files.clone(),
        added: HashMap::new(),
        bytes: 0,
    };
    let mut written = 0;
    for frame in 0..frames {
        builder.scope = builder.scope.in_frame(frame);
        for ((name, pass), staged) in stages.plan.passes.iter().zip(&stages.passes) {
            let name = if frames == 1 { name.clone() } else { format!("{name}@{frame}") };
            pass.reset.iter().try_for_each(|resource| builder.reset(resource))?;
            let built = builder.pass(pass, staged)?;
            let size =
                |id: &ResourceId| builder.setup.scene.resources[id.0].contents.byte_len() as u64;
            written += built.written().iter().map(size).sum::<u64>();
            if written > limits::WRITTEN_BYTES {
                let most = limits::WRITTEN_BYTES >> 30;
                return Err(pass.node.error(format!(
                    "the passes of a side may write to {most} GiB in all; use fewer frames or smaller targets"
                )));
            }
            builder.push(name, built);
            if builder.setup.scene.passes.len() > limits::PASSES {
                return Err(pass
                    .node
                    .error(format!("a side may have {} passes over all frames", limits::PASSES)));
            }
        }
        for wanted in wanted.iter_mut().filter(|wanted| wanted.frame == frame) {
            builder.place(wanted, frame + 1 == frames)?;
        }
    }
    let outputs = wanted.into_iter().map(|wanted| wanted.output).collect();
    Ok(Setup { outputs, files: builder.files.into_iter().collect(), ..builder.setup })
}

/// A setup in the making.
struct Builder<'a> {
    /// That of the current frame.
    scope: Scope<'a>,
    is_original: bool,
    setup: Setup,
    files: BTreeSet<InputFile>,
    /// The resources of the scene, by their names there.
    added: HashMap<String, ResourceId>,
    bytes: u64,
}

impl Builder<'_> {
    fn push(&mut self, name: String, pass: Pass<Arc<Shader>>) {
        self.setup.pass_names.push(name);
        self.setup.scene.passes.push(pass);
    }

    /// The scene's resource called `name`, which is added if it is new.
    fn add(
        &mut self,
        name: String,
        contents: impl FnOnce() -> Contents,
        at: &Text,
    ) -> Result<ResourceId> {
        if let Some(&id) = self.added.get(&name) {
            return Ok(id);
        }
        let contents = contents();
        self.bytes += contents.byte_len() as u64;
        if self.bytes > limits::SCENE_BYTES {
            return Err(at.error(format!(
                "a side may have {} GiB of resources over all frames",
                limits::SCENE_BYTES >> 30
            )));
        }
        let id = self.setup.scene.add(&name, contents);
        self.added.insert(name, id);
        Ok(id)
    }

    /// A resource of the case. One whose formulas use `frame` is a new one in each frame.
    fn resource(&mut self, name: &Text) -> Result<(ResourceId, Arc<Loaded>)> {
        let loaded = self.scope.resource(name)?;
        let own = match self.scope.frame {
            frame @ 1.. if loaded.depends.on_frame => format!("{name} in frame {frame}"),
            _ => name.to_string(),
        };
        let id = self.add(own, || loaded.contents(), name)?;
        if let Data::Buffer(records) = &loaded.data {
            self.setup.records.entry(id).or_insert_with(|| records.clone());
        }
        self.files.extend(loaded.file.clone());
        Ok((id, loaded))
    }

    /// The counter of a buffer, if it has one.
    fn counter(&mut self, buffer: &Text) -> Result<Option<ResourceId>> {
        let table = self.scope.plan.resources.buffers.find(buffer);
        let Some(start) =
            table.map_or(Ok(None), |table| self.scope.whole::<u32>(&table.counter))?
        else {
            return Ok(None);
        };
        let (owner, _) = self.resource(buffer)?;
        let name = format!("{}{COUNTER}", self.setup.scene.resources[owner.0].name);
        self.add(name, || Contents::Buffer(vec![start].into()), buffer).map(Some)
    }

    /// The counter that `NAME.counter` stands for; `None` for any other name.
    fn named_counter(&mut self, name: &Text) -> Result<Option<ResourceId>> {
        let is_resource = self.scope.plan.resources.definition(name).is_some();
        let Some(buffer) = name.strip_suffix(COUNTER).filter(|_| !is_resource) else {
            return Ok(None);
        };
        let counter = self.counter(&Text::new(&name.origin, buffer))?;
        counter.map(Some).ok_or_else(|| name.error(format!("`{buffer}` has no `counter`")))
    }

    /// Another resource that starts as `of` does.
    fn twin(&mut self, of: ResourceId, suffix: &str, at: &Text) -> Result<ResourceId> {
        let d3d11::Resource { name, contents } = self.setup.scene.resources[of.0].clone();
        let twin = self.add(format!("{name}{suffix}"), || contents, at)?;
        if let Some(records) = self.setup.records.get(&of) {
            self.setup.records.insert(twin, records.clone());
        }
        Ok(twin)
    }

    fn reset(&mut self, name: &Text) -> Result<()> {
        for to in [Some(self.resource(name)?.0), self.counter(name)?].into_iter().flatten() {
            let from = self.twin(to, " as stated", name)?;
            self.push(format!("reset {name}"), Pass::Copy { from, to });
        }
        Ok(())
    }

    /// Finds an output in the scene. Before the last frame, that takes a copy of it.
    fn place(
        &mut self,
        Wanted { resource: name, frame, output }: &mut Wanted,
        is_last: bool,
    ) -> Result<()> {
        (output.resource, output.counter) = (self.resource(name)?.0, self.counter(name)?);
        for id in [&mut output.resource].into_iter().chain(&mut output.counter).filter(|_| !is_last)
        {
            let to = self.twin(*id, &format!("@{frame}"), name)?;
            self.push(format!("keep {}", output.name), Pass::Copy { from: *id, to });
            *id = to;
        }
        Ok(())
    }
}
