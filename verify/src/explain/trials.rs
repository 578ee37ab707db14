//! The invocations of a stage that a difference is looked for in, with the programs that they run.

use super::{
    Error,
    invocations::{Fragment, Invocation},
    passes::Difference,
    shading::Shading,
    world::Reading,
};
use crate::judge::PlaneKind;
use analysis::explain::{Failures, distances, separation};
use d3d11::{Pass, Stage};
use ir::{Output, Program};
use shaders::program;

/// The pixels, the vertices and the threads that are looked through, and the trials that are kept.
const PIXELS: usize = 12;
const VERTICES: usize = 32;
const THREADS: usize = 1024;
const TRIALS: usize = 32;
/// The most trials that a remedy has to mend wholly, and the most lanes of all.
const CONFIRMED: usize = 8;
const LANES: usize = 512;
/// Varyings that are no further apart than this differ by the rounding of the stages before.
pub const ROUNDED: f64 = 1e-4;

/// One vertex, quad, thread or thread group on both sides.
#[derive(Clone)]
pub struct Trial {
    /// As a probe names it; a group by its first thread.
    pub at: [u32; 3],
    pub lanes: [Vec<Invocation>; 2],
    /// A pixel's z and 1/w.
    pub depth: Option<[f32; 2]>,
}

pub struct Trials<'a> {
    sides: &'a [Shading<'a>; 2],
    /// The port's is verbatim, and numbers its outputs as the original does.
    pub programs: [Program; 2],
    worlds: [Reading; 2],
    /// The first is behind the difference.
    pub all: Vec<Trial>,
    confirmed: usize,
}

/// The place of the difference, and then some others of its plane at which the sides are not identical.
pub fn places(difference: &Difference, most: usize) -> Vec<[u32; 3]> {
    let (original, port) = (&difference.compared.original, &difference.compared.port);
    let samples =
        if let PlaneKind::Texture { samples, .. } = original.origin { samples } else { 1 };
    let texels = (0..).zip(original.texels().iter().zip(port.texels()));
    let others = Vec::from_iter(texels.filter(|it| it.1.0 != it.1.1).map(|it| it.0));
    let others = others
        .iter()
        .step_by(others.len() / most + 1)
        .map(|at: &u32| [at % original.width, at / original.width]);
    let all = [[difference.sample.x, difference.sample.y]].into_iter().chain(others);
    all.map(|[x, y]| match original.origin {
        PlaneKind::Field { .. } => [y, 0, 0],
        _ => [x / samples, y, 0],
    })
    .take(most)
    .collect()
}

/// The primitives on some pixels that differ; or else how many each side has on the first.
pub fn of_pixels(
    sides: &[Shading; 2],
    difference: &Difference,
) -> Result<Result<Vec<Trial>, [usize; 2]>, Error> {
    let pixels = places(difference, PIXELS);
    let (theirs, ours) =
        rayon::join(|| sides[0].fragments(&pixels), || sides[1].fragments(&pixels));
    let (theirs, ours) = (theirs?, ours?);
    if theirs[0].len() != ours[0].len() || ours[0].is_empty() {
        return Ok(Err([theirs[0].len(), ours[0].len()]));
    }
    let alike = theirs.into_iter().zip(ours).zip(pixels).filter(|((a, b), _)| a.len() == b.len());
    let trials = alike.flat_map(|((theirs, ours), at)| {
        let trial = move |(a, b): (Fragment, Fragment)| Trial {
            at,
            depth: a.depth,
            lanes: [a.quad.into(), b.quad.into()],
        };
        theirs.into_iter().zip(ours).map(trial)
    });
    Ok(Ok(trials.collect()))
}

pub fn of_vertices(
    sides: &[Shading; 2],
    draws: [&d3d11::Draw; 2],
    difference: &Difference,
) -> Vec<Trial> {
    let places = places(difference, VERTICES);
    let [theirs, ours] = [0, 1].map(|side| sides[side].vertices(draws[side], &places));
    let trial = |((a, b), at)| Trial { at, lanes: [vec![a], vec![b]], depth: None };
    theirs.into_iter().zip(ours).zip(places).map(trial).collect()
}

/// Most threads write the element of their own number, so those come first, and then the dispatch's first.
pub fn of_threads(sides: &[Shading; 2], difference: &Difference) -> Result<Vec<Trial>, Error> {
    let programs = [sides[0].shader().program()?, sides[1].shader().program()?];
    let groups = sides.each_ref().map(|it| match it.scene.passes[0] {
        Pass::Dispatch { groups, .. } => groups,
        _ => [1; 3],
    });
    let (size, team) = (programs[0].header.threads, analysis::search::team(programs));
    let sizes = programs.map(|it| if team > 1 { it.header.threads } else { [1; 3] });
    if sizes[0] != sizes[1] && groups != [[1; 3]; 2] {
        return Err(Error::OtherGroups);
    }
    let block = sizes[0];
    let grid = |[width, height, depth]: [u32; 3]| {
        (0..depth)
            .flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
    };
    let blocks = [0, 1, 2].map(|axis| groups[0][axis].saturating_mul(size[axis]) / block[axis]);
    let own = places(difference, VERTICES)
        .into_iter()
        .map(|at| [0, 1, 2].map(|axis| at[axis] / block[axis]));
    let mut seen = std::collections::BTreeSet::new();
    let chosen = own.filter(|at| (0..3).all(|axis| at[axis] < blocks[axis])).chain(grid(blocks));
    let trial = |first: [u32; 3]| {
        let at = |within: [u32; 3]| [0, 1, 2].map(|axis| first[axis] * block[axis] + within[axis]);
        let lanes = [0, 1].map(|side| {
            grid(sizes[side])
                .map(|it| Invocation::thread(at(it), programs[side].header.threads, groups[side]))
                .collect()
        });
        Trial { at: at([0; 3]), lanes, depth: None }
    };
    Ok(chosen.filter(|&it| seen.insert(it)).take((THREADS / team).max(2)).map(trial).collect())
}

