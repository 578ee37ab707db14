//! Follows one difference to the invocation that made it, and into that invocation's code.

use super::passes::Difference;
use super::shading::{Invocation, MAX_OVERDRAW, Shading};
use super::trace::{Site, Trace, agree, is_nan};
use super::{
    Computed, Error, Explanation, Location, Part, Suspect, align, nan, quote, records, state,
    threads,
};
use crate::engine::Engine;
use crate::judge::{Origin, Trial};
use d3d11::{Pass, Stage};

const SUSPECTS: usize = 3;

pub fn inquire(
    engine: &Engine,
    trial: &Trial,
    difference: &Difference,
    explanation: &mut Explanation,
) -> Result<(), Error> {
    let (setup, sample) = (&trial.original.setup, difference.sample);
    let (stage, part, mut at) =
        match (&difference.compared.original.origin, &setup.scene.passes[difference.passes[0]]) {
            (Origin::Vertex { .. }, _) => (Stage::Vertex, Part::Vertex, [sample.x, sample.y, 0]),
            (_, Pass::Dispatch { .. }) => (Stage::Compute, Part::Compute, [0; 3]),
            (Origin::Texture { samples, .. }, _) => {
                (Stage::Pixel, Part::Pixel, [sample.x / samples, sample.y, 0])
            }
            (Origin::Field { .. }, _) => return Err(Error::BufferOfDraw),
        };
    let original = Shading::new(engine, trial.original, difference.passes[0], stage)?;
    let port = Shading::new(engine, trial.port, difference.passes[1], stage)?;
    let sides = [&original, &port];
    let invocation = match stage {
        Stage::Vertex => records::vertex(&original, at),
        Stage::Pixel => records::pixel(&original, at, None),
        _ => {
            at = threads::writer(sides, difference)?;
            format!("thread ({}, {}, {})", at[0], at[1], at[2])
        }
    };
    let pass = setup.pass_names.get(original.pass).filter(|_| setup.pass_names.len() > 1).cloned();
    let location = explanation.location.insert(Location { part, pass, invocation });
    explanation.notes.extend(state::bindings(sides));

    let mut traced = [original.trace(at, port.shader())?, port.trace(at, original.shader())?];
    let draws = original.draw().zip(port.draw()).map(<[_; 2]>::from);
    let counts = traced.each_ref().map(Vec::len);
    if counts[0] != counts[1] || counts[0] == 0 {
        location.part = if stage == Stage::Pixel { Part::Coverage } else { part };
        let [own, theirs] = counts;
        explanation.notes.push(format!(
            "The shader runs there {own} times in the original, and {theirs} in the port."
        ));
        explanation.notes.extend(draws.into_iter().flat_map(state::rasteriser));
        return Ok(());
    }
    let chosen = most_different(&traced, difference);
    let mut pair = traced.each_mut().map(|all| all.swap_remove(chosen));
    if stage == Stage::Pixel {
        location.invocation = records::pixel(&original, at, pair[0].trace.depth);
    }

    let merger =
        draws.filter(|_| stage == Stage::Pixel).map(state::output_merger).unwrap_or_default();
    let (traces, partings) = part_ways(&mut pair, difference, merger.is_empty())?;
    let computed = |side: usize, node: usize| {
        let node = &traces[side].nodes[node];
        let code = quote::code(sides[side].shader(), &node.site);
        Computed { code, value: node.value, received: node.received() }
    };
    explanation.suspects.extend(partings.iter().map(|&[own, theirs]| Suspect {
        original: own.map(|node| computed(0, node)),
        port: theirs.map(|node| computed(1, node)),
    }));

    let first_site = partings.first().and_then(|it| it[1]).map(|node| &*traces[1].nodes[node].site);
    match (stage, first_site, draws) {
        (Stage::Vertex, Some(Site::Input((semantic, _))), Some(draws)) => {
            explanation.notes.extend(state::input(draws, semantic));
        }
        (Stage::Pixel, Some(Site::Input(_)), _) => location.part = Part::Interpolation,
        (Stage::Pixel, ..) if partings.is_empty() && counts[0] < MAX_OVERDRAW as usize => {
            location.part = Part::Blending;
            explanation.notes.extend(draws.into_iter().flat_map(state::rasteriser));
        }
        _ if partings.is_empty() => {
            explanation.notes.push("The traces of that invocation agree.".into())
        }
        _ => {}
    }
    explanation.notes.extend(merger);
    if traces.iter().any(|trace| trace.is_cut) {
        explanation
            .notes
            .push("The invocation runs so long that only its start was traced.".into());
    }

    let planes = [&difference.compared.original, &difference.compared.port];
    let starts = starts(traces.each_ref(), difference);
    let nans =
        [0, 1].map(|side| starts[side].iter().find(|&&it| is_nan(traces[side].nodes[it].value)));
    if let [Some(&node), None] | [None, Some(&node)] = nans {
        let side = usize::from(nans[1].is_some());
        let whose = (side == 1, &location.invocation[..]);
        explanation.nans.extend(nan::origin(sides[side], &traces[side], node, planes[side], whose));
    }
    Ok(())
}

