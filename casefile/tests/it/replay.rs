//! A replay gives back the scenes that it was written from.

use crate::{properties::CASES, support::*};
use d3d11::{Binding, Contents, Pass, ResourceId};
use dxparity_casefile::{Case, Replay, Setup, Side};
use shaders::Shader;
use std::sync::Arc;

/// All that decides what a setup computes and how it is compared, whatever its resources are called.
fn meaning(setup: &Setup) -> Vec<String> {
    let contents = |id: usize| match &setup.scene.resources[id].contents {
        Contents::Cleared(desc, clear) => format!("{desc:?} {clear:?}"),
        contents => format!("{:?} {}", contents.desc(), shaders::hex(&contents.bytes())),
    };
    // SPIR-V holds the path of its source, which a replay spells differently.
    let code = |it: &Shader| it.dxbc().map_or(it.sha256().into(), |dxbc| dxbc.to_bytes());
    let describe = |it: &Shader| Ok::<_, ()>((code(it), it.interface().clone()));
    let scene = setup.scene.try_map(|_, bound| describe(&bound.shader)).unwrap();
    let mut outputs: Vec<_> =
        setup.outputs.iter().filter(|it| it.compared).map(|it| format!("{it:?}")).collect();
    outputs.sort();
    let lines = scene
        .passes
        .iter()
        .map(|pass| format!("{pass:?}"))
        .chain(outputs)
        .chain([format!("{:?}", setup.vertex_outputs)]);
    let expand = |line: String| {
        let parts =
            line.split("ResourceId(").enumerate().map(|(at, part)| match part.split_once(')') {
                Some((id, rest)) if at > 0 => contents(id.parse().unwrap()) + rest,
                _ => part.to_owned(),
            });
        parts.collect()
    };
    lines.map(expand).collect()
}

#[track_caller]
fn round_trip(folder: &Folder, original: &Setup, port: &Setup) {
    let files =
        Replay { description: "a \"quoted\"\n[line]", original, port }.files(&folder.path("saved"));
    let case = ok(folder.save("saved", files));
    assert_eq!(case.description.as_deref(), Some("a \"quoted\"\n[line]"));
    assert_eq!(meaning(&ok(case.resolve(0, Side::Original))), meaning(original));
    assert_eq!(meaning(&ok(case.resolve(0, ok(case.side("port"))))), meaning(port));
}

#[test]
fn every_kind_of_state_comes_back() {
    let folder = Folder::new();
    let wgsl = "version = 1\nextends = 'base.toml'\nconstants.own.a = [1, 2, 3, 4]
        ports.a = { ps = { file = 'tint.wgsl', defines.EXTRA = true }, bind.extra = 'own' }";
    for text in [CASES[0].1, CASES[1].1, wgsl] {
        let case = ok(Case::parse(text, &folder.path("case.toml")));
        round_trip(
            &folder,
            &ok(case.resolve(0, Side::Original)),
            &ok(case.resolve(0, Side::Port(0))),
        );
    }
}

#[test]
fn a_scene_built_in_memory_comes_back() {
    let folder = Folder::new();
    let mut original = folder.setup("");
    original.records.clear();
    original.scene.resources.iter_mut().for_each(|resource| resource.name = "same.name".into());
    let Pass::Draw { stages, .. } = &mut original.scene.passes[0] else { unreachable!() };
    stages[0].shader =
        Arc::new(Shader::from_dxbc("generated", stages[0].shader.dxbc().unwrap().clone()).unwrap());
    stages[1].bindings.retain(|_, binding| matches!(binding, Binding::Buffer(_)));
    let Some(Binding::Buffer(view)) = stages[1].bindings.values_mut().next() else {
        unreachable!()
    };
    view.bytes = 0..16;
    let ResourceId(constants) = view.resource;
    let mut port = original.clone();
    port.scene.resources[constants].contents =
        Contents::Buffer(vec![0xffc0_0001, 3, 1 << 31, 0x3800_0100].into());
    round_trip(&folder, &original, &port);
}
