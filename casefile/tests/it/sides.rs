//! How ports, runs, passes and frames make scenes.

use crate::{properties::CASES, support::*};
use d3d11::{BlendFactor, Cull, Format, Pass};
use dxparity_casefile::{Case, Overrides, Setup, Side};
use std::sync::Arc;

fn material(setup: &Setup) -> f64 {
    numbers(&setup.records[&setup.resource("material").unwrap()])[0]
}

#[test]
fn a_draw_has_direct3ds_defaults() {
    let setup = Folder::new().setup("");
    let draw = draw(&setup, 0);
    let layout: Vec<_> =
        draw.layout.iter().map(|it| (it.semantic.to_string(), it.format, it.offset)).collect();
    assert_eq!(
        layout,
        [
            ("POSITION0".into(), Format::R32G32B32A32Float, 0),
            ("TEXCOORD0".into(), Format::R16G16Float, 16)
        ]
    );
    assert_eq!((draw.call.count, draw.call.instances, draw.streams[&0].stride), (3, 1, 20));
    assert_eq!(
        (draw.viewport.size, draw.rasterizer.cull, draw.targets[&0].blend),
        ([8.0; 2], Cull::Back, None)
    );
    assert_eq!(slots(&setup, 0), ["cb0=material", "t0=image"]);
    assert_eq!(setup.files.len(), 2);
}

#[test]
fn an_enum_value_may_be_spelt_as_any_api_does() {
    for word in ["inv_src_alpha", "InvSrcAlpha", "InverseSourceAlpha", "D3D11_BLEND_INV_SRC_ALPHA"]
    {
        let setup = Folder::new().setup(&format!("original.blend = ['one', '{word}']"));
        assert_eq!(draw(&setup, 0).targets[&0].blend.unwrap().alpha.dest, BlendFactor::InvSrcAlpha);
    }
}

#[test]
fn a_case_saved_on_windows_reads_the_same() {
    let folder = Folder::new();
    let text = "\u{feff}version = 1\r\nextends = '..\\base.toml'\r\ndescription = '''a\r\nb'''\r\nvalues.gain = 3\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        folder.write("water/case.toml", bytes);
        let case = ok(Case::load(&folder.path("water")));
        assert_eq!((case.name.as_str(), case.description.as_deref()), ("water", Some("a\nb")));
        assert_eq!(material(&ok(case.resolve(0, Side::Original))), 3.0);
    }
}

#[test]
fn a_run_is_laid_over_the_case_and_a_port_over_that() {
    let folder = Folder::new();
    let case = folder.case(
        "
        matrix.cull = { none.rasterizer.cull = 'none', usual = {} }
        matrix.gain = [2, '1/4']
        runs.extra.values.gain = 5
        ports.a.values.gain = 7
        ports.b = { like = 'a', rasterizer.cull = 'front' }",
    );
    let names: Vec<_> = case.runs.iter().map(|run| run.name.as_str()).collect();
    assert_eq!(names, ["none,gain=2", "none,gain=1/4", "usual,gain=2", "usual,gain=1/4", "extra"]);
    for (run, side, gain, cull) in [
        (1, Side::Original, 0.25, Cull::None),
        (2, Side::Original, 2.0, Cull::Back),
        (0, Side::Port(0), 7.0, Cull::None),
        (4, Side::Port(1), 7.0, Cull::Front),
    ] {
        let setup = ok(case.resolve(run, side));
        assert_eq!((material(&setup), draw(&setup, 0).rasterizer.cull), (gain, cull));
    }
}

#[test]
fn what_sides_have_in_common_is_loaded_once() {
    let folder = Folder::new();
    let case = folder.case("matrix.gain = [1, 2]\nports.a.ps = 'tint.wgsl'");
    let [a, b, c] = [(0, Side::Original), (0, Side::Port(0)), (1, Side::Port(0))]
        .map(|(run, side)| ok(case.resolve(run, side)));
    let shader =
        |setup: &Setup, stage: usize| Arc::as_ptr(&setup.scene.passes[0].stages()[stage].shader);
    let image = |setup: &Setup| {
        setup.scene.resources[setup.resource("image").unwrap().0].contents.bytes().identity()
    };
    assert_eq!(
        (shader(&a, 0), shader(&b, 1), image(&a)),
        (shader(&c, 0), shader(&c, 1), image(&c))
    );
}

