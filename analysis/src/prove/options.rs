//! What a proof may rely on, besides the two programs.

use d3d11::{RegisterClass, Scalar};
use ir::{Extent, Lane, Memory, Op, Output, Program};
use shaders::{Member, ResourceKind, Shader, SystemValue};
use std::collections::BTreeSet;
use translator::Declaration;

/// What a proof may rely on.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether a place is open that only a NaN or infinite value could make differ.
    pub strict: bool,
    /// Whether to take it that no value is ever NaN or infinite. This proves nothing of the shaders, and
    /// tells which pairs are open for no other reason.
    pub ignores_nan: bool,
    /// For each side, whether a driver may rewrite its arithmetic without regard to NaN.
    pub may_refactor: [bool; 2],
    /// Whether only one side is bytecode. A literal may then be one float off, since compilers fold differently.
    pub are_compilers_different: bool,
    /// Whether the user has pinned inputs, which may put a `lerp` at its end.
    pub has_pins: bool,
    /// Whether it is enough to know that a proof fails. Its one place is then the first goal that does.
    pub skips_places: bool,
    /// The outputs that are read as floats. The others must be the same bits.
    pub floats: BTreeSet<Output>,
    /// The port's arrays of constants that hold all that the original may index there. Given any,
    /// the original is taken to index only within its own arrays and tables.
    pub whole_arrays: Option<BTreeSet<Extent>>,
}

impl Options {
    /// What two shaders declare, given their [`shaders::programs`].
    pub fn of(sides: [&Shader; 2], programs: [&Program; 2]) -> Self {
        let is_port_of_bytecode = sides[0].dxbc().is_some() && sides[1].dxbc().is_none();
        let extents = programs[1].nodes.iter().filter_map(|node| match node.op {
            Op::Index(bounds) => bounds.extent,
            _ => None,
        });
        let whole = extents.filter(|&extent| is_whole(extent, sides[0], programs[0]));
        Self {
            may_refactor: sides.map(may_refactor),
            are_compilers_different: sides[0].dxbc().is_some() != sides[1].dxbc().is_some(),
            floats: programs[0]
                .outputs
                .keys()
                .copied()
                .filter(|&it| is_float(it, sides[0]))
                .collect(),
            whole_arrays: is_port_of_bytecode.then(|| whole.collect()),
            ..Self::default()
        }
    }
}

fn may_refactor(shader: &Shader) -> bool {
    let mut declarations = shader.dxbc().into_iter().flat_map(|it| it.program.declarations());
    declarations
        .any(|it| matches!(it, Declaration::GlobalFlags(flags) if flags.refactoring_allowed()))
}

fn is_float(output: Output, original: &Shader) -> bool {
    let interface = original.interface();
    let is_declared = |lane: Lane, system| {
        let mut own = interface
            .outputs
            .iter()
            .filter(|it| it.system == system && it.location == Some(lane.location));
        own.any(|it| it.mask >> lane.component & 1 != 0 && it.scalar == Scalar::Float)
    };
    match output {
        Output::Varying(lane) => is_declared(lane, None),
        Output::Target(lane) => is_declared(lane, Some(SystemValue::Target)),
        Output::Memory(Memory::View(register)) => matches!(
            interface.resource(register).map(|it| it.kind),
            Some(
                ResourceKind::Typed(Scalar::Float)
                    | ResourceKind::Texture { scalar: Scalar::Float, .. }
            )
        ),
        _ => false,
    }
}

/// Whether a port's array of constants reaches as far as the original's that it starts in.
fn is_whole(extent: Extent, original: &Shader, program: &Program) -> bool {
    let Memory::View(register) = extent.memory else { return false };
    let buffer = original
        .interface()
        .resource(register)
        .filter(|_| register.class == RegisterClass::Constants);
    let Some((ResourceKind::Constants { size }, members)) = buffer.map(|it| (it.kind, &it.members))
    else {
        return false;
    };
    let (start, end) =
        (extent.start.saturating_mul(4), extent.end.next_multiple_of(4).saturating_mul(4));
    // An array of structures is listed member by member.
    let stem = |member: &Member| member.name.split('[').next().map(String::from);
    let mut arrays = members
        .chunk_by(|a, b| stem(a) == stem(b))
        .filter_map(|it| Some(it[0].offset..it.last()?.end()?));
    match arrays.find(|it| it.contains(&start)) {
        Some(array) => array.start == start && array.end <= end,
        // Without names, an array ends where the buffer does, or where a fixed member is read.
        None => {
            let follows = |node: &ir::Node| {
                node.op == Op::Constant(register)
                    && program.literal(node.operands[0]) == Some(end / 16)
            };
            end >= size || program.nodes.iter().any(follows)
        }
    }
}
