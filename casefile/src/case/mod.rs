//! A case: its runs and ports, and the way from them to something that can be executed.

mod added_port;
mod choice;
mod focus;
mod measurements;
mod read;
mod sweeps;

pub use choice::{Chosen, Ports};

use crate::{
    Expect, FILE_NAME, Label, Mark, Measurement, Overrides, Port, Recipe, Records, Result, Run,
    Setup, Side, Sides,
    document::{FilePlace, Key, Text},
    limits,
    plan::{Plan, runs},
    resolve::{self, Memo, Scope, Store},
    syntax,
};
use d3d11::ResourceId;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Whether a path is named as a case file is.
pub fn is_case_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a path ends in a file's name, which on Windows may have any letter case.
pub fn has_name(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|own| own == name || cfg!(windows) && own.eq_ignore_ascii_case(name))
}

/// A case file. Nothing but TOML is read until a side is resolved. `Send + Sync`.
pub struct Case {
    /// The file.
    pub path: PathBuf,
    /// What reports call it.
    pub name: String,
    /// What it says about itself.
    pub description: Option<String>,
    /// Its labels, in the order written.
    pub labels: Vec<(String, Label)>,
    /// Where its inputs come from.
    pub marks: Vec<(String, Mark)>,
    /// Its runs; at least one.
    pub runs: Vec<Run>,
    /// Its ports.
    pub ports: Vec<Port>,
    /// Its measurements, in the order written.
    pub measurements: Vec<Measurement>,
    table: syntax::Case,
    store: Store,
    sources: Vec<PathBuf>,
    /// The tables of each of `runs`.
    layers: Vec<runs::Layers>,
    added: Vec<added_port::AddedPort>,
    plans: Memo<(usize, Side), Arc<Plan>>,
    /// The changes that `[focus]` makes to every side.
    focused: Overrides,
}

impl Case {
    /// Reads a case file, or the `case.toml` of a folder.
    pub fn load(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        Self::parse(&shaders::read_text(&path)?, &path)
    }

