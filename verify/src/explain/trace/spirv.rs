//! The trace of a GLSL, WGSL or SPIR-V shader, from what it logged on the device.

use super::{Lane, MAX_NODES, Operand, Origin, Site, Trace, float, ulp};
use crate::engine::{self, CapturedWord, Event, Place, SiteKind, Source};
use crate::explain::shading::Shading;
use d3d11::Semantic;
use diff::Value;
use rustc_hash::FxHashMap;
use shaders::SystemValue;
use std::sync::Arc;

/// Parts of the names of operations in which any lane of a result depends on every lane given.
const MIXING: [&str; 10] = [
    "Matrix",
    "Image",
    "Cross",
    "Normalize",
    "Reflect",
    "Refract",
    "FaceForward",
    "Outer",
    "Unpack",
    "Atomic",
];

/// `ulps` is the slack of each float.
pub fn from_log(shading: &Shading, sites: &[engine::Site], events: &[Event], ulps: f32) -> Trace {
    let mut trace = Trace { is_discarded: true, ..Trace::default() };
    let mut last_logged: Vec<Vec<Operand>> = vec![Vec::new(); sites.len()];
    // Loads and moves are not logged, so a value that went through one is known by its bits.
    let mut latest = FxHashMap::default();
    for &(number, words) in events {
        let site = &sites[number];
        let values = words.iter().map(|&bits| Value { scalar: site.scalar, bits });
        let recognised = |value: Value| Operand {
            value,
            origin: latest.get(&value.bits).map_or(Origin::Unknown, |&node| Origin::Node(node)),
        };
        let first = trace.nodes.len();
        match &site.kind {
            SiteKind::Input(..) | SiteKind::System(_) => {
                if site.kind == SiteKind::System(SystemValue::Position) {
                    trace.depth = Some([words[2], words[3]].map(f32::from_bits));
                }
                for (lane, value) in values.enumerate() {
                    if let Some((varying, lane)) = shading.input(&site.kind, lane) {
                        trace.push_input((varying.semantic.clone(), lane), value);
                    }
                }
            }
            SiteKind::Operand => last_logged[number] = values.map(recognised).collect(),
            &SiteKind::Output(word) => {
                trace.outputs.extend(output(shading, word).zip(values.map(recognised).next()));
            }
            SiteKind::Result(name, arguments) => {
                let given: Vec<_> = arguments
                    .iter()
                    .map(|lanes| lanes.iter().filter_map(|&it| operand(it, &last_logged)).collect())
                    .collect();
                let made = Arc::new(Site::Operation(name.clone(), site.source.clone()));
                let result = |(lane, value)| {
                    let mut operands = operands(name, &given, lane, words.len());
                    if matches!(&name[..], "FAdd" | "FSub") {
                        fuse(&trace, &mut operands);
                    }
                    let node = trace.push(&made, value, operands);
                    trace.nodes[node].slack = float(value).map_or(0.0, |it| ulps * ulp(it));
                    if ["Equal", "Than", "Logical", "Any", "All"]
                        .iter()
                        .any(|test| name.contains(test))
                    {
                        trace.effects.push(node);
                    }
                    Operand { value, origin: Origin::Node(node) }
                };
                last_logged[number] = values.enumerate().map(result).collect();
            }
            SiteKind::End => trace.is_discarded = false,
            SiteKind::Slopes | SiteKind::Comparison(_) => {}
        }
        latest.extend((first..trace.nodes.len()).map(|node| (trace.nodes[node].value.bits, node)));
        if trace.nodes.len() >= MAX_NODES {
            break;
        }
    }
    // A test that nothing is computed from decides a branch.
    let ends = trace.ends();
    trace.effects.retain(|test| ends.binary_search(test).is_ok());
    // A log that lacks its end was cut off, unless it is too short to have filled its space.
    let logged: usize = events.iter().map(|(_, words)| 4 + words.len()).sum();
    let is_full = trace.nodes.len() >= MAX_NODES || 2 * logged > shading.log_words() as usize;
    trace.is_cut = trace.is_discarded && is_full;
    trace.is_discarded &= !trace.is_cut;
    trace
}

fn operand(source: Source, last_logged: &[Vec<Operand>]) -> Option<Operand> {
    match source {
        Source::Logged(site, word) => last_logged[site].get(word).cloned(),
        Source::Literal(scalar, bits) => {
            Some(Operand { value: Value { scalar, bits }, origin: Origin::Literal })
        }
    }
}

/// What one lane of a result of `width` lanes is computed from.
fn operands(name: &str, given: &[Vec<Operand>], lane: usize, width: usize) -> Vec<Operand> {
    let mixes = MIXING.iter().any(|part| name.contains(part)) && name != "MatrixTimesScalar";
    let mut operands = Vec::new();
    for lanes in given {
        operands.extend_from_slice(match lanes.len() == width && !mixes {
            true => &lanes[lane..=lane],
            false => lanes,
        });
    }
    if let ("Select", [condition, yes, no]) = (name, &mut operands[..]) {
        (if condition.value.bits == 0 { yes } else { no }).origin = Origin::Unknown;
    }
    operands
}

/// Gives a sum of one product that product's factors, as the `mad` of bytecode has them.
fn fuse(trace: &Trace, operands: &mut Vec<Operand>) {
    let factors = |operand: &Operand| {
        let node = &trace.nodes[operand.node()?];
        matches!(&node.site.operation()[..], "FMul" | "VectorTimesScalar").then_some(&node.operands)
    };
    if let [a, b] = &operands[..] {
        *operands = match (factors(a), factors(b)) {
            (Some(factors), None) => [&factors[..], std::slice::from_ref(b)].concat(),
            (None, Some(factors)) => [&factors[..], std::slice::from_ref(a)].concat(),
            _ => return,
        };
    }
}

fn output(shading: &Shading, CapturedWord { place, component, .. }: CapturedWord) -> Option<Lane> {
    let semantic = match place {
        Place::Position => Semantic::new("SV_Position", 0),
        Place::Clip(index) => Semantic::new("SV_ClipDistance", index),
        Place::Cull(index) => Semantic::new("SV_CullDistance", index),
        Place::Layer => Semantic::new("SV_RenderTargetArrayIndex", 0),
        Place::Viewport => Semantic::new("SV_ViewportArrayIndex", 0),
        Place::Depth => Semantic::new("SV_Depth", 0),
        Place::Location(location) => {
            let mut outputs = shading.shader().interface().outputs.iter();
            let own = outputs
                .find(|it| it.location == Some(location) && it.mask >> component & 1 != 0)?;
            return Some((own.semantic.clone(), (component - own.component()) as usize));
        }
    };
    Some((semantic, component as usize))
}
