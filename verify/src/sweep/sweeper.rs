//! One sweep of a case: what it claims, what it varies, and how much it draws.

use super::{
    Effort, Error, Trials,
    examine::{Scale, is_broken},
    pack::{instanced, same_passes},
    reduce::{Scaler, drop_pixels},
    report::ORIGINAL,
    screen::tolerances,
    space::Space,
};
use crate::{
    Verdict,
    engine::{self, Engine},
    judge, reach,
    report::RunReport,
    verdict::Doubt,
};
use casefile::{Case, Expect, Overrides, Property, PropertyKind, Setup, Side, Sides, Sweep};
use std::{collections::BTreeSet, sync::Arc};

/// One sweep of a case, ready to test trials.
pub struct Sweeper<'a> {
    pub(super) engine: &'a Engine,
    pub(super) case: &'a Case,
    pub(super) sweep: Sweep,
    pub(super) space: Arc<Space>,
    pub(super) claims: Vec<Claim>,
    pub(super) effort: Effort,
    pub(super) scaler: Option<Scaler>,
    /// Whether trials are likely to fit in one draw.
    pub(super) packs: bool,
    /// Whether a trial that changes alpha alone shows too little.
    pub(super) expects_rgb: bool,
    /// Whether the case states the tolerance of any output.
    pub(super) states_tolerance: bool,
}

/// That a property holds for a side.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub property: Property,
    pub side: Side,
    /// Whether the side is a wrong port, which need only be caught.
    pub is_wrong: bool,
    /// Whether the side may agree with the original on this driver alone.
    pub depends_on_driver: bool,
    /// What no trial can make up for.
    pub doubt: Option<Doubt>,
}

/// A property that does not hold in a trial.
#[derive(Clone, Debug)]
pub struct Breach {
    /// The property's name.
    pub property: String,
    /// The side's name.
    pub side: String,
    /// What was seen.
    pub evidence: RunReport,
}

impl<'a> Sweeper<'a> {
    /// A sweep of the original and of some ports, each with the verdict that it should get.
    pub fn new(
        engine: &'a Engine,
        case: &'a Case,
        sweep: Sweep,
        ports: &[(Side, Expect)],
        effort: Effort,
    ) -> Result<Self, Error> {
        let sides = [Side::Original].into_iter().chain(ports.iter().map(|&(side, _)| side));
        let setups = sides.clone().map(|side| case.resolve(sweep.run, side));
        let setups = setups.collect::<Result<Vec<_>, _>>()?;
        let draws = setups[0].scene.passes.iter().any(|it| matches!(it, d3d11::Pass::Draw { .. }));
        if effort == Effort::Vertices && (setups[0].vertex_outputs.is_none() || !draws) {
            return Err(Error::NoVertices);
        }
        let scaler = match effort {
            Effort::Reduced(limit) => Scaler::new(&setups, limit),
            Effort::Full | Effort::Vertices => None,
        };
        let space = Arc::new(Space::new(case, &sweep, &constants(&setups)?)?);
        let mut claims = Vec::new();
        for property in &sweep.properties {
            let is_equal = property.kind == PropertyKind::Equal;
            for (side, setup) in
                sides.clone().zip(&setups).filter(|_| is_equal || effort != Effort::Vertices)
            {
                let is_wrong = ports.iter().any(|&it| it.0 == side && it.1 != Expect::Equal);
                let is_about = match (property.sides, side) {
                    (_, Side::Original) if is_equal => false,
                    (Sides::One(named), _) => named == side,
                    (sides, Side::Original) => sides == Sides::All,
                    _ => is_equal || !is_wrong,
                };
                claims.extend(is_about.then(|| Claim {
                    property: property.clone(),
                    side,
                    is_wrong,
                    depends_on_driver: is_equal && judge::depends_on_driver([&setups[0], setup]),
                    doubt: unshown(&setups[0], setup, effort).filter(|_| is_equal),
                }));
            }
        }
        let packs = space.is_one_record() && setups.iter().all(|it| instanced(it).is_some());
        let states_tolerance = tolerances(&mut setups[0].clone()).any(|it| it.is_some());
        let expects_rgb = reach::expects_rgb(&case.runs[sweep.run], &setups[0]);
        let mut sweeper = Self {
            engine,
            case,
            sweep,
            space,
            claims,
            effort,
            scaler,
            packs,
            expects_rgb,
            states_tolerance,
        };
        sweeper.check_reach(&setups[0])?;
        if sweeper.scaler.is_some() && sweeper.depends_on_size()? {
            sweeper.scaler = None;
        }
        Ok(sweeper)
    }

