//! Spells a module in each language. The three writers know only declarations and built-in variables.

mod expression;
pub mod glsl;
mod helpers;
mod hlsl;
mod literal;
mod statement;
mod wgsl;
mod wrap;

pub use helpers::Helpers;

use crate::{
    Language, Module, Result,
    graph::Buffer,
    interface::{Port, Role},
    layout::{DataType, Struct},
    names::Names,
    tree::{Body, Expr, Form, Scalar, Type},
};
use d3d11::{Register, RegisterClass, Stage};
use ir::Memory;
use translator::{Interpolation, SignatureValue as System};

const INDENT: &str = "    ";

/// The text of a port.
pub fn file(
    module: &Module,
    body: &Body,
    helpers: Helpers,
    names: Names,
    numbers: bool,
) -> Result<String> {
    let arrays = module.resources.buffers.values().filter(|it| it.is_local).filter_map(|it| {
        let keyword = if module.language == Language::Wgsl { "var " } else { "" };
        Some(format!(
            "{INDENT}{keyword}{};\n",
            module.language.declaration(&it.name, it.ty.as_ref()?)
        ))
    });
    let text = statement::write(body, module.language, names, numbers);
    let statements = String::from_iter(arrays) + &text;
    let paragraphs = match module.language {
        Language::Hlsl => hlsl::file(module, helpers, &statements),
        Language::Wgsl => wgsl::file(module, helpers, &statements)?,
        Language::Glsl => glsl::file(module, helpers, &statements)?,
    };
    let paragraphs = paragraphs.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty());
    Ok(Vec::from_iter(paragraphs).join("\n\n") + "\n")
}

/// The text of an expression that has no variables.
pub fn expression(expr: &Expr, language: Language) -> String {
    expression::Printer { language, names: &[], orderings: &[] }.text(expr)
}

/// Some lanes of an input.
pub fn input(module: &Module, port: &Port, lanes: &[u8]) -> Result<Expr> {
    let (language, float) = (module.language, Scalar::Float.times(1));
    let text = match language {
        Language::Glsl => glsl::input(port)?,
        Language::Hlsl if port.role == Role::SampleCount => {
            "GetRenderTargetSampleCount()".to_owned()
        }
        _ if module.stage == Stage::Compute => port.name.clone(),
        _ => format!("input.{}", port.member()),
    };
    let whole = Expr::text(port.ty(), &text, []);
    Ok(match port.role {
        _ if language == Language::Hlsl => whole.swizzle(lanes),
        // Vulkan gives the reciprocal of w, and the x and y of a sample if it shades each.
        Role::System(System::Position) => {
            let is_moved = |lane| lane < 2 && module.interface.is_per_sample;
            let part = |run: &[u8]| {
                let own = whole.clone().swizzle(run);
                match run[0] {
                    3 => Expr::literal(own.ty, 1f32.to_bits()).binary("/", own),
                    lane if is_moved(lane) => {
                        let half = Expr::literal(own.ty, 0.5f32.to_bits());
                        Expr::new(own.ty, Form::Call("floor"), [own]).binary("+", half)
                    }
                    _ => own,
                }
            };
            let runs = lanes.chunk_by(|&a, &b| a != 3 && b != 3 && is_moved(a) == is_moved(b));
            Expr::construct(runs.map(part).collect())
        }
        _ if port.is_distance() => Expr::construct(
            lanes
                .iter()
                .map(|lane| Expr::text(float, format!("{text}[{}]", port.first + lane), []))
                .collect(),
        ),
        _ => whole.swizzle(lanes),
    })
}

/// The statements that give an output its value.
pub fn output(module: &Module, port: &Port, value: Expr) -> Result<Vec<Expr>> {
    let (target, value) = match module.language {
        Language::Glsl => glsl::output(port, value)?,
        _ if module.lone_output().is_some() => return Ok(vec![Expr::effect("return $0", [value])]),
        Language::Wgsl if port.is_distance() => ("output.clip_distances".to_owned(), value),
        _ => (format!("output.{}", port.member()), value),
    };
    let lane = |lane: u8| {
        Expr::effect(
            format!("{target}[{}] = $0", port.first + lane),
            [value.clone().swizzle(&[lane])],
        )
    };
    Ok(match port.is_distance() && module.language != Language::Hlsl {
        true => (0..port.width).map(lane).collect(),
        false => vec![Expr::effect(format!("{target} = $0"), [value])],
    })
}

