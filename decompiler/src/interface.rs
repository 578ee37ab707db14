//! The inputs and outputs of the entry point.

use crate::{
    Language,
    graph::{Graph, Id},
    names::Names,
    tree::{Scalar, Type},
};
use d3d11::{Semantic, Stage};
use ir::{Input, Lane, Op, Output, Program};
use translator::{
    Declaration, Dxbc, Element, Interpolation, OperandKind, SignatureValue as System,
};

/// An input or an output.
pub struct Port {
    pub name: String,
    /// As HLSL spells it.
    pub semantic: String,
    pub role: Role,
    pub scalar: Scalar,
    pub width: u8,
    /// Its first component. For a clip or cull distance, how many of those come before it.
    pub first: u8,
    pub register: u32,
    /// `None` where the bytecode does not say.
    pub interpolation: Option<Interpolation>,
    pub is_used: bool,
    /// Its index, and the length of the array that HLSL declares it in.
    pub element: Option<[usize; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// User data or a target, with its location in WGSL and GLSL.
    Location(u32),
    System(System),
    ThreadId,
    GroupId,
    LocalId,
    LocalIndex,
    SampleCount,
}

pub struct Interface {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    stage: Stage,
    /// Whether it reads the number of its vertex or its instance.
    pub reads_draw_indices: bool,
    /// Whether a pixel shader runs for each sample.
    pub is_per_sample: bool,
}

/// The inputs that no signature lists.
const UNLISTED: [(Role, &str, &str, u8); 8] = [
    (Role::ThreadId, "thread_id", "SV_DispatchThreadID", 3),
    (Role::GroupId, "group_id", "SV_GroupID", 3),
    (Role::LocalId, "local_id", "SV_GroupThreadID", 3),
    (Role::LocalIndex, "local_index", "SV_GroupIndex", 1),
    (Role::System(System::Coverage), "coverage", "SV_Coverage", 1),
    (Role::System(System::InnerCoverage), "inner_coverage", "SV_InnerCoverage", 1),
    (Role::System(System::PrimitiveId), "primitive_id", "SV_PrimitiveID", 1),
    (Role::SampleCount, "sample_count", "", 1),
];

impl Port {
    pub fn ty(&self) -> Type {
        self.scalar.times(self.width.into())
    }

    /// The lane of this port that an input is.
    fn lane_of(&self, input: Input) -> Option<u8> {
        let (role, lane) = match input {
            Input::Varying(Lane { location, component }, _) => {
                let is_own = matches!(self.role, Role::Location(_)) && location == self.register;
                (is_own.then_some(self.role)?, component)
            }
            Input::Position(lane) => (Role::System(System::Position), lane),
            Input::ClipDistance(nth) => (Role::System(System::ClipDistance), nth),
            Input::CullDistance(nth) => (Role::System(System::CullDistance), nth),
            Input::ThreadId(axis) => (Role::ThreadId, axis),
            Input::GroupId(axis) => (Role::GroupId, axis),
            Input::LocalId(axis) => (Role::LocalId, axis),
            Input::LocalIndex => (Role::LocalIndex, 0),
            Input::SampleCount => (Role::SampleCount, 0),
            Input::IsFrontFace => (Role::System(System::IsFrontFace), self.first),
            Input::PrimitiveId => (Role::System(System::PrimitiveId), self.first),
            Input::SampleIndex => (Role::System(System::SampleIndex), self.first),
            Input::Coverage => (Role::System(System::Coverage), self.first),
            Input::InnerCoverage => (Role::System(System::InnerCoverage), self.first),
            Input::Layer => (Role::System(System::RenderTargetArrayIndex), self.first),
            Input::Viewport => (Role::System(System::ViewportArrayIndex), self.first),
            Input::VertexId => (Role::System(System::VertexId), self.first),
            Input::InstanceId => (Role::System(System::InstanceId), self.first),
            Input::BaseVertex | Input::BaseInstance | Input::GroupCount(_) => return None,
            Input::SamplePosition(_) => return None,
        };
        lane.checked_sub(self.first).filter(|&lane| role == self.role && lane < self.width)
    }

