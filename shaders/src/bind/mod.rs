//! Gives registers and semantics to the shaders that have none.
//!
//! These rules go by names, kinds and locations, and never by what would make the results agree.

mod bound;
mod counters;
mod fit;
mod names;
mod resources;
mod table;
mod varyings;

pub use names::{letters, nearest, stem, suggestion};
pub use resources::only;
pub use table::{BindingReason, BindingRow, BindingTable, MEMBER};

use crate::{Binds, Interface, Member, Resource, Shader, Source, compile::Code, spirv::Unbound};
use d3d11::{Attribute, Descriptor, Register, RegisterClass, Stage};
use std::collections::{BTreeMap, BTreeSet};

/// What becomes of a port's resource or varying that no rule binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leftovers {
    /// It is an error that lists the candidates.
    Refuse,
    /// It gets a register or semantic that the original does not use, for a case file to fill.
    Keep,
}

/// Why a shader could not be bound.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum BindError {
    #[error("the bind `{key}` names nothing that the shader uses; {hint}")]
    UnknownName { key: String, hint: String },
    #[error("the bind `{key}` could mean {meanings}; use one of those")]
    AmbiguousName { key: String, meanings: String },
    #[error("`{name}` cannot be bound to `{target}`: {reason}")]
    Target { name: String, target: String, reason: String },
    #[error("cannot tell what these stand for in the original:\n  {}", .0.join("\n  "))]
    Leftovers(Vec<String>),
}

/// What binding gives.
#[derive(Clone, Debug, Default)]
pub(crate) struct Binding {
    pub interface: Interface,
    pub table: BindingTable,
    pub descriptors: Vec<Descriptor>,
    pub attributes: Vec<Attribute>,
    /// The explicit binds that have found their subject.
    pub keys: BTreeSet<String>,
}

impl Binding {
    /// DXBC is bound by its own registers.
    pub fn by_register(interface: Interface, original: Option<&Interface>) -> Self {
        let row = |resource: &Resource| BindingRow {
            name: resource.name().map_or_else(|| resource.register.to_string(), String::from),
            kind: resource.kind.to_string(),
            target: resource.register.to_string(),
            original: original
                .and_then(|own| own.resource(resource.register)?.name())
                .map(String::from),
            reason: BindingReason::Register,
        };
        let table = BindingTable { rows: interface.resources.iter().map(row).collect() };
        Self { interface, table, ..Self::default() }
    }

    pub fn of_module(
        module: &Unbound,
        source: &Source,
        original: Option<&Interface>,
        leftovers: Leftovers,
    ) -> Result<Self, BindError> {
        let mut binder = Binder {
            binds: &source.binds,
            original: original.unwrap_or(const { &Interface::EMPTY }),
            refuses: original.is_some() && leftovers == Leftovers::Refuse,
            binds_members: source.binds_members(),
            rows: Vec::new(),
            keys: BTreeSet::new(),
            leftovers: Vec::new(),
        };
        let (resources, descriptors) = binder.resources(&module.slots)?;
        let [inputs, outputs] = binder.varyings(module)?;
        let unknown = source.binds.keys().find(|key| !binder.keys.contains(*key));
        if let Some(key) = unknown.filter(|_| !source.ignore_unknown_binds) {
            let members =
                module.slots.iter().filter(|it| it.class == RegisterClass::Constants).flat_map(
                    |slot| {
                        slot.members.iter().map(|member| Member::path(slot.label(), &member.name))
                    },
                );
            let hint =
                suggestion(key, binder.rows.iter().map(|row| row.name.clone()).chain(members));
            return Err(BindError::UnknownName { key: key.clone(), hint });
        }
        if !binder.leftovers.is_empty() {
            return Err(BindError::Leftovers(binder.leftovers));
        }
        let fetched = inputs.iter().filter(|own| module.stage == Stage::Vertex && own.used != 0);
        let attribute = |input: &crate::Varying| {
            Some(Attribute {
                location: input.location?,
                semantic: input.semantic.clone(),
                scalar: input.scalar,
            })
        };
        Ok(Self {
            attributes: fetched.filter_map(attribute).collect(),
            interface: Interface { resources, inputs, outputs, threads: module.threads },
            table: BindingTable { rows: binder.rows },
            descriptors,
            keys: binder.keys,
        })
    }
}