    /// The sweep's random trials.
    pub fn trials(&self) -> Trials {
        Trials(self.space.clone())
    }

    /// The trial in which the sweep's variables have these values, in order, whatever their domains.
    pub fn trial(&self, values: &[f64]) -> Result<Overrides, Error> {
        let (space, mut point) = (&self.space, self.space.base.clone());
        if values.len() != space.dimensions.len() {
            return Err(Error::ValueCount(space.dimensions.len(), values.len()));
        }
        for (dimension, &value) in space.dimensions.iter().zip(values) {
            let bits = dimension.axis.component.encode(value);
            space.set_all(
                &mut point,
                dimension,
                bits.ok_or_else(|| Error::Unfit(dimension.name.clone(), value))?,
            );
        }
        Ok(space.overrides(&point))
    }

    /// The first property that a trial breaks, or cannot settle.
    pub fn test(&self, trial: &Overrides) -> Result<Option<Breach>, Error> {
        for claim in &self.claims {
            let evidence = self.examine(claim, trial, Scale::Swept)?;
            if evidence.conclusion.verdict != Verdict::Equal {
                let (property, side) = (claim.property.name.clone(), self.name(claim.side));
                return Ok(Some(Breach { property, side, evidence }));
            }
        }
        Ok(None)
    }

    /// A variable that changes nothing would pass for one that was tested.
    fn check_reach(&self, original: &Setup) -> Result<(), Error> {
        let (space, scene) = (&self.space, &original.scene);
        for dimension in &space.dimensions {
            let (axis, own) =
                (&dimension.axis, space.own(dimension, dimension.record.unwrap_or(0)));
            let far = own ^ 1 << axis.component.bits.saturating_sub(2);
            let changes = |bits| {
                let mut point = space.base.clone();
                space.set_all(&mut point, dimension, bits);
                let changed = self.setup(Side::Original, &space.overrides(&point), Scale::Full);
                changed.ok().is_none_or(|it| {
                    it.scene.resources != scene.resources || !same_passes(&it.scene, scene)
                })
            };
            if ![far, axis.nth(0), axis.nth(axis.last() / 2), axis.nth(axis.last())]
                .into_iter()
                .any(changes)
            {
                let run = self.case.runs[self.sweep.run].name.clone();
                return Err(Error::Unused(dimension.name.clone(), run));
            }
        }
        Ok(())
    }

    /// Whether the run itself gets another verdict on small targets, as it does where a port reads
    /// its position or holds the size of a pixel.
    fn depends_on_size(&self) -> Result<bool, Error> {
        let is_compared = |it: &&Claim| it.property.kind == PropertyKind::Equal && !it.is_wrong;
        for claim in self.claims.iter().filter(is_compared) {
            let differs =
                |scale| self.examine(claim, &Overrides::default(), scale).map(|it| is_broken(&it));
            if differs(Scale::Swept)? != differs(Scale::Own)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn name(&self, side: Side) -> String {
        match side {
            Side::Original => ORIGINAL.into(),
            Side::Port(index) => self.case.ports[index].name.clone(),
        }
    }
}

/// Why no comparison with the original can show what a port has of its own.
fn unshown(original: &Setup, port: &Setup, effort: Effort) -> Option<Doubt> {
    let mut drawn = port.clone();
    if effort == Effort::Vertices {
        drop_pixels(&mut drawn);
    }
    let (own, shown) = (reach::own_shaders(original, port), reach::leading_to(&drawn, |_| true));
    let (seen, hidden): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|own| shown.iter().any(|it| Arc::ptr_eq(it, own)));
    // Who asks for vertices alone knows that the later stages are left out.
    let hidden = hidden.first().filter(|_| effort != Effort::Vertices || seen.is_empty());
    let doubt = hidden.map(|shader| Doubt::UnshownShader {
        stage: shader.stage().to_string(),
        shader: shader.name().into(),
    });
    doubt.or(reach::is_same(original, port).then_some(Doubt::PortIsOriginal))
}

/// The 32-bit constants in the code of these sides.
fn constants(sides: &[Setup]) -> Result<BTreeSet<u32>, engine::Error> {
    let mut constants = BTreeSet::new();
    for side in sides {
        for bound in shaders::lower(&side.scene)?.stages() {
            constants.extend(shaders::instrument::constants(&bound.shader)?);
        }
    }
    Ok(constants)
}
