//! How the two sides of a pass differ in anything but their code.

use super::{
    shading::Shading,
    trials::{ROUNDED, Trial},
};
use analysis::explain::{Kind, separation};
use d3d11::{Binding, Blend, Draw, Equation, Semantic, Stage};
use std::collections::BTreeMap;
use std::fmt::Debug;

/// The differences in what becomes of a pixel shader's outputs.
pub fn output_merger([original, port]: [&Draw; 2]) -> Vec<String> {
    let mut notes = Vec::new();
    for ((slot, own), theirs) in original.targets.iter().zip(port.targets.values()) {
        let targets = [own, theirs];
        notes.extend(note(
            &format!("The blend of target {slot}"),
            targets.map(|it| blend(it.blend)),
        ));
        let masks = targets.map(|it| casefile::Channels(it.write_mask).to_string());
        notes.extend(note(&format!("The write mask of target {slot}"), masks));
        let formats = targets.map(|it| it.view.format.to_string());
        notes.extend(note(&format!("The format of target {slot}"), formats));
    }
    let draws = [original, port];
    notes.extend(fields(
        "The depth-stencil state",
        draws.map(|it| it.depth.as_ref().map(|it| it.1)),
    ));
    notes.extend(fields("The blend factor", draws.map(|it| it.blend_factor)));
    notes.extend(fields("Alpha to coverage", draws.map(|it| it.alpha_to_coverage)));
    notes.extend(fields("The sample mask", draws.map(|it| it.sample_mask)));
    notes
}

/// The differences in which pixels are drawn.
pub fn rasteriser(draws: [&Draw; 2]) -> Vec<String> {
    let notes = [
        fields("The rasteriser", draws.map(|it| it.rasterizer)),
        fields("The viewport", draws.map(|it| it.viewport)),
        fields("The topology", draws.map(|it| it.topology)),
        fields("The draw call", draws.map(|it| it.call)),
    ];
    notes.into_iter().flatten().collect()
}

/// Why inputs of the same semantic reach the two shaders with other values in a trial.
pub fn inputs(sides: [&Shading; 2], trial: &Trial) -> Vec<String> {
    let shaders = sides.map(Shading::shader);
    let input = |side: usize, semantic: &Semantic| {
        shaders[side].interface().inputs.iter().find(|it| it.semantic == *semantic)
    };
    let [theirs, ours] =
        [0, 1].map(|side| Vec::from_iter(trial.lanes[side][0].varyings(shaders[side])));
    let differing = theirs.iter().filter_map(|&(name, _, bits)| {
        let own = ours.iter().find(|it| it.0 == name)?.2;
        (separation([bits, own]) > ROUNDED).then_some((name.0, [bits, own]))
    });
    let why = |(semantic, words): (&Semantic, [u32; 2])| {
        let inputs = [input(0, semantic)?, input(1, semantic)?];
        if inputs.iter().any(|it| it.scalar != inputs[0].scalar || it.used == 0) {
            None
        } else if shaders[0].stage() == Stage::Vertex {
            let [original, port] =
                sides.map(|it| it.draw()?.layout.iter().find(|it| it.semantic == *semantic));
            note(
                &format!("The format of {semantic}"),
                [original?, port?].map(|it| it.format.to_string()),
            )
        } else if inputs[0].interpolation != inputs[1].interpolation {
            Some(format!("{semantic}: {}", Kind::Interpolation))
        } else {
            let values = words.map(|bits| diff::Value { scalar: inputs[0].scalar, bits }.decimal());
            note(&format!("A lane of {semantic}"), values)
        }
    };
    BTreeMap::from_iter(differing).into_iter().filter_map(why).collect()
}

/// The differences in what the resources of the same name are, and in how they are seen.
pub fn bindings(sides: [&Shading; 2]) -> Vec<String> {
    let mut notes = Vec::new();
    let [original, port] = sides.map(|side| side.shader().interface());
    for own in &original.resources {
        let named = own.name().and_then(|name| port.resource_named(name));
        let Some(theirs) = named.or_else(|| port.resource(own.register)) else { continue };
        let name = own.name().map_or(own.register.to_string(), |name| format!("`{name}`"));
        let [a, b] = [(0, own), (1, theirs)]
            .map(|(side, it)| sides[side].bound().bindings.get(&it.register));
        // A port that has the original's bindings and other registers reads the wrong ones.
        if a != b && sides[0].bound().bindings.get(&theirs.register) == b {
            notes.extend(note(&name, [own, theirs].map(|it| it.register.to_string())));
        }
        if let (Some(Binding::Sampler(a)), Some(Binding::Sampler(b))) = (a, b) {
            notes.extend(fields(&format!("The sampler {name}"), [a, b]));
        }
        if let (Some(Binding::Buffer(a)), Some(Binding::Buffer(b))) = (a, b)
            && sides[0].scene.resources[a.resource.0] == sides[1].scene.resources[b.resource.0]
        {
            let moved = own.members.iter().find_map(|member| {
                let namesake = theirs.members.iter().find(|it| it.name == member.name)?;
                let offsets = [member, namesake].map(|it| format!("at byte {}", it.offset));
                note(&format!("`{}` of {name}", member.name), offsets)
            });
            notes.extend(moved);
        }
    }
    let views = sides.map(|side| {
        let views = side.bound().bindings.values().filter_map(|binding| match binding {
            Binding::Texture(view) => {
                Some((&side.scene.resources[view.resource.0].name, view.format))
            }
            _ => None,
        });
        views.collect::<BTreeMap<_, _>>()
    });
    for (name, own) in &views[0] {
        let formats = views[1].get(name).map(|theirs| [own, theirs].map(ToString::to_string));
        notes.extend(formats.and_then(|it| note(&format!("The view of {name}"), it)));
    }
    notes
}

fn note(what: &str, [original, port]: [String; 2]) -> Option<String> {
    (original != port)
        .then(|| format!("{what} is {port} in the port, and {original} in the original."))
}

/// A note of the fields in which two values differ.
fn fields(what: &str, values: [impl Debug; 2]) -> Option<String> {
    let texts = values.map(|value| format!("{value:#?}"));
    let lines = texts.each_ref().map(|text| Vec::from_iter(text.lines()));
    let own_lines = |side: usize| {
        let differs = |&(at, line): &(usize, &&str)| lines[1 - side].get(at) != Some(line);
        let differing = lines[side].iter().enumerate().filter(differs).take(4);
        Vec::from_iter(differing.map(|(_, line)| line.trim_matches([' ', ',']))).join(", ")
    };
    note(what, [0, 1].map(|side| format!("`{}`", own_lines(side))))
}

fn blend(blend: Option<Blend>) -> String {
    let equation = |Equation { src, dest, op }| format!("[{src}, {dest}, {op}]");
    blend.map_or("off".into(), |it| {
        format!("{} with alpha {}", equation(it.color), equation(it.alpha))
    })
}