    fn output(&self, stage: Stage, lane: u8) -> Output {
        let nth = self.first + lane;
        let own = Lane { location: self.register, component: nth };
        match self.role {
            Role::System(System::Position) => Output::Position(nth),
            Role::System(System::ClipDistance) => Output::ClipDistance(nth),
            Role::System(System::CullDistance) => Output::CullDistance(nth),
            Role::System(System::RenderTargetArrayIndex) => Output::Layer,
            Role::System(System::ViewportArrayIndex) => Output::Viewport,
            Role::System(System::Coverage) => Output::Coverage,
            Role::System(System::StencilRef) => Output::StencilRef,
            Role::System(_) => Output::Depth,
            _ if stage == Stage::Pixel => Output::Target(own),
            _ => Output::Varying(own),
        }
    }
}

impl Interface {
    pub fn empty(stage: Stage) -> Self {
        let (inputs, outputs) = (Vec::new(), Vec::new());
        Self { inputs, outputs, stage, reads_draw_indices: false, is_per_sample: false }
    }

    pub fn new(shader: &Dxbc, program: &Program, language: Language, names: &mut Names) -> Self {
        let stage = shader.program.stage;
        let mut inputs = ports(&shader.signatures.inputs, stage == Stage::Vertex);
        let mut outputs = ports(&shader.signatures.outputs, false);
        for declaration in shader.program.declarations() {
            if let Declaration::Input(it) = declaration
                && it.operand.kind == OperandKind::Input
            {
                let sharers = inputs.iter_mut().filter(|port| port.register == it.operand.index(0));
                sharers.for_each(|port| port.interpolation = it.interpolation);
            }
        }
        let listed = inputs.len();
        inputs.extend(UNLISTED.map(|(role, name, semantic, width)| Port {
            name: name.to_owned(),
            semantic: semantic.to_owned(),
            role,
            scalar: Scalar::Uint,
            width,
            first: 0,
            register: Element::NO_REGISTER,
            interpolation: None,
            is_used: false,
            element: None,
        }));
        for node in &program.nodes {
            if let Op::Input(input) = node.op {
                let port = inputs.iter_mut().find(|port| port.lane_of(input).is_some());
                port.into_iter().for_each(|port| port.is_used = true);
            }
        }
        inputs.extract_if(listed.., |port| !port.is_used).for_each(drop);
        for port in &mut outputs {
            port.is_used =
                (0..port.width).any(|lane| program.outputs.contains_key(&port.output(stage, lane)));
        }

        for (side, prefix) in [(&mut inputs, "in"), (&mut outputs, "out")] {
            let mut members = names.members();
            for port in side {
                port.name = match language {
                    Language::Glsl => names.fresh(&format!("{prefix}_{}", port.name)),
                    _ if stage == Stage::Compute => names.fresh(&port.name),
                    _ => members.declared(&port.name),
                };
            }
        }
        if language == Language::Hlsl {
            form_arrays(if stage == Stage::Pixel { &mut inputs } else { &mut outputs });
        }
        let is_index =
            |port: &Port| matches!(port.role, Role::System(System::VertexId | System::InstanceId));
        let reads_draw_indices = inputs.iter().any(|port| port.is_used && is_index(port));
        let is_per_sample = inputs.iter().any(|port| {
            use Interpolation::{LinearSample, NoPerspectiveSample};
            (port.is_used && port.role == Role::System(System::SampleIndex))
                || matches!(port.interpolation, Some(LinearSample | NoPerspectiveSample))
        });
        Self { inputs, outputs, stage, reads_draw_indices, is_per_sample }
    }

    /// The port and the lane of an input that the program reads.
    pub fn input(&self, input: Input) -> (&Port, u8) {
        self.find(input)
            .expect("bytecode has only the inputs of its signature, and the unlisted ones")
    }

    pub fn find(&self, input: Input) -> Option<(&Port, u8)> {
        self.inputs.iter().find_map(|port| Some((port, port.lane_of(input)?)))
    }

    pub fn output(&self, output: Output) -> Option<&Port> {
        self.outputs
            .iter()
            .find(|port| (0..port.width).any(|it| port.output(self.stage, it) == output))
    }

