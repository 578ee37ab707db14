//! The parts of a program, in its shader's own names.

use super::lanes::{self, Feed};
use crate::{Language, Member, Shader, SystemValue, Varying};
use d3d11::Register;
use ir::{Input, Lane, Memory, Output, Span};
use std::collections::BTreeMap;

/// Names what one of a pair's [`programs`](super::programs) reads and writes.
pub struct Names<'a> {
    shader: &'a Shader,
    /// The shader whose code the spans are of.
    code: &'a Shader,
    /// That of the pair's port.
    language: Language,
    /// The shader's own lane for each that the program has elsewhere.
    inputs: BTreeMap<Lane, Lane>,
    outputs: BTreeMap<Lane, Lane>,
}

impl<'a> Names<'a> {
    /// For a shader's own [program](Shader::program).
    pub fn new(shader: &'a Shader) -> Self {
        Self {
            shader,
            code: shader,
            language: shader.language(),
            inputs: BTreeMap::new(),
            outputs: BTreeMap::new(),
        }
    }

    /// For the programs of an original and its port.
    pub fn of_pair(sides: [&'a Shader; 2]) -> [Self; 2] {
        let fed = |(own, feed)| if let Feed::Lane(lane) = feed { Some((lane, own)) } else { None };
        let port = Self {
            inputs: lanes::inputs(sides).into_iter().filter_map(fed).collect(),
            outputs: lanes::output_places(sides)
                .into_iter()
                .map(|(own, lane)| (lane, own))
                .collect(),
            ..Self::new(sides[1])
        };
        [Self { language: port.language, ..Self::new(sides[0]) }, port]
    }

    /// For the programs of an original and a port that a case has put in the original's terms.
    pub fn of_case(sides: [&'a Shader; 2]) -> [Self; 2] {
        sides.map(|code| Self { code, language: sides[1].language(), ..Self::new(sides[0]) })
    }

    /// The language in which the user reads the pair, which is the port's.
    pub fn language(&self) -> Language {
        self.language
    }

    /// Such as `uv.y`, or `TEXCOORD0.y`.
    pub fn input(&self, input: Input) -> String {
        let inputs = &self.shader.interface().inputs;
        let (system, name, lane) = match input {
            Input::Varying(lane, _) => return varying(inputs, "v", &self.inputs, lane),
            // A port's own name for it has the reciprocal there.
            Input::Position(3) => (None, "SV_Position", Some(3)),
            Input::Position(lane) => (Some(SystemValue::Position), "SV_Position", Some(lane)),
            Input::SamplePosition(lane) => (None, "position_of_sample", Some(lane)),
            Input::IsFrontFace => (Some(SystemValue::IsFrontFace), "SV_IsFrontFace", None),
            Input::PrimitiveId => (Some(SystemValue::PrimitiveId), "SV_PrimitiveID", None),
            Input::SampleIndex => (Some(SystemValue::SampleIndex), "SV_SampleIndex", None),
            Input::Coverage => (Some(SystemValue::Coverage), "SV_Coverage", None),
            Input::ClipDistance(nth) => return format!("SV_ClipDistance[{nth}]"),
            Input::CullDistance(nth) => return format!("SV_CullDistance[{nth}]"),
            Input::InnerCoverage => (None, "SV_InnerCoverage", None),
            Input::SampleCount => (None, "sample_count", None),
            Input::Layer => (None, "SV_RenderTargetArrayIndex", None),
            Input::Viewport => (None, "SV_ViewportArrayIndex", None),
            Input::VertexId => (None, "SV_VertexID", None),
            Input::InstanceId => (None, "SV_InstanceID", None),
            Input::BaseVertex => (None, "base_vertex", None),
            Input::BaseInstance => (None, "base_instance", None),
            Input::ThreadId(lane) => (None, "SV_DispatchThreadID", Some(lane)),
            Input::GroupId(lane) => (None, "SV_GroupID", Some(lane)),
            Input::LocalId(lane) => (None, "SV_GroupThreadID", Some(lane)),
            Input::LocalIndex => (None, "SV_GroupIndex", None),
            Input::GroupCount(lane) => (None, "group_count", Some(lane)),
        };
        of_system(inputs, system, name, lane)
    }

    /// Such as `color.w`, or `SV_TARGET0.w`.
    pub fn output(&self, output: Output) -> String {
        let outputs = &self.shader.interface().outputs;
        let (system, name, lane) = match output {
            Output::Varying(lane) => return varying(outputs, "o", &self.outputs, lane),
            Output::Target(lane) => return varying(outputs, "o", &BTreeMap::new(), lane),
            Output::Memory(memory) => return self.memory(memory),
            Output::ClipDistance(nth) => return format!("SV_ClipDistance[{nth}]"),
            Output::CullDistance(nth) => return format!("SV_CullDistance[{nth}]"),
            Output::Discarded => (None, "discard", None),
            Output::Position(lane) => (Some(SystemValue::Position), "SV_Position", Some(lane)),
            Output::Layer => (None, "SV_RenderTargetArrayIndex", None),
            Output::Viewport => (None, "SV_ViewportArrayIndex", None),
            Output::Depth => (Some(SystemValue::Depth), "SV_Depth", None),
            Output::Coverage => (Some(SystemValue::Coverage), "SV_Coverage", None),
            Output::StencilRef => (Some(SystemValue::StencilRef), "SV_StencilRef", None),
        };
        of_system(outputs, system, name, lane)
    }

    /// A word of a constant buffer, such as `lights[2].color.x`, or `cb0[7].x`.
    pub fn constant(&self, register: Register, vector: u32, lane: u32) -> String {
        let offset = vector.saturating_mul(16) | (lane % 4 * 4);
        let members =
            self.shader.interface().resource(register).into_iter().flat_map(|it| &it.members);
        let mut named = members.filter_map(|member| {
            let name =
                if member.name.is_empty() { self.register(register) } else { member.name.clone() };
            Some(name + &subscripts(member, offset)?)
        });
        named.next().unwrap_or_else(|| format!("{register}[{vector}].{}", letter(lane)))
    }

    /// A resource or sampler, such as `albedo`, or `t0`.
    pub fn register(&self, register: Register) -> String {
        let resource = self.shader.interface().resource(register);
        match resource.and_then(|it| Some((it.name()?, it.count, it.register.index))) {
            Some((name, 1, _)) => name.into(),
            Some((name, _, first)) => {
                format!("{}[{}]", name.trim_end_matches("[0]"), register.index - first)
            }
            None => register.to_string(),
        }
    }

    /// A view, a counter or shared memory.
    pub fn memory(&self, memory: Memory) -> String {
        match memory {
            Memory::View(register) => self.register(register),
            Memory::Counter(register) => format!("{}.counter", self.register(register)),
            Memory::Shared(_) => memory.to_string(),
        }
    }

    /// The file and the line of a place, where the shader has them.
    pub fn line(&self, span: Span) -> Option<(&'a str, u32)> {
        match span {
            Span::Unknown => None,
            Span::Instruction(number) => {
                let (file, line) = self.code.lines().get(number as usize)?.as_ref()?;
                Some((file, *line))
            }
            Span::Line { file, line } => {
                Some((self.code.program().ok()?.header.files.get(file as usize)?, line))
            }
        }
    }

    /// Such as `sky.wgsl:12`, or `instruction 7`; or else the shader's name.
    pub fn span(&self, span: Span) -> String {
        match (self.line(span), span) {
            (Some((file, line)), _) => format!("{file}:{line}"),
            (None, Span::Instruction(number)) => format!("instruction {number}"),
            (None, _) => self.code.name().into(),
        }
    }
}

fn letter(lane: u32) -> char {
    ['x', 'y', 'z', 'w'][lane as usize % 4]
}

fn varying(all: &[Varying], prefix: &str, moved: &BTreeMap<Lane, Lane>, lane: Lane) -> String {
    let lane = moved.get(&lane).copied().unwrap_or(lane);
    let Some(own) = all.iter().find(|it| it.lanes().any(|own| own == lane)) else {
        return format!("{prefix}{}.{}", lane.location, letter(lane.component.into()));
    };
    let name = own.name.clone().unwrap_or_else(|| own.semantic.to_string());
    match own.width() {
        1 => name,
        _ => format!("{name}.{}", letter(u32::from(lane.component) - own.component())),
    }
}

fn of_system(all: &[Varying], system: Option<SystemValue>, name: &str, lane: Option<u8>) -> String {
    let own = all.iter().find(|it| system.is_some() && it.system == system);
    let name = own.and_then(|it| it.name.as_deref()).unwrap_or(name);
    lane.map_or_else(|| name.into(), |lane| format!("{name}.{}", letter(lane.into())))
}

/// What follows a member's name to pick the word at a byte offset, if the member has it.
fn subscripts(member: &Member, offset: u32) -> Option<String> {
    let (mut rest, mut text) = (offset.checked_sub(member.offset)?, String::new());
    for (nth, axis) in (1..).zip(&member.axes) {
        let index = rest.checked_div(axis.stride).filter(|&index| index < axis.count)?;
        rest %= axis.stride;
        let is_lane =
            nth == member.axes.len() && axis.count <= 4 && axis.stride == member.scalar.bytes();
        text += &if is_lane { format!(".{}", letter(index)) } else { format!("[{index}]") };
    }
    (rest < member.scalar.bytes()).then_some(text)
}