#[test]
fn a_port_without_registers_is_bound_by_name_or_like_the_original() {
    let folder = Folder::new();
    let case = folder.case("
        constants.own.value = [1, 2, 3, 4]
        ports.plain.ps = 'tint.wgsl'
        ports.pinned = { like = 'plain', ps.defines.EXTRA = true, bind = { extra = 'own', unused = 'own' } }
        ports.unpinned = { like = 'pinned', unset = ['bind.extra'], bind = { tint = 'material', cb1 = 'own' } }
        ports.misspelt = { like = 'plain', bind.tnit = 'own' }");
    assert_eq!(slots(&ok(case.resolve(0, Side::Port(0))), 0), ["cb0=material", "t0=image"]);
    assert_eq!(
        slots(&ok(case.resolve(0, Side::Port(1))), 0),
        ["cb0=material", "cb1=own", "t0=image"]
    );
    refuses(
        case.resolve(0, Side::Port(2)),
        "reads `extra` (constant buffer), to which nothing is bound",
    );
    refuses(case.resolve(0, Side::Port(3)), "did you mean `tint`?");
}

#[test]
fn binding_does_not_repair_a_port_that_moved_a_register() {
    let folder = Folder::new();
    let case = folder
        .case("ports.moved.ps.replace = [['float) t0', 'float) t1'], ['t0.xyzw', 't1.xyzw']]");
    assert_eq!(slots(&ok(case.resolve(0, Side::Port(0))), 0), ["cb0=material"]);
}

#[test]
fn a_ports_own_shader_inherits_neither_the_pin_nor_the_options_of_the_originals() {
    let folder = Folder::new();
    let pin = shaders::sha256(&std::fs::read(folder.path("tint.ps.asm")).unwrap());
    let case = folder.case(&format!(
        "original.ps = {{ sha256 = '{pin}', defines.EXTRA = 1 }}\nports.a.ps = 'tint.wgsl'"
    ));
    assert_eq!(slots(&ok(case.resolve(0, Side::Port(0))), 0), ["cb0=material", "t0=image"]);
}

#[test]
fn a_port_from_a_file_takes_the_settings_of_one_in_its_language() {
    let folder = Folder::new();
    folder.write("other.wgsl", std::fs::read(folder.path("tint.wgsl")).unwrap());
    folder.write("broken.wgsl", "@fragment fn main( {");
    let mut case = folder.case(
        "
        ports.wrong = { ps = 'tint.wgsl', expect = 'different', values.gain = 9 }
        ports.right = { ps = 'tint.wgsl', values.gain = 2 }",
    );
    let side = ok(case.add_port(&[folder.path("other.wgsl")]));
    let setup = ok(case.resolve(0, side));
    assert!(setup.scene.passes[0].stages()[1].shader.name().ends_with("other.wgsl"));
    assert_eq!(material(&setup), 2.0);
    refuses(case.add_port(&[folder.path("broken.wgsl")]), "broken.wgsl");
}

#[test]
fn frames_repeat_the_passes_and_keep_earlier_outputs() {
    let folder = Folder::new();
    let setup =
        ok(ok(Case::parse(CASES[1].1, &folder.path("case.toml"))).resolve(0, Side::Original));
    let dispatches = (0..setup.scene.passes.len())
        .filter(|&at| matches!(setup.scene.passes[at], Pass::Dispatch { .. }));
    let time = |at| {
        numbers(&setup.records[&setup.resource(&slots(&setup, at)[0]["cb0=".len()..]).unwrap()])[0]
            as f32
    };
    assert_eq!(dispatches.map(time).collect::<Vec<_>>(), [1.0 / 60.0, 0.25, 1.0 / 60.0]);
    let outputs: Vec<_> = setup
        .outputs
        .iter()
        .map(|it| (it.name.as_str(), it.compared, it.ordered, it.counter.is_some()))
        .collect();
    assert_eq!(
        outputs,
        [
            ("log@0", true, false, true),
            ("log", true, false, true),
            ("saved", true, true, false),
            ("log@1", false, false, true)
        ]
    );
    assert_eq!(
        setup.pass_names[..6],
        ["reset log", "reset log", "append@0", "save@0", "keep log@0", "keep log@0"]
    );
}

#[test]
fn overrides_reach_what_is_derived_and_are_not_kept() {
    let folder = Folder::new();
    let case = folder.case("
        buffers.b = { from = 'corners', fields.u = { format = 'float', value = 'TEXCOORD.x + gain' } }
        ports.own.buffers.corners.fields.TEXCOORD = 'float2'");
    let corners = ok(case.records(0, Side::Original, "corners", &Overrides::default()));
    let overrides = Overrides {
        values: [(("gain".into(), 0), 10.0)].into(),
        buffers: [("corners".into(), corners.bytes[40..].into())].into(),
    };
    for (overrides, expected) in
        [(&overrides, &[12.0][..]), (&Overrides::default(), &[1.0, 1.0, 3.0])]
    {
        assert_eq!(numbers(&ok(case.records(0, Side::Original, "b", overrides))), expected);
    }
    assert_eq!(draw(&ok(case.resolve_with(0, Side::Original, &overrides)), 0).call.count, 1);
    refuses(
        case.resolve_with(0, Side::Port(0), &overrides),
        "cannot be varied while a port changes it",
    );
}