/// Of the invocations on one pixel, the one that gave the sample or else differs most.
fn most_different(traced: &[Vec<Invocation>; 2], difference: &Difference) -> usize {
    let weight = |index: &usize| {
        let [own, theirs] = traced.each_ref().map(|all| &all[*index].trace.outputs);
        let pairs =
            || own.iter().filter_map(|(lane, own)| Some([own.value, theirs.get(lane)?.value]));
        let apart = |[a, b]: [diff::Value; 2]| match (a.number() - b.number()).abs() {
            _ if agree(a, b, 0.0) => 0.0,
            apart => apart.min(f64::MAX),
        };
        let is_shown = |[a, b]: [diff::Value; 2]| {
            align::gap(a, difference.sample.original).max(align::gap(b, difference.sample.port))
                < 1e-5
        };
        let widest = pairs().map(apart).fold(0.0, f64::max);
        (pairs().any(is_shown), own.is_empty() != theirs.is_empty(), widest.to_bits())
    };
    (0..traced[0].len()).max_by_key(weight).unwrap_or(0)
}

/// Aligns the traces ever more strictly, until they part. Unless the difference `must_be_here`,
/// only one that is beyond rounding counts.
fn part_ways(
    pair: &mut [Invocation; 2],
    difference: &Difference,
    must_be_here: bool,
) -> Result<([Trace; 2], Vec<align::Parting>), Error> {
    let partings = |traces: &[Trace; 2]| {
        let starts = starts(traces.each_ref(), difference);
        let one_discards = traces[0].outputs.is_empty() != traces[1].outputs.is_empty();
        match starts.iter().all(Vec::is_empty) && !one_discards {
            true => Vec::new(),
            false => align::partings(traces.each_ref(), starts, SUSPECTS),
        }
    };
    let mut traces = pair.each_ref().map(|it| it.trace.clone());
    if let Some((side, run)) =
        pair.iter().enumerate().find_map(|(side, it)| Some((side, it.run.as_ref()?)))
    {
        let mut run = run.clone();
        run.borrow_from(&traces[1 - side]);
        traces[side] = run.trace()?;
        let mut runs = pair.each_ref().map(|it| it.run.as_ref());
        runs[side] = Some(&run);
        for (side, run) in runs.into_iter().enumerate() {
            let shared =
                traces[1 - side].values().map(|(value, _)| value.bits & !(1 << 31)).collect();
            run.map(|run| run.measure_slack(&mut traces[side], &shared)).transpose()?;
        }
    }
    let mut found = partings(&traces);
    if found.is_empty() && must_be_here {
        traces = pair.each_ref().map(|it| it.trace.clone());
        found = partings(&traces);
    }
    Ok((traces, found))
}

/// For each side, the nodes that give the outputs which differ.
fn starts(traces: [&Trace; 2], difference: &Difference) -> [Vec<usize>; 2] {
    let origin = &difference.compared.original.origin;
    if traces.iter().any(|trace| trace.is_cut)
        || traces.iter().all(|it| it.outputs.is_empty() && it.depth.is_none())
    {
        return traces.map(Trace::ends);
    }
    let mut starts = [Vec::new(), Vec::new()];
    for (lane, own) in &traces[0].outputs {
        let Some(theirs) = traces[1].outputs.get(lane) else { continue };
        let counts = !matches!(origin, Origin::Vertex { semantic, .. } if *semantic != lane.0);
        let slack = traces[0].slack_of(own) + traces[1].slack_of(theirs);
        if counts && !agree(own.value, theirs.value, slack) {
            starts[0].extend(own.node());
            starts[1].extend(theirs.node());
        }
    }
    starts
}
