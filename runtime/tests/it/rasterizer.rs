//! Direct3D's conventions for position, winding and coverage.

use crate::rig::*;

fn picture(vertices: &[[f32; 4]], change: impl FnOnce(&mut Draw)) -> String {
    let mut rig = Rig::default();
    let target = rig.target(FLOAT4, 4, 4);
    change(rig.shape(&[white()], &target, vertices));
    rig.picture(&target)
}

const NOTHING: &str = ".... .... .... ....";

fn corner() -> [[f32; 4]; 3] {
    [at(0.0, 0.0), at(4.0, 0.0), at(0.0, 4.0)]
}

#[test]
fn y_points_up_in_clip_space_and_clockwise_is_the_front() {
    let drawn = "###. ##.. #... ....";
    let [a, b, c] = corner();
    assert_eq!(picture(&[a, b, c], |_| {}), drawn);
    assert_eq!(picture(&[a, c, b], |_| {}), NOTHING);
    assert_eq!(picture(&[a, c, b], |it| it.rasterizer.front_counter_clockwise = true), drawn);
    assert_eq!(picture(&[a, c, b], |it| it.rasterizer.cull = Cull::None), drawn);
    assert_eq!(picture(&[a, b, c], |it| it.rasterizer.cull = Cull::Front), NOTHING);
}

#[test]
fn an_edge_through_pixel_centres_draws_them_only_at_the_top_and_left() {
    let square = [at(0.5, 0.5), at(2.5, 0.5), at(0.5, 2.5), at(2.5, 2.5)];
    assert_eq!(picture(&square, |it| it.topology = Topology::TriangleStrip), "##.. ##.. .... ....");
}

#[test]
fn the_viewport_and_the_scissor_count_from_the_top_left() {
    let all = [at(0.0, 0.0), at(8.0, 0.0), at(0.0, 8.0)];
    let viewport = Viewport { origin: [2.0, 1.0], ..Viewport::covering(2, 1) };
    assert_eq!(picture(&all, |it| it.viewport = viewport), ".... ..## .... ....");
    assert_eq!(
        picture(&all, |it| it.rasterizer.scissor = Some([1, 2, 2, 9])),
        ".... .... .#.. .#.."
    );
    assert_eq!(picture(&all, |it| it.rasterizer.scissor = Some([3, 3, 1, 1])), NOTHING);
}

#[test]
fn clip_z_runs_from_zero_to_w() {
    let with_z = |z| corner().map(|[x, y, _, w]| [x, y, z, w]);
    for z in [-0.25, 1.25] {
        assert_eq!(picture(&with_z(z), |_| {}), NOTHING);
        assert_ne!(picture(&with_z(z), |it| it.rasterizer.depth_clip = false), NOTHING);
    }
}

#[test]
fn a_nan_position_and_rasterizer_discard_draw_nothing() {
    let [a, b, _] = corner();
    assert_eq!(picture(&[a, b, [f32::NAN, -1.0, 0.5, 1.0]], |_| {}), NOTHING);
    assert_eq!(picture(&corner(), |it| it.rasterizer.discard = true), NOTHING);
}

#[test]
fn points_and_lines_are_one_pixel_wide_and_lines_omit_their_last_pixel() {
    let path = [at(0.5, 0.5), at(3.5, 0.5), at(3.5, 3.5), at(0.5, 3.5)];
    let drawn = |topology| picture(&path, |it| it.topology = topology);
    assert_eq!(drawn(Topology::PointList), "#..# .... .... #..#");
    assert_eq!(drawn(Topology::LineList), "###. .... .... .###");
    assert_eq!(drawn(Topology::LineStrip), "#### ...# ...# .###");
    // Without a geometry shader, the adjacent vertices are dropped.
    assert_eq!(drawn(Topology::LineListAdj), "...# ...# ...# ....");
    assert_eq!(drawn(Topology::LineStripAdj), "...# ...# ...# ....");
}

#[test]
fn triangles_with_adjacency_use_the_even_vertices() {
    let ([a, b, c], far) = (corner(), at(9.0, 9.0));
    for topology in [Topology::TriangleListAdj, Topology::TriangleStripAdj] {
        assert_eq!(
            picture(&[a, far, b, far, c, far], |it| it.topology = topology),
            "###. ##.. #... ...."
        );
    }
}

#[test]
fn wireframe_leaves_the_inside_empty() {
    let triangle = [at(0.5, 0.5), at(30.5, 0.5), at(0.5, 30.5)];
    let drawn = picture(&triangle, |it| it.rasterizer.wireframe = true);
    assert_eq!(&drawn[1..], "### #... #... #...");
}

#[test]
fn the_first_vertex_provokes_and_pixel_centres_lie_at_halves() {
    let mut rig = Rig::default();
    let target = rig.target(FLOAT4, 4, 4);
    let shader = pixel(&[], "layout(location = 0) flat in vec4 n;", "gl_FragCoord.xyz, n.x");
    let strip = [at(0.0, 0.0), at(4.0, 0.0), at(0.0, 4.0), at(4.0, 4.0)];
    let draw = rig.shape(&[shader], &target, &strip);
    draw.topology = Topology::TriangleStrip;
    draw.viewport.depth = [0.5, 1.0];
    let texels = rig.texels(&target);
    assert_eq!([texels[1], texels[15]], [[1.5, 0.5, 0.75, 0.0], [3.5, 3.5, 0.75, 1.0]]);
}