    /// What each lane of each output gets, if anything.
    pub fn output_vectors(&self, graph: &Graph) -> Vec<Vec<Option<Id>>> {
        let value = |port: &Port, lane| graph.outputs.get(&port.output(self.stage, lane)).copied();
        self.outputs
            .iter()
            .map(|port| (0..port.width).map(|lane| value(port, lane)).collect())
            .collect()
    }
}

/// FXC would pack short vectors with successive semantics into one register, unless they are an array.
fn form_arrays(ports: &mut [Port]) {
    let semantic = |port: &Port| port.semantic.parse::<Semantic>().ok();
    let follows = |a: &Port, b: &Port| {
        let is_next = semantic(a).zip(semantic(b)).is_some_and(|(a, b)| {
            a.name() == b.name() && a.index().checked_add(1) == Some(b.index())
        });
        let is_alike = (a.ty(), a.first) == (b.ty(), b.first)
            && a.interpolation.zip(b.interpolation).is_none_or(|(a, b)| a == b);
        is_next && is_alike && a.register.checked_add(1) == Some(b.register)
    };
    for start in 0..ports.len() {
        let first = &ports[start];
        if first.element.is_some() || first.width > 2 || !matches!(first.role, Role::Location(_)) {
            continue;
        }
        let next = |&at: &usize| ports.iter().position(|it| follows(&ports[at], it));
        let run = Vec::from_iter(std::iter::successors(Some(start), next));
        let (name, interpolation) =
            (first.name.clone(), run.iter().find_map(|&at| ports[at].interpolation));
        for (nth, &at) in run.iter().enumerate().filter(|_| run.len() > 1) {
            (ports[at].name, ports[at].interpolation, ports[at].element) =
                (name.clone(), interpolation, Some([nth, run.len()]));
        }
    }
}

/// The ports of a signature, in the order of their registers.
fn ports(elements: &[Element], are_attributes: bool) -> Vec<Port> {
    let mut sorted = Vec::from_iter(elements.iter().filter(|it| it.mask.count() > 0));
    sorted.sort_by_key(|it| (it.register, it.mask.0.trailing_zeros()));
    let mut ports = Vec::<Port>::new();
    for element in sorted {
        let users = ports.iter().filter(|it| matches!(it.role, Role::Location(_))).count();
        let role = match element.system_value {
            System::Target => Role::Location(element.register),
            system @ (System::VertexId | System::InstanceId) => Role::System(system),
            System::None => Role::Location(users as u32),
            _ if are_attributes => Role::Location(users as u32),
            system => Role::System(system),
        };
        let mask = if role == Role::System(System::Position) { 0b1111 } else { element.mask.0 };
        let lowest = mask.trailing_zeros() as u8;
        let width = mask.ilog2() as u8 + 1 - lowest;
        let first = match role {
            Role::System(System::ClipDistance | System::CullDistance) => {
                ports.iter().filter(|it| it.role == role).map(|it| it.width).sum()
            }
            _ => lowest,
        };
        let is_numbered =
            element.index > 0 || elements.iter().any(|it| it.name == element.name && it.index > 0);
        let letters = element.name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_');
        let semantic = letters
            .chain(element.index.to_string().chars().filter(|_| is_numbered))
            .collect::<String>();
        // A semantic may be in one case, which shows no words.
        let name = match role {
            Role::System(System::VertexId) => "vertex_id".to_owned(),
            Role::System(System::InstanceId) => "instance_id".to_owned(),
            Role::System(System::PrimitiveId) => "primitive_id".to_owned(),
            Role::System(System::IsFrontFace) => "is_front_face".to_owned(),
            _ => crate::names::snake_case(&semantic),
        };
        ports.push(Port {
            name: name.strip_prefix("sv_").unwrap_or(&name).to_owned(),
            semantic,
            role,
            scalar: if role == Role::System(System::IsFrontFace) {
                Scalar::Bool
            } else {
                element.scalar.into()
            },
            width,
            first,
            register: element.register,
            interpolation: None,
            is_used: false,
            element: None,
        });
    }
    ports
}
