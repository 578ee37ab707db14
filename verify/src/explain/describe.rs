//! Puts an alignment into the terms of an explanation.

use super::align::{Alignment, Parting, near_literals};
use super::{Computed, Explanation, NearMiss, Suspect, nan, quote, shading::Shading};
use crate::judge::Compared;
use diff::Value;
use shaders::dataflow::{Trace, gap, is_nan, lane_name};

/// One invocation on both sides.
pub struct Traced<'a> {
    pub sides: &'a [Shading<'a>; 2],
    pub traces: [Trace; 2],
    pub alignment: Alignment,
    /// Whether every other invocation there was traced too.
    pub has_all: bool,
}

impl Traced<'_> {
    /// `compared` is the output that differs.
    pub fn describe(&self, compared: &Compared, explanation: &mut Explanation) {
        explanation.suspects.extend(self.alignment.partings.iter().map(|it| self.suspect(it)));
        explanation.suspects.truncate(super::SUSPECTS);
        explanation.notes.extend([0, 1].into_iter().filter_map(|side| self.undefined(side)));
        if let Some(miss) = self.near_miss() {
            explanation.near_misses.retain(|it| gap(it.port, miss.port) > 0.0);
            explanation.near_misses.insert(0, miss);
        }
        let nans = [0, 1].map(|side| {
            let mut outputs = self.alignment.outputs.iter().filter_map(|it| it[side]);
            outputs.find(|&it| is_nan(self.traces[side].nodes[it].value))
        });
        if let [Some(node), None] | [None, Some(node)] = nans {
            let side = usize::from(nans[1].is_some());
            let plane = [&compared.original, &compared.port][side];
            let origin = nan::origin(&self.sides[side], &self.traces[side], node, plane, side == 1);
            explanation.nans.push(origin);
        }
        if self.traces.iter().any(|trace| trace.is_cut) {
            explanation.notes.push("Only the start of the invocation could be traced.".into());
        }
        for (side, trace) in ["original", "port"]
            .into_iter()
            .zip(&self.traces)
            .filter(|_| self.alignment.partings.is_empty())
        {
            explanation.notes.extend(trace.stray.as_ref().map(|(lane, value)| {
                format!(
                    "The device gives the {side}'s {} as {value}, which Direct3D's arithmetic does \
                     not. Look for a result that its language leaves undefined.",
                    lane_name(lane)
                )
            }));
        }
    }

    fn suspect(&self, parting: &Parting) -> Suspect {
        let [original, port] = [0, 1].map(|side| {
            let made = &self.traces[side].nodes[parting.nodes[side]?];
            Some(Computed {
                code: quote::code(self.sides[side].shader(), &made.site),
                caller: made.caller.as_ref().map(|it| quote::code(self.sides[side].shader(), it)),
                operation: made.operation(),
                value: Some(made.value),
                received: made.received(),
            })
        });
        Suspect { original, port, remedy: parting.remedy.clone() }
    }

    /// A suspect to which the device gave another value than Direct3D would.
    fn undefined(&self, side: usize) -> Option<String> {
        let nodes = self.alignment.partings.iter().filter_map(|it| it.nodes[side]);
        let mut nodes = nodes.map(|it| &self.traces[side].nodes[it]);
        let (node, bits) = nodes.find_map(|node| Some((node, node.in_direct3d?)))?;
        let [device, direct3d] = [node.value, Value { bits, ..node.value }].map(Value::decimal);
        Some(format!(
            "`{}` gives {device} on this device, where Direct3D's like gives {direct3d}. Its \
             language may leave it undefined for these operands.",
            node.operation()
        ))
    }

    /// A constant of the first suspect. One that is right elsewhere in the shader shows only here.
    fn near_miss(&self) -> Option<NearMiss> {
        let [own, theirs] = self.alignment.partings.first()?.nodes;
        let nodes = [&self.traces[0].nodes[own?], &self.traces[1].nodes[theirs?]];
        let [original, port] = near_literals(nodes[0], nodes[1])?;
        let [original_code, port_code] =
            [0, 1].map(|side| quote::code(self.sides[side].shader(), &nodes[side].site));
        Some(NearMiss { original, original_code, port, port_code })
    }
}