impl Port {
    fn member(&self) -> String {
        self.element.map_or_else(|| self.name.clone(), |[nth, _]| format!("{}[{nth}]", self.name))
    }

    fn is_distance(&self) -> bool {
        matches!(self.role, Role::System(System::ClipDistance | System::CullDistance))
    }
}

/// The clip or cull distances among some ports.
fn distances(ports: &[Port], kind: System) -> u8 {
    ports.iter().filter(|it| it.role == Role::System(kind)).map(|it| it.width).sum()
}

impl Module {
    /// The output, if there is only one, which the entry point then returns as it is.
    fn lone_output(&self) -> Option<&Port> {
        self.interface
            .outputs
            .first()
            .filter(|it| self.interface.outputs.len() == 1 && !it.is_distance())
    }

    /// Each buffer that is declared outside the entry point, with its type.
    fn buffers(&self) -> impl Iterator<Item = (Buffer, &crate::resources::Words, &DataType)> {
        self.resources
            .buffers
            .iter()
            .filter(|it| !it.1.is_local)
            .filter_map(|(&buffer, own)| Some((buffer, own, own.ty.as_ref()?)))
    }

    /// The rows of the table of constants.
    fn table_rows(&self, ty: &DataType) -> String {
        let DataType::Array { element, .. } = ty else { return String::new() };
        let DataType::Vector(ty) = **element else { return String::new() };
        let row = |row: &[u32; 4]| {
            let lanes =
                row[..ty.width.into()].iter().map(|&bits| Expr::literal(ty.scalar.times(1), bits));
            expression(&Expr::construct(lanes.collect()), self.language)
        };
        let line = |rows: &[[u32; 4]]| {
            format!("{INDENT}{}", Vec::from_iter(rows.iter().map(row)).join(", "))
        };
        Vec::from_iter(self.resources.table.chunks(if ty.width == 1 { 8 } else { 1 }).map(line))
            .join(",\n")
    }
}

/// How a varying is interpolated.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Qualifiers {
    is_flat: bool,
    is_on_screen: bool,
    pub is_centroid: bool,
    is_per_sample: bool,
}

pub fn qualifiers(mode: Option<Interpolation>) -> Qualifiers {
    use Interpolation::*;
    mode.map_or_else(Qualifiers::default, |mode| Qualifiers {
        is_flat: mode == Constant,
        is_on_screen: matches!(mode, NoPerspective | NoPerspectiveCentroid | NoPerspectiveSample),
        is_centroid: matches!(mode, LinearCentroid | NoPerspectiveCentroid),
        is_per_sample: matches!(mode, LinearSample | NoPerspectiveSample),
    })
}

impl Qualifiers {
    /// Those of a port that passes between stages, where integers are always flat.
    fn of(port: &Port) -> Self {
        let own = qualifiers(port.interpolation);
        Self { is_flat: own.is_flat || port.scalar != Scalar::Float, ..own }
    }

    /// As HLSL and GLSL spell them, each with a space after it.
    fn words(self, flat: &str) -> String {
        let words = [
            (self.is_flat, flat),
            (self.is_on_screen, "noperspective"),
            (self.is_centroid, "centroid"),
            (self.is_per_sample, "sample"),
        ];
        words.into_iter().filter(|it| it.0).map(|it| format!("{} ", it.1)).collect()
    }
}

