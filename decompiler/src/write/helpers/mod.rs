//! The small functions that give a port Direct3D's rules, or that a language needs for something plain.

use super::INDENT;
use crate::{
    Language::{self, Glsl, Hlsl, Wgsl},
    layout::Matrix,
    resources::Words,
    tree::{Expr, Form, Scalar, Type},
};

/// The functions that a port calls, each after those that it calls itself.
#[derive(Default)]
pub struct Helpers {
    pub(super) functions: Vec<String>,
}

/// Functions on scalars, each followed by an empty line. One calls another only within a conversion.
fn library(language: Language) -> &'static str {
    match language {
        Hlsl => include_str!("common.hlsl"),
        Wgsl => include_str!("library.wgsl"),
        Glsl => concat!(include_str!("library.glsl"), "\n", include_str!("common.hlsl")),
    }
}

fn name_of(function: &str) -> Option<&str> {
    function.lines().find(|it| !it.starts_with("//"))?.split(['(', ' ']).nth(1)
}

impl Helpers {
    fn add(&mut self, function: String) {
        if !self.functions.contains(&function) {
            self.functions.push(function);
        }
    }

    /// Adds a function of the library, if that has one of this name.
    fn include(&mut self, language: Language, name: &str) -> bool {
        let functions =
            || library(language).split("\n\n").filter_map(|text| Some((name_of(text)?, text)));
        let Some((_, function)) = functions().find(|it| it.0 == name) else { return false };
        for (called, _) in
            functions().filter(|it| it.0 != name && function.contains(&format!("({}(", it.0)))
        {
            self.include(language, called);
        }
        self.add(function.to_owned());
        true
    }

    /// Calls a function of the language or of the library, lane by lane.
    pub fn call(
        &mut self,
        language: Language,
        name: &'static str,
        ty: Type,
        mut operands: Vec<Expr>,
    ) -> Expr {
        if (language, name) == (Glsl, "saturate") {
            operands.extend([0.0, 1.0].map(|it: f32| Expr::literal(ty, it.to_bits())));
            return Expr::new(ty, Form::Call("clamp"), operands);
        }
        if !self.include(language, name) || ty.width == 1 {
            return Expr::new(ty, Form::Call(name), operands);
        }
        // WGSL has no overloads.
        let own = if language == Wgsl { format!("{name}{}", ty.width) } else { name.to_owned() };
        let letters = &["a", "b"][..operands.len()];
        let join = |parts: &mut dyn Iterator<Item = String>| Vec::from_iter(parts).join(", ");
        let lane = |lane| {
            format!("{name}({})", join(&mut letters.iter().map(|it| format!("{it}.{lane}"))))
        };
        let result = language.type_name(ty);
        let value =
            format!("{result}({})", join(&mut "xyzw".chars().take(ty.width.into()).map(lane)));
        let parameter = |(letter, it): (&&str, &Expr)| {
            language.declaration(letter, &crate::layout::DataType::Vector(it.ty))
        };
        let parameters = join(&mut letters.iter().zip(&operands).map(parameter));
        self.add(match language {
            Wgsl => format!("fn {own}({parameters}) -> {result} {{\n{INDENT}return {value};\n}}"),
            _ => format!("{result} {own}({parameters}) {{\n{INDENT}return {value};\n}}"),
        });
        Expr::text(
            ty,
            format!("{own}({})", join(&mut (0..operands.len()).map(|at| format!("${at}")))),
            operands,
        )
    }

    /// An infinity, a NaN or a denormal, which no literal spells.
    pub fn float_from_bits(&mut self, language: Language, bits: u32) -> Expr {
        let (word, float) = (Expr::literal(Scalar::Uint.times(1), bits), Scalar::Float.times(1));
        if language == Wgsl {
            self.call(language, "from_bits", float, vec![word])
        } else {
            word.cast(Scalar::Float)
        }
    }

    pub fn words_of_double(&mut self, language: Language) -> &'static str {
        if language == Glsl {
            return "unpackDouble2x32";
        }
        self.add("uint2 to_words(double x) {\n    uint2 words;\n    asuint(x, words.x, words.y);\n    return words;\n}".to_owned());
        "to_words"
    }

    /// The function that gives one of its arguments, by the first.
    pub fn hlsl_pick(&mut self, ty: Type, count: usize) -> String {
        let ty = Hlsl.type_name(ty);
        let name = format!("pick_{ty}_of_{count}");
        let [parameters, list] = [&format!("{ty} "), ""]
            .map(|ty| Vec::from_iter((0..count).map(|at| format!("{ty}e{at}"))).join(", "));
        self.add(format!("{ty} {name}(uint index, {parameters}) {{\n    {ty} elements[{count}] = {{ {list} }};\n    return elements[index];\n}}"));
        name
    }

    /// The function that gives the elements of a structured buffer, or the bytes of a raw one.
    pub fn hlsl_length(&mut self, buffer: &Words) -> String {
        let (name, outputs) =
            (&buffer.name, if buffer.is_raw { "size.x" } else { "size.x, size.y" });
        self.add(format!("uint length_of_{name}() {{\n    uint2 size;\n    {name}.GetDimensions({outputs});\n    return size.x;\n}}"));
        format!("length_of_{name}")
    }

    /// The function that tells whether an element of a structured buffer is mapped, or a word of a raw one.
    pub fn hlsl_is_mapped(&mut self, buffer: &Words) -> String {
        let (name, ty) = (&buffer.name, buffer.ty.as_ref().filter(|_| !buffer.is_raw));
        let ty = ty.map_or_else(|| "uint".to_owned(), |it| Hlsl.data_type_name(it));
        // FXC crashes if no variable takes a struct, or if `&&` takes the bare result.
        self.add(format!(
            "bool is_{name}_mapped(uint index) {{\n    uint status;\n    {ty} element = {name}.Load(index, status);\n    \
            return CheckAccessFullyMapped(status) == true;\n}}"
        ));
        format!("is_{name}_mapped")
    }

    /// The function that gives the first columns and rows of a matrix.
    pub fn wgsl_corner(&mut self, whole: Matrix, columns: u32, rows: u32) -> String {
        let (from, to) =
            (format!("mat{}x{}", whole.registers, whole.lanes), format!("mat{columns}x{rows}"));
        let lanes = if rows == whole.lanes { "" } else { &".xyzw"[..=rows as usize] };
        let list = Vec::from_iter((0..columns).map(|at| format!("m[{at}]{lanes}"))).join(", ");
        self.add(format!(
            "fn {from}_to_{columns}x{rows}(m: {from}f) -> {to}f {{\n    return {to}f({list});\n}}"
        ));
        format!("{from}_to_{columns}x{rows}")
    }

    /// The function that compares at a stated level, which GLSL has only for some shapes.
    pub fn glsl_compare_at_level(
        &mut self,
        sampler: &str,
        place: Type,
        has_offset: bool,
    ) -> &'static str {
        let (place, offset) =
            (Glsl.type_name(place), if has_offset { ", ivec2 offset" } else { "" });
        self.add(format!(
            "// OpImageSampleDrefExplicitLod, which GLSL has no function for on this shape.\nspirv_instruction(id = 90)\n\
             float sample_level({sampler} s, {place} place, float reference, spirv_literal int mask, float level{offset});"
        ));
        "sample_level"
    }
}
