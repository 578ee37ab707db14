//! Cuts a job into steps: runs of passes that need no help from the CPU in between.

use super::{Form, Planned, Work};
use crate::{Error, Job, Result};
use d3d11::{Bytes, Contents, ResourceId, Texture};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// A job under way.
pub struct Progress<'a> {
    passes: Vec<Planned<'a>>,
    /// The passes of the step in hand.
    step: std::ops::Range<usize>,
    /// For each resource, how many passes run before it is no longer needed.
    needed_until: Vec<usize>,
    read: &'a [ResourceId],
    /// The resources as they stand before the step in hand.
    pub contents: Vec<Cow<'a, Contents>>,
}

impl<'a> Progress<'a> {
    pub fn new(job: &Job<'a>, passes: Vec<Planned<'a>>) -> Result<Self> {
        let resources = &job.scene.resources;
        let mut needed_until = vec![0; resources.len()];
        for (index, pass) in passes.iter().enumerate() {
            let mut need = |id: ResourceId| needed_until[id.0] = index + 1;
            match pass {
                Planned::Work(work) => work.uses.iter().for_each(|it| need(it.form.resource)),
                Planned::Copy { from, .. } => need(*from),
            }
        }
        for id in job.read {
            let missing = || Error::Invalid(format!("the scene has no resource {} to read", id.0));
            *needed_until.get_mut(id.0).ok_or_else(missing)? = usize::MAX;
        }
        let contents = resources.iter().map(|resource| Cow::Borrowed(&resource.contents)).collect();
        Ok(Self { passes, step: 0..0, needed_until, read: job.read, contents })
    }

    /// Moves to the next step, and says whether there is one.
    pub fn advance(&mut self) -> bool {
        let mut start = self.step.end;
        while let Some(&Planned::Copy { from, to }) = self.passes.get(start) {
            self.copy(from, to);
            start += 1;
        }
        let mut written: FxHashMap<ResourceId, Vec<&Form>> = FxHashMap::default();
        let joins = self.passes[start..].iter().take_while(|pass| {
            let Planned::Work(work) = pass else { return false };
            let is_current = |form: &Form| {
                let mut earlier = written.get(&form.resource).into_iter().flatten();
                earlier.all(|&earlier| earlier == form && !form.layout.is_converted())
            };
            if !work.uses.iter().all(|it| is_current(&it.form)) {
                return false;
            }
            for output in work.uses.iter().filter(|it| it.writes) {
                let forms = written.entry(output.form.resource).or_default();
                if !forms.contains(&&output.form) {
                    forms.push(&output.form);
                }
            }
            true
        });
        self.step = start..start + joins.count();
        !self.step.is_empty()
    }

    /// The passes of the step in hand.
    pub fn step(&self) -> impl Iterator<Item = &Work<'a>> + Clone {
        self.passes[self.step.clone()].iter().filter_map(|pass| match pass {
            Planned::Work(work) => Some(&**work),
            Planned::Copy { .. } => None,
        })
    }

    /// Whether what this step leaves in a resource matters.
    pub fn is_needed(&self, id: ResourceId) -> bool {
        self.needed_until[id.0] > self.step.end
    }

    /// The resources that the job asked for.
    pub fn finish(self) -> Vec<Bytes> {
        self.read.iter().map(|id| self.contents[id.0].bytes()).collect()
    }

    fn copy(&mut self, from: ResourceId, to: ResourceId) {
        let source = &self.contents[from.0];
        self.contents[to.0] = match self.contents[to.0].desc() {
            Some(desc) if source.desc() != Some(desc) => {
                Cow::Owned(Contents::Texture(Texture { desc, bytes: source.bytes() }))
            }
            _ => source.clone(),
        };
    }
}
