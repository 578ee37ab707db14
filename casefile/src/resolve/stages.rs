//! Loads the shaders of a side, and finds the register that each key of `bind` stands for.

use super::{Scope, Store, locate};
use crate::{
    InputFile, Result,
    document::{Text, words},
    plan::Plan,
    syntax::{self, DepthRange, View},
};
use d3d11::{Register, Stage};
use shaders::{BindingReason, Binds, Clip, Leftovers, Shader, Source, SystemValue};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

/// A shader of a pass, and what the case puts in its slots.
pub struct Staged<'a> {
    pub stage: Stage,
    pub table: &'a syntax::Shader,
    pub shader: Arc<Shader>,
    pub slots: BTreeMap<Register, &'a View>,
    /// The pass that it belongs to.
    pass: &'a syntax::Pass,
    source: Source,
}

/// The shaders of every pass of a side.
pub struct Stages<'a> {
    pub plan: &'a Plan,
    pub passes: Vec<Vec<Staged<'a>>>,
    pub files: BTreeSet<InputFile>,
}

pub fn shader_source(table: &syntax::Shader, stage: Stage) -> Result<Source> {
    let file = table.file.as_ref().ok_or_else(|| table.node.error("this shader needs a `file`"))?;
    let edit = |pair: &Vec<Text>| match &pair[..] {
        [old, new] => Ok((old.to_string(), new.to_string())),
        _ => Err(table.node.error("`replace` is a list of pairs: [[\"old\", \"new\"]]")),
    };
    // `true` is a bare definition, and `false` takes an inherited one away.
    let defines = table.defines.iter().filter_map(|(name, value)| match value.spell().as_str() {
        "false" if value.text().is_none() => None,
        "true" if value.text().is_none() => Some((name.to_string(), String::new())),
        value => Some((name.to_string(), value.to_owned())),
    });
    Ok(Source {
        ignore_unknown_binds: false,
        path: locate(file)?,
        edits: table.replace.iter().map(edit).collect::<Result<_>>()?,
        stage: Some(stage),
        entry: table.entry.as_ref().map(Text::to_string),
        profile: table.profile.as_ref().map(Text::to_string),
        includes: table.include.iter().map(locate).collect::<Result<_>>()?,
        defines: defines.collect(),
        fxc_flags: table.flags.iter().map(Text::to_string).collect(),
        preset: table.preset,
        prefer_listing: false,
        ignore_checksum: table.ignore_checksum.unwrap_or(false),
        clip: Clip {
            y_down: table.flip_y.unwrap_or(false),
            z_signed: table.depth_range == Some(DepthRange::MinusOneToOne),
        },
        binds: Binds::new(),
        by_name: false,
        accepted: table.accept.iter().copied().collect(),
        members: BTreeMap::new(),
    })
}

/// A port's source, with what its table says of the members of its constant buffers.
fn with_members(
    source: &Source,
    table: &syntax::Shader,
    original: Option<&Shader>,
) -> Result<Source> {
    let mut source = Source { by_name: table.by_name.unwrap_or(false), ..source.clone() };
    for (name, text) in table.members.iter() {
        let original = original.ok_or_else(|| name.error("only a port's members can be bound"))?;
        let formula = crate::member_formula(text, original.interface());
        source.members.insert(name.to_string(), formula.map_err(|cause| text.error(cause))?);
    }
    Ok(source)
}

/// What a shader puts out that no case could compare. Vertex outputs are compared as they are.
fn unseen_output(shader: &Shader) -> Option<&'static str> {
    let mut outputs = shader.interface().outputs.iter();
    let picks_viewport = outputs.any(|it| it.system == Some(SystemValue::ViewportArrayIndex));
    match shader.stage() {
        Stage::Geometry if shader.effects().has_side_streams => {
            Some("emits to several streams needs stream output, which a case does not have")
        }
        Stage::Geometry | Stage::Domain if picks_viewport => {
            Some("writes SV_ViewportArrayIndex needs several viewports, where a case has one")
        }
        _ => None,
    }
}

