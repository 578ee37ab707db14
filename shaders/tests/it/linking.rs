//! Stages meet with matching types, whatever their languages. `tests/cli/ports.rs` checks the values.

use crate::{binding::PACKED_PIXEL, support::*};
use d3d11::Module;
use dxparity_shaders::{Shader, Source, lower};
use rspirv::{
    binary::Disassemble,
    dr::Operand,
    spirv::{Decoration, Op, StorageClass},
};
use std::{collections::BTreeMap, sync::Arc};

/// The type of the variable at each location and component.
fn varyings(module: &Module, class: StorageClass) -> BTreeMap<[u32; 2], String> {
    let module = rspirv::dr::load_words(&module.words).unwrap();
    let global = |id| module.types_global_values.iter().find(|own| own.result_id == id).unwrap();
    let number = |id: Option<u32>, decoration| {
        let start = [Operand::IdRef(id?), Operand::Decoration(decoration)];
        Some(
            module.annotations.iter().find(|own| own.operands.starts_with(&start))?.operands[2]
                .unwrap_literal_bit32(),
        )
    };
    let describe = |variable: &rspirv::dr::Instruction| {
        let id = variable.result_id;
        let place =
            [number(id, Decoration::Location)?, number(id, Decoration::Component).unwrap_or(0)];
        let mut ty = global(global(variable.result_type).operands[1].id_ref_any());
        if ty.class.opcode == Op::TypeArray {
            ty = global(ty.operands[0].id_ref_any());
        }
        let lane = ty.operands[0].id_ref_any().map_or(ty, |lane| global(Some(lane)));
        let width = ty
            .operands
            .get(1)
            .filter(|_| ty.class.opcode == Op::TypeVector)
            .map(Operand::disassemble);
        Some((place, format!("{} {:?} {width:?}", lane.class.opname, lane.operands)))
    };
    let is_wanted = |own: &&rspirv::dr::Instruction| {
        own.class.opcode == Op::Variable && own.operands[0] == Operand::StorageClass(class)
    };
    module.types_global_values.iter().filter(is_wanted).filter_map(describe).collect()
}

/// Asserts that each input meets an output of its type, and returns how many there are.
#[track_caller]
fn linked(shaders: impl IntoIterator<Item = Shader>) -> usize {
    let count = |pair: &[Arc<Module>]| {
        let (outputs, inputs) =
            (varyings(&pair[0], StorageClass::Output), varyings(&pair[1], StorageClass::Input));
        assert!(
            inputs.iter().all(|(place, ty)| outputs.get(place) == Some(ty)),
            "{outputs:#?} feed {inputs:#?}"
        );
        inputs.len()
    };
    lowered(shaders).windows(2).map(count).sum()
}

const BLOCK_VERTEX: &str = "#version 450
    layout(location = 0) in mat2 turn;
    layout(location = 0) out Varyings { vec2 uv[2]; vec4 normal; } varyings;
    void main() {
        varyings.uv[0] = turn[0]; varyings.uv[1] = turn[1]; varyings.normal = vec4(1);
        if (turn[0].x < 0.0) { gl_Position = vec4(0); return; }
        gl_Position = vec4(1);
    }";

#[test]
fn blocks_arrays_and_matrices_are_spelt_out() {
    let shader = ok(alone("a.vert", BLOCK_VERTEX));
    let names: Vec<_> = shader.binding_table().rows.iter().map(|row| row.name.as_str()).collect();
    assert_eq!(
        names,
        ["turn[0]", "turn[1]", "varyings.uv[0]", "varyings.uv[1]", "varyings.normal"]
    );
    let module = &lowered([shader])[0];
    assert_eq!(module.attributes.len(), 2);
    assert!(!rspirv::dr::load_words(&module.words).unwrap().disassemble().contains("Block"));
}

#[test]
fn a_port_feeds_a_packed_pixel_shader() {
    let pixel = ok(Shader::from_assembly("pixel", PACKED_PIXEL));
    assert_eq!(linked([ok(alone("a.vert", BLOCK_VERTEX)), pixel]), 3);
}

#[test]
fn widths_and_types_that_differ_still_meet() {
    let pixel = "@fragment fn main(@location(0) @interpolate(flat) a: vec4u, @location(2) b: f32, @location(9) c: vec2f)
                 -> @location(0) vec4f { return vec4f(a) + b + c.xyxy; }";
    let (folder, vertex) = (Folder::new(), || ok(alone("a.vert", BLOCK_VERTEX)));
    let mut source = folder.file("a.wgsl", pixel);
    refused(lower(&draw([vertex(), ok(Shader::load(&source))])), &["nothing feeds its input `c`"]);
    source.binds.insert("c".into(), "none".into());
    assert_eq!(linked([vertex(), ok(Shader::load(&source))]), 3);
}

#[test]
fn a_geometry_shader_takes_and_gives_blocks() {
    let geometry = "#version 450
        layout(triangles) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in Varyings { vec2 uv[2]; vec3 normal; } corners[];
        layout(location = 0) out Point { vec2 a; vec2 b; vec2 c; };
        void main() { gl_Position = gl_in[1].gl_Position; a = corners[2].uv[1]; c = corners[0].normal.xy; EmitVertex(); }";
    let pixel = ok(Shader::from_assembly("pixel", PACKED_PIXEL));
    assert_eq!(
        linked([ok(alone("a.vert", BLOCK_VERTEX)), ok(alone("a.geom", geometry)), pixel]),
        6
    );
}

#[test]
fn lowering_again_gives_the_same_modules() {
    let folder = Folder::new();
    let clip = dxparity_shaders::Clip { y_down: true, z_signed: true };
    let vertex = ok(Shader::load(&Source { clip, ..folder.file("a.vert", BLOCK_VERTEX) }));
    let scene = draw([vertex, ok(Shader::from_assembly("pixel", PACKED_PIXEL))]);
    let [first, second] = [(); 2].map(|()| ok(lower(&scene)));
    let mut stages = first.passes[0].stages().iter().zip(second.passes[0].stages());
    assert!(stages.all(|(first, second)| Arc::ptr_eq(&first.shader, &second.shader)));
}