impl<'a> Trials<'a> {
    /// Those that differ most come first, but for the one at the place of the difference.
    pub fn new(sides: &'a [Shading<'a>; 2], all: Vec<Trial>) -> Result<Self, Error> {
        let worlds = sides.each_ref().map(Reading::new);
        let mut own = Self { sides, programs: programs(sides)?, worlds, all, confirmed: 1 };
        own.feed(ROUNDED);
        let (apart, first) = (own.distances(), own.all.first().ok_or(Error::NoWriter)?.at);
        let mut order = Vec::from_iter(0..apart.len());
        order.sort_by(|&a, &b| apart[b].total_cmp(&apart[a]));
        let is_shown = |&at: &usize| {
            own.all[at].at == first && (apart[at] > 0.0 || sides[0].bound().stage != Stage::Compute)
        };
        let shown = order.iter().position(is_shown).unwrap_or(0);
        order[..=shown].rotate_right(1);
        order.truncate(TRIALS.min(LANES / own.teams()[0]).max(1));
        let is_plain = |&&at: &&usize| apart[at] > 0.0 && apart[at] >= apart[order[0]] / 8.0;
        own.confirmed = order.iter().take(CONFIRMED).take_while(is_plain).count().max(1);
        own.all = order.into_iter().map(|at| own.all[at].clone()).collect();
        own.feed(ROUNDED);
        Ok(own)
    }

    /// Gives each side its inputs. A pixel of the port gets the original's varying of the same semantic
    /// where its own is `within` this separation of that.
    pub fn feed(&mut self, within: f64) {
        for (side, world) in self.worlds.iter_mut().enumerate() {
            world.lanes = self.all.iter().flat_map(|it| it.lanes[side].clone()).collect();
        }
        let ([theirs, ours], shaders) =
            (&mut self.worlds, self.sides.each_ref().map(Shading::shader));
        for (theirs, ours) in
            theirs.lanes.iter().zip(&mut ours.lanes).filter(|_| shaders[0].stage() == Stage::Pixel)
        {
            for (name, input, own) in Vec::from_iter(ours.clone().varyings(shaders[1])) {
                let same = theirs.varyings(shaders[0]).find(|it| it.0 == name);
                if let Some((.., bits)) = same.filter(|it| separation([it.2, own]) <= within) {
                    ours.set(input, bits);
                }
            }
        }
    }

    fn teams(&self) -> [usize; 2] {
        self.all.first().map_or([1; 2], |it| it.lanes.each_ref().map(Vec::len))
    }

    pub fn failures(&self) -> Failures<'_> {
        let [theirs, ours] = &self.worlds;
        Failures {
            worlds: [theirs, ours],
            trials: self.all.len(),
            confirmed: self.confirmed,
            teams: self.teams(),
        }
    }

    pub fn distances(&self) -> Vec<f64> {
        distances(self.programs.each_ref(), &self.failures())
    }
}

/// Without the outputs that the case does not look at.
fn programs(sides: &[Shading; 2]) -> Result<[Program; 2], Error> {
    let shaders = sides.each_ref().map(Shading::shader);
    let (original, terms) = (shaders[0].program()?, &sides[0].observed.setup.vertex_outputs);
    let ignored = shaders[0]
        .interface()
        .outputs
        .iter()
        .filter(|it| terms.iter().any(|terms| terms.ignore.contains(&it.semantic)));
    let ignored = Vec::from_iter(ignored.flat_map(|it| it.lanes()));
    let counts = |output: &Output| match (output, sides[0].draw()) {
        (Output::Varying(lane), _) => !ignored.contains(lane),
        (Output::Target(lane), Some(draw)) => draw.targets.get(&lane.location).is_some_and(|it| {
            it.blend.is_some() || draw.alpha_to_coverage || it.write_mask >> lane.component & 1 != 0
        }),
        _ => true,
    };
    let narrowed = |side: usize, own: &Program| {
        own.rewrite_with_outputs(
            |_, _, _| None,
            |builder, outputs| {
                program::place_outputs([shaders[0], shaders[side]], original, outputs);
                program::clamp_depth(builder, outputs);
                outputs.retain(|it, _| counts(it));
            },
        )
    };
    Ok([narrowed(0, original), narrowed(1, &program::verbatim(shaders[1])?)])
}