    /// Reads the text of a case file that lies at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut sources = Vec::new();
        let table = syntax::Case::read(&read::merged(text, path, &mut sources)?)?;
        let (runs, layers): (Vec<_>, Vec<_>) = runs::read(&table)?.into_iter().unzip();
        read::check_variations(&table, &layers)?;
        let mut case = Self {
            path: path.to_owned(),
            name: table.name.as_ref().map_or_else(|| read::default_name(path), Text::to_string),
            description: table.description.as_ref().map(Text::to_string),
            labels: table
                .labels
                .iter()
                .map(|(name, label)| (name.to_string(), label.clone()))
                .collect(),
            marks: read::marks(&table, &layers)?,
            runs,
            ports: table.ports.iter().map(read_port).collect::<Result<_>>()?,
            measurements: Vec::new(),
            table,
            store: Store::default(),
            sources,
            layers,
            added: Vec::new(),
            plans: Memo::default(),
            focused: Overrides::default(),
        };
        case.plan(0, Side::Original)?;
        (0..case.ports.len()).try_for_each(|port| case.lineage(Side::Port(port)).map(drop))?;
        match case.table.focus {
            Some(_) => case.narrow_to_focus()?,
            None => case.measurements = case.read_measurements()?,
        }
        Ok(case)
    }

    /// The case file and those that it extends.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.sources.clone()
    }

    /// The index of the run with a name.
    pub fn run(&self, name: &str) -> Result<usize> {
        self.find_run(&self.asked(name))
    }

    /// The original or the port with a name.
    pub fn side(&self, name: &str) -> Result<Side> {
        self.find_side(&self.asked(name))
    }

    /// One side of one run. Whatever sides and runs have in common is loaded once, and shared.
    pub fn resolve(&self, run: usize, side: Side) -> Result<Setup> {
        self.resolve_with(run, side, &Overrides::default())
    }

    /// The same with changes, of which nothing is kept.
    pub fn resolve_with(&self, run: usize, side: Side, overrides: &Overrides) -> Result<Setup> {
        let setup = || {
            // A port that has no plan fails on its own.
            let ports =
                || (0..self.ports.len()).flat_map(|it| self.plan(run, Side::Port(it))).collect();
            let whole = resolve::WholeRun {
                case: &self.table,
                runs: &self.runs,
                index: run,
                readers: self.readers(run).collect(),
                ports: &ports,
            };
            let original = self.scope(run, Side::Original, overrides)?;
            let port = (side != Side::Original).then(|| self.scope(run, side, overrides));
            resolve::setup(&whole, &original, port.transpose()?.as_ref())
        };
        setup().map_err(|error| match self.runs.len() {
            1 => error,
            _ => error.during(format_args!("in the run `{}`", self.runs[run].name)),
        })
    }

    /// The records of a buffer on a side, whether or not a pass uses it.
    pub fn records(
        &self,
        run: usize,
        side: Side,
        buffer: &str,
        overrides: &Overrides,
    ) -> Result<Records> {
        self.scope(run, side, overrides)?.records(&self.asked(buffer))
    }

    /// How each buffer of a side's [setup](Self::resolve) is made. That of a later frame, and a
    /// copy that the setup keeps, count as stated.
    pub fn recipes(
        &self,
        run: usize,
        side: Side,
        setup: &Setup,
    ) -> Result<BTreeMap<ResourceId, Recipe>> {
        let scope = self.scope(run, side, &Overrides::default())?;
        let mut recipes = resolve::Recipes::new(&scope);
        let recipe = |(&id, records): (&ResourceId, &Records)| {
            let name = &setup.scene.resources[id.0].name;
            match scope.plan.resources.definition(name) {
                Some(_) => Ok((id, recipes.of(&self.asked(name))?)),
                None => Ok((id, Recipe::stated(name, records.clone()))),
            }
        };
        setup.records.iter().map(recipe).collect()
    }

    /// The numbers of a named value in a run.
    pub fn value(&self, run: usize, name: &str) -> Result<Vec<f64>> {
        let (scope, name) =
            (self.scope(run, Side::Original, &Overrides::default())?, self.asked(name));
        resolve::reals(&scope.named(&name)?).map_err(|cause| name.error(cause))
    }

    /// A name that comes from the caller.
    fn asked(&self, name: &str) -> Text {
        Text::new(&FilePlace::outside(&self.path), name)
    }

    fn find_run(&self, name: &Text) -> Result<usize> {
        let names = self.runs.iter().map(|run| &run.name);
        names.clone().position(|own| **own == **name).ok_or_else(|| name.unknown("run", names))
    }

    fn find_side(&self, name: &Text) -> Result<Side> {
        let names = self.ports.iter().map(|port| &port.name);
        match names.clone().position(|own| **own == **name) {
            Some(port) => Ok(Side::Port(port)),
            None if &**name == "original" => Ok(Side::Original),
            None => Err(name.unknown("port", names)),
        }
    }

    fn find_sides(&self, name: Option<&Text>, default: Sides) -> Result<Sides> {
        Ok(match name {
            None => default,
            Some(name) if &**name == "all" => Sides::All,
            Some(name) if &**name == "ports" => Sides::Ports,
            Some(name) => Sides::One(self.find_side(name)?),
        })
    }

    fn port_table(&self, name: &str) -> Option<&syntax::Port> {
        let added = self.added.iter().find(|port| port.name == name);
        added.map(|port| &port.table).or(self.table.ports.find(name))
    }

    /// The changes that make a side of the original, in order.
    fn lineage(&self, side: Side) -> Result<Vec<&syntax::Changes>> {
        let Side::Port(port) = side else { return Ok(Vec::new()) };
        let (mut lineage, mut next) = (Vec::new(), self.port_table(&self.ports[port].name));
        while let Some(port) = next {
            lineage.insert(0, &port.changes);
            let Some(like) = port.like.as_ref().filter(|like| &***like != "original") else {
                break;
            };
            if lineage.len() == limits::NESTING {
                return Err(like
                    .error(format!("`like` goes in a circle, or over {} deep", limits::NESTING)));
            }
            next = Some(
                self.port_table(like)
                    .ok_or_else(|| like.unknown("port", self.table.ports.names()))?,
            );
        }
        Ok(lineage)
    }

    fn plan(&self, run: usize, side: Side) -> Result<Arc<Plan>> {
        self.plans.get((run, side), || {
            let layers: Vec<_> = self.layers[run].iter().map(|layer| &layer.changes).collect();
            Plan::new(&self.table, &layers, &self.lineage(side)?).map(Arc::new)
        })
    }

    /// The values and resources of a side, in the first frame.
    fn scope(&self, run: usize, side: Side, overrides: &Overrides) -> Result<Scope<'_>> {
        let (plan, original) = (self.plan(run, side)?, self.plan(run, Side::Original)?);
        let mut all = self.focused.clone();
        all.values.extend(overrides.values.clone());
        all.buffers.extend(overrides.buffers.clone());
        for name in all.buffers.keys() {
            // The bytes are in the original's layout, and would undo what the port changes.
            if let (Some(own), Some(theirs)) =
                (plan.resources.definition(name), original.resources.definition(name))
                && own.fingerprint != theirs.fingerprint
            {
                return Err(own.error(format!(
                    "`{name}` cannot be varied while a port changes it; give the port a buffer `from` it"
                )));
            }
        }
        for (name, _) in all.values.keys() {
            let [own, theirs] = [&plan, &original].map(|it| it.resources.values.find(name));
            if let Some((own, _)) = own.zip(theirs).filter(|(a, b)| a.origin != b.origin) {
                return Err(own.error(format!(
                    "`{name}` cannot be varied while a port changes it; give the port a value of its own that uses it"
                )));
            }
        }
        Ok(Scope::new(&self.store, plan, Arc::new(all)))
    }
}

fn read_port((name, port): &(Text, syntax::Port)) -> Result<Port> {
    if ["original", "ports", "all"].contains(&&**name) {
        return Err(name.error(format!("a port cannot be called `{name}`, which `side` reserves")));
    }
    Ok(Port {
        name: name.to_string(),
        description: port.description.as_ref().map(Text::to_string),
        expect: port.expect.unwrap_or(Expect::Equal),
        on_request: port.on_request.unwrap_or(false),
    })
}
