//! Writes one value of any program as an expression, for a report to quote.

use crate::{Language, Module, graph::Excerpt, interface::Interface, lower, write};
use d3d11::Register;
use ir::{Input, Memory, Op, Program, Value};

/// The most letters of an expression.
const LONGEST: usize = 110;
/// The most levels that are written.
const DEPTH: u32 = 16;

/// A part of a program that only its shader has a name for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    /// A word that the pipeline gives.
    Input(Input),
    /// A word of a constant buffer, by its vector and its lane.
    Constant(Register, u32, u32),
    /// A resource or a sampler.
    Register(Register),
    /// What loads and stores address.
    Memory(Memory),
}

/// Writes parts of programs as a port would have them.
pub struct Excerpts<F> {
    /// The language to write.
    pub language: Language,
    /// What a part is called. A name that ends in `.x`, `.y`, `.z` or `.w` is a lane of a vector.
    pub name: F,
}

impl<F: Fn(Named) -> String> Excerpts<F> {
    /// As much of `value` as fits on a line, with `…` for the rest. The nodes of `focus` get more
    /// of that room than others.
    pub fn expression(&self, program: &Program, value: Value, focus: &[Value]) -> String {
        // In the text of an expression, a `$` stands for an operand.
        let name = |part| (self.name)(part).replace('$', "");
        let (excerpt, resources) = Excerpt::new(program, value, focus, self.language, &name);
        let (stage, threads) = (program.header.stage, program.header.threads);
        let mut module = Module {
            language: self.language,
            stage,
            profile: String::new(),
            has_rcp: true,
            has_early_depth_test: false,
            threads,
            interface: Interface::empty(stage),
            resources,
        };
        let mut texts = (1..=DEPTH).map(|depth| {
            loop {
                match lower::excerpt(&module, &excerpt, &name, depth) {
                    Ok(expr) => break write::expression(&expr, module.language),
                    // HLSL has a spelling for whatever another language lacks.
                    Err(_) if module.language != Language::Hlsl => module.language = Language::Hlsl,
                    Err(error) => break error.to_string(),
                }
            }
        });
        let mut first = texts.next().unwrap_or_default();
        if let Some((end, _)) = first.char_indices().nth(LONGEST - 1) {
            first.replace_range(end.., "…");
        }
        texts.take_while(|text| text.chars().count() <= LONGEST).last().unwrap_or(first)
    }

    /// What an operation is called.
    pub fn operation(&self, op: Op) -> String {
        lower::operation(op, self.language, &self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ir::{Lane, Output};

    /// The first lane that a pixel shader writes.
    fn first_output(code: &str, language: Language) -> String {
        let listing = format!(
            "ps_5_0\ndcl_constantbuffer cb0[4], dynamicIndexed\ndcl_sampler s0, mode_default\n\
             dcl_resource_texture2d (float,float,float,float) t0\ndcl_input_ps linear v0.xyzw\n\
             dcl_output o0.x\ndcl_temps 2\n{code}\nret"
        );
        let shader = translator::Dxbc::parse(&translator::assemble(&listing).unwrap()).unwrap();
        let program = ir::from_dxbc(&shader).unwrap();
        let letter = |lane: usize| &"xyzw"[lane..=lane];
        let name = |part| match part {
            Named::Input(Input::Varying(it, _)) => format!("v.{}", letter(it.component.into())),
            Named::Constant(_, row, lane) => format!("c{row}.{}", letter(lane as usize)),
            Named::Register(register) => register.to_string(),
            _ => unreachable!("the listing has no {part:?}"),
        };
        let (value, _) = program.outputs[&Output::Target(Lane { location: 0, component: 0 })];
        Excerpts { language, name }.expression(&program, value, &[])
    }

    #[test]
    fn an_excerpt_has_the_idioms_vectors_and_spelling_of_a_port() {
        let code = "mul r0.xy, v0.xyxx, cb0[1].zzzz\nsample r0, r0.xyxx, t0, s0\n\
            add r1.x, -r0.y, cb0[0].x\nmad o0.x, v0.w, r1.x, r0.y";
        assert_eq!(
            first_output(code, Language::Hlsl),
            "lerp(t0.Sample(s0, v.xy * c1.z).y, c0.x, v.w)"
        );
        assert_eq!(
            first_output(code, Language::Wgsl),
            "mix(textureSample(t0, s0, v.xy * c1.z).y, c0.x, v.w)"
        );
    }

    #[test]
    fn what_does_not_fit_is_left_out() {
        let code =
            format!("mov r0, v0\n{}mov o0.x, r0.x", "mad r0.x, r0.x, r0.x, r0.y\n".repeat(99));
        let text = first_output(&code, Language::Glsl);
        assert!(text.contains('…') && text.chars().count() <= LONGEST, "{text}");
    }

    #[test]
    fn what_the_language_lacks_is_spelt_as_hlsl() {
        let text = first_output("lod o0.x, v0.xyxx, t0.x, s0", Language::Wgsl);
        assert!(text.contains("t0.CalculateLevelOfDetail(s0, v.xy)"), "{text}");
    }
}