impl<'a> Stages<'a> {
    /// Loads the shaders of `scope`'s side, which is a port if there is an `original`.
    pub fn load(scope: &'a Scope, original: Option<&Stages>) -> Result<Self> {
        let plan = &*scope.plan;
        let mut stages = Self { plan, passes: Vec::new(), files: BTreeSet::new() };
        for (name, pass) in &plan.passes {
            let theirs = original
                .and_then(|it| Some(&it.passes[it.plan.counterpart(name)?][..]))
                .unwrap_or_default();
            let load = |(stage, table)| {
                stages.load_one(
                    scope.store,
                    pass,
                    stage,
                    table,
                    theirs.iter().find(|it| it.stage == stage),
                )
            };
            let staged = pass.shaders().map(load).collect::<Result<_>>()?;
            stages.passes.push(staged);
        }
        stages.check_names(scope.store, original)?;
        Ok(stages)
    }

    fn load_one(
        &mut self,
        store: &Store,
        pass: &'a syntax::Pass,
        stage: Stage,
        table: &'a syntax::Shader,
        original: Option<&Staged>,
    ) -> Result<Staged<'a>> {
        if let Some(file) = &table.file {
            self.files.insert(store.file(file, &table.pin)?.1);
        }
        let source = shader_source(table, stage)?;
        // A stage that a port takes over unchanged is the very same shader.
        let original = original.filter(|original| original.source != source);
        let theirs = original.map(|original| &*original.shader);
        let address = theirs.map(|shader| std::ptr::from_ref(shader).addr());
        let refuse = |error: shaders::Error| table.node.error(error);
        let load = || {
            let shader = match theirs {
                Some(theirs) => Shader::load_port(&source, theirs, Leftovers::Keep)?,
                None => Shader::load(&source)?,
            };
            // Unbound, its resources have their own kinds of register rather than guessed ones.
            let is_guessed = shader.dxbc().is_none() && theirs.is_some();
            Ok(Arc::new(if is_guessed {
                shader.rebind(&Binds::new(), None, Leftovers::Keep)?
            } else {
                shader
            }))
        };
        let shader = store.shaders.get((source.clone(), address, false), load).map_err(refuse)?;
        for path in shader.files() {
            self.files.insert(store.read(path).map_err(|error| table.node.error(error))?.1);
        }

        if let Some(what) =
            theirs.and_then(|theirs| unseen_output(theirs).or(unseen_output(&shader)))
        {
            return Err(table.node.error(format!(
                "a {stage} shader that {what}, so a port of it cannot be checked"
            )));
        }
        let mut staged = Staged { stage, table, shader, slots: BTreeMap::new(), pass, source };
        let variables = staged.fill_slots(original);
        let mut source = with_members(&staged.source, table, theirs)?;
        if staged.shader.dxbc().is_none() {
            source.binds = staged.binds(self.plan, variables, original);
        }
        if staged.shader.dxbc().is_none() || source.binds_members() {
            let rebind = || {
                let bound = staged.shader.bind_as(&source, theirs, Leftovers::Keep)?;
                let kinds = &source.accepted;
                Ok(Arc::new(if kinds.is_empty() { bound } else { bound.accepting(kinds)? }))
            };
            let key = (source.clone(), address, true);
            staged.shader = store.shaders.get(key, rebind).map_err(refuse)?;
            // A register that a variable got by default has nothing to do with the case's.
            let rows = staged.shader.binding_table().rows.iter();
            for row in rows.filter(|row| row.reason == BindingReason::Own) {
                row.target.parse().ok().and_then(|register| staged.slots.remove(&register));
            }
        }
        Ok(staged)
    }

    /// Refuses a name in `bind` that no shader has. One that is declared but unused is harmless.
    fn check_names(&self, store: &Store, original: Option<&Stages>) -> Result<()> {
        let shaders = || {
            self.passes
                .iter()
                .chain(original.iter().flat_map(|it| &it.passes))
                .flatten()
                .map(|it| &it.shader)
        };
        let names =
            || shaders().flat_map(|shader| &shader.interface().resources).flat_map(|it| &it.names);
        let mut unused = self.plan.own_binds.iter().filter(|key| key.parse::<Register>().is_err());
        let is_declared = |key: &Text| {
            let mut texts = self.files.iter().filter_map(|file| store.read(&file.path).ok());
            let variable = words(key).next();
            texts.any(|(bytes, _)| {
                words(&shaders::decode_text(&bytes)).any(|word| Some(word) == variable)
            })
        };
        match unused.find(|key| !names().any(|name| **name == ***key) && !is_declared(key)) {
            Some(key) => Err(key.unknown("register or variable", names())),
            None => Ok(()),
        }
    }
}