impl Shader {
    /// Each resource that no rule has bound, with the free registers of `original` that could feed it.
    pub fn leftovers(&self, original: &Self) -> Vec<(&BindingRow, Vec<Register>)> {
        let Code::Spirv(module) = &self.compiled.code else { return Vec::new() };
        let theirs = original.interface().resources.iter();
        let free = theirs.filter(|it| self.interface().resource(it.register).is_none());
        // A block whose members have moved has lost its row, so places tell nothing.
        let rows = self.binding_table().rows.iter().filter(|row| row.reason == BindingReason::Own);
        let slots = rows.filter_map(|row| {
            let is_it = |slot: &&crate::spirv::Slot| {
                slot.address == row.name || slot.names.contains(&row.name)
            };
            Some((
                row,
                module.slots.iter().find(is_it).filter(|it| it.kind.to_string() == row.kind)?,
            ))
        });
        let fitting = |slot| free.clone().filter(move |it| fit::fit(slot, it).is_some());
        slots.map(|(row, slot)| (row, fitting(slot).map(|it| it.register).collect())).collect()
    }

    /// Whether its source leaves the locations of its outputs, or else its inputs, to the compiler.
    pub fn omits_locations(&self, of_outputs: bool) -> bool {
        matches!(&self.compiled.code, Code::Spirv(it) if it.omits_locations[usize::from(of_outputs)])
    }

    /// Whether its source leaves the binding number of a resource to the compiler.
    pub fn omits_binding(&self, name: &str) -> bool {
        matches!(&self.compiled.code, Code::Spirv(it) if it.unnumbered.iter().any(|it| it == name))
    }

    /// The same shader, with the real reasons for binds that its user did not state.
    pub fn with_reasons(mut self, reasons: &BTreeMap<String, BindingReason>) -> Self {
        for row in
            self.binding.table.rows.iter_mut().filter(|it| it.reason == BindingReason::Explicit)
        {
            row.reason = reasons.get(&row.name).copied().unwrap_or(row.reason);
        }
        self
    }
}

struct Binder<'a> {
    binds: &'a Binds,
    original: &'a Interface,
    refuses: bool,
    /// Whether a block needs no register, since its members may each find their own.
    binds_members: bool,
    rows: Vec<BindingRow>,
    /// The explicit binds that have found their subject.
    keys: BTreeSet<String>,
    /// A line for each thing that is refused.
    leftovers: Vec<String>,
}

/// The keys that an explicit bind may know something by. The last is unique to it.
type Keys = Vec<String>;

impl<'a> Binder<'a> {
    /// The explicit bind of each subject.
    fn stated(&mut self, subjects: &[Keys]) -> Result<Vec<Option<&'a str>>, BindError> {
        let mut targets = vec![None; subjects.len()];
        for (key, target) in self.binds {
            let named: Vec<_> =
                (0..subjects.len()).filter(|&at| subjects[at].contains(key)).collect();
            if named.len() > 1 {
                let meanings = list(named.iter().map(|&at| label(subjects, at)));
                return Err(BindError::AmbiguousName { key: key.clone(), meanings });
            }
            if let [only] = named[..] {
                targets[only] = Some(target.as_str());
                self.keys.insert(key.clone());
            }
        }
        Ok(targets)
    }
}

/// The best key that only this subject has.
fn label(subjects: &[Keys], at: usize) -> String {
    let is_unique = |key: &&String| subjects.iter().filter(|keys| keys.contains(key)).count() == 1;
    subjects[at].iter().find(is_unique).or(subjects[at].last()).cloned().unwrap_or_default()
}

pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
