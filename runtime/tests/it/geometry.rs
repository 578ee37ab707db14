//! The geometry and tessellation stages.

use crate::rig::*;

#[test]
fn a_geometry_shader_sends_a_sprite_to_its_layer() {
    let source = "layout(points) in; layout(triangle_strip, max_vertices = 4) out;
        void main() {
            for (int i = 0; i < 4; i++) {
                gl_Position = gl_in[0].gl_Position + vec4(i & 1, -(i >> 1), 0, 0);
                gl_Layer = gl_PrimitiveIDIn;
                EmitVertex();
            }
        }";
    let flat = TextureDesc::flat(Format::R32Float, 4, 4);
    let array = TextureDesc { shape: Shape::D2Array, layers: 2, ..flat };
    let volume = TextureDesc { shape: Shape::D3, size: [4, 4, 2], ..flat };
    for desc in [array, volume] {
        let mut rig = Rig::default();
        let target = rig.cleared(desc, color([0.0; 4]));
        let stages = [shader(Stage::Geometry, &[], source), white()];
        rig.shape(&stages, &target, &[at(0.0, 0.0), at(2.0, 1.0)]).topology = Topology::PointList;
        let texels = rig.read::<f32>(target.resource);
        let drawn: Vec<_> = (0..32).filter(|&index| texels[index] == 1.0).collect();
        assert_eq!(drawn, [0, 1, 4, 5, 22, 23, 26, 27], "{}", desc.shape);
    }
}

#[test]
fn a_geometry_shader_sees_the_adjacent_vertices() {
    let source = "layout(lines_adjacency) in; layout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[3].gl_Position; gl_PointSize = 1; EmitVertex(); }";
    let mut rig = Rig::default();
    let target = rig.target(FLOAT4, 4, 4);
    let vertices = [at(0.5, 0.5), at(0.5, 0.5), at(0.5, 0.5), at(1.5, 2.5), at(3.5, 3.5)];
    let stages = [shader(Stage::Geometry, &[], source), white()];
    rig.shape(&stages, &target, &vertices).topology = Topology::LineStripAdj;
    assert_eq!(rig.picture(&target), ".... .... .#.. ...#");
}

/// A quad patch between two corners, every factor of which is `factor`.
fn tessellated(layout: &str, factor: f32) -> String {
    let hull = "layout(vertices = 2) out; layout(binding = 0) uniform C { float factor; };
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            for (int i = 0; i < 4; i++) gl_TessLevelOuter[i] = gl_TessLevelInner[i & 1] = factor;
        }";
    let domain = format!(
        "layout(quads, equal_spacing, {layout}) in;
        void main() {{
            gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, vec4(gl_TessCoord.xy, 0, 0));
            gl_PointSize = 1;
        }}"
    );
    let mut rig = Rig::default();
    let hull = rig.with(shader(Stage::Hull, &[CONSTANTS], hull), [factor; 4]);
    let (target, stages) =
        (rig.target(FLOAT4, 4, 4), [hull, shader(Stage::Domain, &[], &domain), white()]);
    rig.shape(&stages, &target, &[at(0.5, 0.5), at(2.5, 2.5)]).topology = Topology::PatchList(2);
    rig.picture(&target)
}

#[test]
fn factors_round_up_and_zero_culls_the_patch() {
    assert_eq!(tessellated("point_mode", 1.0), "#.#. .... #.#. ....");
    assert_eq!(tessellated("point_mode", 1.1), "###. ###. ###. ....");
    assert_eq!(tessellated("point_mode", 0.0), ".... .... .... ....");
}

#[test]
fn clockwise_in_the_domain_is_clockwise_on_screen_when_v_points_down() {
    assert_eq!(tessellated("cw", 2.0), "##.. ##.. .... ....");
    assert_eq!(tessellated("ccw", 2.0), ".... .... .... ....");
}