/// The group and the binding of a slot in WGSL and GLSL: a group for each kind of register.
fn binding(register: Register, is_companion: bool) -> (u32, u32) {
    let group = match register.class {
        RegisterClass::Constants => 0,
        RegisterClass::Resource => 1,
        RegisterClass::Sampler => 2,
        RegisterClass::Unordered => 3,
    };
    (
        group,
        register
            .index
            .wrapping_add(register.space.wrapping_mul(256))
            .wrapping_add(if is_companion { 128 } else { 0 }),
    )
}

/// The slot of a buffer, and whether the buffer is only its counter.
fn slot(buffer: Buffer) -> Option<(Register, bool)> {
    match buffer {
        Buffer::Constants(register) | Buffer::Memory(Memory::View(register)) => {
            Some((register, false))
        }
        Buffer::Memory(Memory::Counter(register)) => Some((register, true)),
        Buffer::Table | Buffer::Memory(Memory::Shared(_)) => None,
    }
}

impl Language {
    fn type_name(self, Type { scalar, width }: Type) -> String {
        match (self, width, scalar) {
            (Self::Wgsl, 1, _) => ["bool", "f32", "i32", "u32"][scalar as usize].to_owned(),
            (_, 1, _) => scalar.to_string(),
            (Self::Hlsl, ..) => format!("{scalar}{width}"),
            (Self::Wgsl, ..) => format!("vec{width}{}", ["<bool>", "f", "i", "u"][scalar as usize]),
            (Self::Glsl, ..) => format!("{}vec{width}", ["b", "", "i", "u"][scalar as usize]),
        }
    }

    fn data_type_name(self, ty: &DataType) -> String {
        match (ty, self) {
            (DataType::Vector(it), _) => self.type_name(*it),
            (DataType::Atomic(it), Self::Wgsl) => {
                format!("atomic<{}>", self.type_name(it.times(1)))
            }
            (DataType::Atomic(it), _) => it.to_string(),
            (DataType::Struct(it), _) => it.name.clone(),
            (DataType::Matrix(it), Self::Hlsl) if it.is_row_major => {
                format!("row_major float{}x{}", it.registers, it.lanes)
            }
            (DataType::Matrix(it), Self::Hlsl) => format!("float{}x{}", it.lanes, it.registers),
            (DataType::Matrix(it), Self::Wgsl) => format!("mat{}x{}f", it.registers, it.lanes),
            (DataType::Matrix(it), Self::Glsl) if it.registers == it.lanes => {
                format!("mat{}", it.lanes)
            }
            (DataType::Matrix(it), Self::Glsl) => format!("mat{}x{}", it.registers, it.lanes),
            (DataType::Array { element, length: None, .. }, Self::Wgsl) => {
                format!("array<{}>", self.data_type_name(element))
            }
            (DataType::Array { element, length: Some(length), .. }, Self::Wgsl) => {
                format!("array<{}, {length}>", self.data_type_name(element))
            }
            (DataType::Array { element, .. }, _) => self.data_type_name(element),
        }
    }

    /// A name with its type, as a declaration has them.
    fn declaration(self, name: &str, ty: &DataType) -> String {
        match (ty, self) {
            (_, Self::Wgsl) => format!("{name}: {}", self.data_type_name(ty)),
            (DataType::Array { element, length, .. }, _) => self.declaration(
                &format!("{name}[{}]", length.map_or_else(String::new, |it| it.to_string())),
                element,
            ),
            _ => format!("{} {name}", self.data_type_name(ty)),
        }
    }

    /// Lines within braces, each with the mark that ends a member.
    fn braced(self, head: &str, members: impl IntoIterator<Item = String>) -> String {
        let (mark, end) = if self == Self::Wgsl { (',', "") } else { (';', ";") };
        let lines =
            String::from_iter(members.into_iter().map(|it| format!("{INDENT}{it}{mark}\n")));
        format!("{head} {{\n{lines}}}{end}")
    }

    fn members(self, ty: &Struct) -> impl Iterator<Item = String> {
        ty.members.iter().map(move |it| self.declaration(&it.name, &it.ty))
    }

    fn structure(self, ty: &Struct) -> String {
        self.braced(&format!("struct {}", ty.name), self.members(ty))
    }
}