impl<'a> Staged<'a> {
    /// The entries of `bind`, from the weakest to the strongest, and whether each is the original's.
    fn entries(&self, original: Option<&Staged>) -> Vec<(&'a Text, &'a View, bool)> {
        let is_inherited = |key: &Text, view: &View| {
            let tables = original.iter().flat_map(|it| [&it.pass.bind, &it.table.bind]);
            tables
                .filter_map(|table| table.find(key))
                .any(|theirs| theirs.node.origin == view.node.origin)
        };
        let all = self.pass.bind.iter().chain(self.table.bind.iter());
        let mut entries: Vec<_> =
            all.map(|(key, view)| (key, view, is_inherited(key, view))).collect();
        entries.sort_by_key(|&(.., is_inherited)| !is_inherited);
        entries
    }

    /// Fills the slots that have registers, and returns the variables that have none yet.
    fn fill_slots(
        &mut self,
        original: Option<&Staged>,
    ) -> BTreeMap<Register, (&'a Text, &'a View)> {
        let mut variables = BTreeMap::new();
        for (key, view, is_inherited) in self.entries(original) {
            let named =
                |shader: &Shader| shader.interface().resource_named(key).map(|it| it.register);
            let (own, theirs) = (named(&self.shader), original.and_then(|it| named(&it.shader)));
            // What the original binds by name stays in the original's register, so that a port
            // which moved it shows as different.
            let is_fixed = is_inherited && original.is_some_and(|it| it.shader.dxbc().is_some());
            match (key.parse().ok().or(theirs.filter(|_| is_fixed || own.is_none())), own) {
                (Some(register), _) => _ = self.slots.insert(register, view),
                (None, Some(own)) if self.shader.dxbc().is_some() => {
                    _ = self.slots.insert(own, view)
                }
                (None, Some(own)) => _ = variables.insert(own, (key, view)),
                (None, None) => {}
            }
        }
        variables
    }

    /// The explicit binds of a shader without registers. Each variable takes the register in which
    /// the original has the same resource, or else a free one.
    fn binds(
        &mut self,
        plan: &Plan,
        variables: BTreeMap<Register, (&'a Text, &'a View)>,
        original: Option<&Staged>,
    ) -> Binds {
        let mut binds = Binds::new();
        let stated = [
            ("", &self.table.registers),
            ("in.", &self.table.inputs),
            ("out.", &self.table.outputs),
        ];
        for (prefix, table) in stated {
            binds.extend(
                table.iter().map(|(name, target)| (format!("{prefix}{name}"), target.to_string())),
            );
        }
        let buffers = self.pass.vertex_buffers.iter().filter(|_| self.stage == Stage::Vertex);
        let fields = buffers
            .filter_map(|stream| plan.resources.buffers.find(&stream.buffer))
            .flat_map(|it| it.fields.names());
        let fields: HashSet<&str> = fields.map(|name| &**name).collect();
        for input in self.shader.interface().inputs.iter().filter(|input| input.is_user()) {
            let by_location = input.location.and_then(|at| self.table.inputs.find(&at.to_string()));
            if let Some(name) = input
                .name
                .as_ref()
                .filter(|name| fields.contains(name.as_str()) && by_location.is_none())
            {
                binds.entry(format!("in.{name}")).or_insert_with(|| name.clone());
            }
        }

        let mut taken: BTreeSet<Register> =
            binds.values().filter_map(|target| target.parse().ok()).collect();
        let used = |register| {
            original.is_some_and(|it| it.shader.interface().resource(register).is_some())
        };
        for (own, (name, view)) in variables {
            let theirs = original
                .iter()
                .flat_map(|it| &it.slots)
                .filter(|(register, _)| register.class == own.class && used(**register));
            let mut same = theirs
                .filter(|(_, theirs)| theirs.resource.as_deref() == view.resource.as_deref())
                .map(|it| *it.0);
            let mut free = (0..)
                .map(|index| Register::new(own.class, index))
                .filter(|it| !used(*it) && !self.slots.contains_key(it));
            let is_open = |register: &Register| !taken.contains(register);
            let stated = binds.get(&**name).and_then(|target| target.parse().ok());
            let register =
                stated.or_else(|| same.find(is_open)).or_else(|| free.find(is_open)).unwrap_or(own);
            taken.insert(register);
            binds.insert(name.to_string(), register.to_string());
            self.slots.insert(register, view);
        }
        binds
    }
}
