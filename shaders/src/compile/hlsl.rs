//! HLSL, through Microsoft's compiler.

use super::{
    NameHints, Output,
    debug_lines::debug_lines,
    definitions,
    fxc::{Answer, Fxc},
    includes::{Bundle, MISSING},
};
use crate::{Cause, Source, cached};
use d3d11::Stage;
use d3dcompiler::{Flag, Options};
use std::path::Path;
use strum::VariantArray;
use translator::{Dxbc, Model};

/// The warnings by which the compiler says that its code does not do what the source seems to say.
const CHANGES_OF_MEANING: [&str; 8] = [
    "X3078", // A loop's variable replaces an outer one of the same name.
    "X3203", // A signed number is taken for an unsigned one.
    "X3551", // A loop never ends, and what it writes is dropped.
    "X3577", // A test for NaN or infinity is removed.
    "X3578", // An output is not written in full.
    "X4000", // A variable is read before it is written.
    "X4008", // A constant is divided by zero.
    "X4118", // A constant is the root of a negative number.
];

/// Whether a warning matters even for a shader that is equal to its original.
pub fn changes_meaning(warning: &str) -> bool {
    CHANGES_OF_MEANING.iter().any(|code| warning.contains(&format!("warning {code}")))
}

/// Compiles a source, and fills in the entry point and profile that were inferred.
pub(super) fn compile(
    text: String,
    source: &mut Source,
    model: Option<Model>,
) -> Result<Output<Vec<u8>>, Cause> {
    let bundle = Bundle::gather(text, source)?;
    let (stage, model) = target(&bundle, source, model)?;
    let prefix = stage.prefix();
    let profile = source.profile.get_or_insert(format!("{prefix}_{}_{}", model.major, model.minor));
    let profile = profile.to_ascii_lowercase();
    let entry = source.entry.get_or_insert_with(|| entry(&bundle, prefix)).clone();
    // DXC defines these itself, and sources shared with it count on them, as RenoDX's do.
    let versions = [("MAJOR", model.major), ("MINOR", model.minor)];
    let versions = versions.map(|(part, number)| (format!("__SHADER_TARGET_{part}"), number));
    let versions = versions.into_iter().filter(|(name, _)| !source.defines.contains_key(name));
    let versions = versions.map(|(name, number)| format!("{name}={number}"));
    let definitions = versions.chain(definitions(source)?).collect();
    let options = Options { profile, entry, flags: flags(source, model)?, definitions };

    let entry = run_or_recall(&bundle, &options, model)?;
    let end = entry.iter().position(|&byte| byte == 0).unwrap_or(0);
    let messages = bundle.restore(&String::from_utf8_lossy(&entry[..end]));
    let warnings = messages.lines().filter(|line| line.contains("warning")).map(String::from);
    Ok(Output {
        code: entry[end + 1..].to_vec(),
        included: bundle.included(),
        warnings: warnings.collect(),
    })
}

/// The file and line of each instruction of `dxbc`. They come from a second compilation, with debug
/// information, so that asking for them cannot change the code that is checked.
pub(super) fn lines(
    text: String,
    source: &Source,
    dxbc: &Dxbc,
) -> Option<Vec<Option<(String, u32)>>> {
    let mut source = with_lines(source);
    let output = compile(text, &mut source, Some(dxbc.program.model)).ok()?;
    let debug = Dxbc::parse(&output.code).ok()?;
    (debug.program.instructions == dxbc.program.instructions).then_some(())?;
    let files = [vec![source.path], output.included].concat();
    let own = |(file, line): (String, u32)| {
        let index = (0..files.len()).find(|&index| file.ends_with(&Bundle::name(index)))?;
        Some((files[index].display().to_string(), line))
    };
    Some(debug_lines(&debug)?.into_iter().map(|line| own(line?)).collect())
}

fn with_lines(source: &Source) -> Source {
    let mut source = source.clone();
    source
        .fxc_flags
        .retain(|it| !it.to_ascii_lowercase().contains("qstrip") && flag(it) != Some(Flag::Zi));
    source.fxc_flags.push(Flag::Zi.to_string());
    source
}

/// It asks for lines at once, so that the cache has them.
pub(crate) fn unoptimised(source: &Source) -> Source {
    let mut source = source.clone();
    source.fxc_flags.retain(|it| !flag(it).is_some_and(Flag::is_level));
    source.fxc_flags.push(Flag::Od.to_string());
    with_lines(&source)
}

fn flag(text: &str) -> Option<Flag> {
    text.trim_start_matches(['-', '/']).parse().ok()
}

/// What [`run`] gives, from the cache if the compiler reads nothing but the bundle. An include that
/// was not found is mostly in a dead branch. If it is not, the compiler gets to look for it itself.
fn run_or_recall(bundle: &Bundle, options: &Options, model: Model) -> Result<Vec<u8>, Cause> {
    let fxc = Fxc::choose();
    if let Some(sealed) = bundle.sealed() {
        let texts: Vec<_> = sealed.files.iter().map(|(_, text)| text).collect();
        let key = format!("{:?}", (fxc.identity()?, options, texts));
        match cached("fxc", key, || run(&fxc, &sealed, options, model)) {
            Err(Cause::Compile { messages, .. }) if messages.contains(MISSING) => {}
            result => return result,
        }
    }
    run(&fxc, bundle, options, model)
}

/// The compiler's messages, a zero byte, and the container.
fn run(fxc: &Fxc, bundle: &Bundle, options: &Options, model: Model) -> Result<Vec<u8>, Cause> {
    let mut answer = fxc.run(bundle, options)?;
    // Mods are often built with this flag, and the compiler says when a source needs it.
    if answer.code.is_none()
        && has_compatibility_mode(model)
        && answer.messages.contains("compatibility mode")
    {
        let mut options = options.clone();
        options.flags.push(Flag::Gec);
        answer = fxc.run(bundle, &options)?;
    }
    let Answer { code, messages } = answer;
    let refused = || Cause::Compile { compiler: "fxc", messages: bundle.restore(&messages) };
    Ok([messages.replace('\0', "").as_bytes(), &[0], &code.ok_or_else(refused)?].concat())
}

/// The stage and model: as stated, else by the file's name, the original, or the source's words.
fn target(
    bundle: &Bundle,
    source: &Source,
    original: Option<Model>,
) -> Result<(Stage, Model), Cause> {
    let hints = NameHints::of(source.profile.as_ref().map_or(&source.path, Path::new));
    let stage = match (&source.profile, hints.stage, hints.model) {
        (_, Some(stage), Some((_, Some(_)))) | (None, Some(stage), Some(_)) => stage,
        (Some(profile), ..) => return Err(Cause::Profile(profile.clone())),
        _ => source.stage.or(hints.stage).unwrap_or_else(|| apparent_stage(bundle)),
    };
    let fallback = original.unwrap_or(Model { major: 5, minor: 0 });
    let model = hints.model.map_or(fallback, |(major, minor)| {
        let implied = if major == fallback.major { fallback.minor } else { 0 };
        Model { major, minor: minor.unwrap_or(implied) }
    });
    match model.major {
        ..4 => Err(Cause::Direct3d9(format!("{}_{}_{}", stage.prefix(), model.major, model.minor))),
        4 | 5 => Ok((stage, model)),
        _ => {
            Err(Cause::Unsupported("shader model 6 (compile it with DXC's -spirv instead)".into()))
        }
    }
}

/// The compiler refuses `/Gec` from shader model 5.1 on.
fn has_compatibility_mode(model: Model) -> bool {
    (model.major, model.minor) < (5, 1)
}

fn apparent_stage(bundle: &Bundle) -> Stage {
    let signs = [
        ("numthreads", Stage::Compute),
        ("maxvertexcount", Stage::Geometry),
        ("patchconstantfunc", Stage::Hull),
        ("sv_domainlocation", Stage::Domain),
        ("sv_target", Stage::Pixel),
        ("sv_depth", Stage::Pixel),
    ];
    let sign = |token: &str| {
        let token = token.to_ascii_lowercase();
        signs.iter().find(|(sign, _)| token.starts_with(sign)).map(|&(_, stage)| stage)
    };
    bundle.tokens().find_map(sign).unwrap_or(Stage::Vertex)
}

/// `main`, or if the source has none, a name such as `PSMain` or `main_ps`.
fn entry(bundle: &Bundle, prefix: &str) -> String {
    let usual = ["main".into(), format!("{prefix}main"), format!("main{prefix}"), prefix.into()];
    let spelt = |usual: &String| {
        bundle.tokens().find(|token| token.replace('_', "").eq_ignore_ascii_case(usual))
    };
    let exact = bundle.tokens().find(|&token| token == "main");
    exact.or_else(|| usual.iter().find_map(spelt)).unwrap_or("main").to_owned()
}

/// The entry points of a source without `main` whose names tell their stages.
pub(super) fn named_entries(bundle: &Bundle) -> Vec<(Stage, String)> {
    let entries = Stage::VARIANTS.iter().map(|&stage| (stage, entry(bundle, stage.prefix())));
    entries.filter(|(_, name)| name != "main").collect()
}

/// The stated flags, and those with which RenoDX and 3Dmigoto build.
fn flags(source: &Source, model: Model) -> Result<Vec<Flag>, Cause> {
    let allowed = |text: &String| {
        flag(text).ok_or_else(|| Cause::Flag {
            flag: text.clone(),
            allowed: Vec::from_iter(Flag::VARIANTS.iter().map(|own| format!("/{own}"))).join(" "),
        })
    };
    let mut flags = source.fxc_flags.iter().map(allowed).collect::<Result<Vec<Flag>, _>>()?;
    if !flags.iter().any(|flag| flag.is_level()) {
        flags.push(Flag::O3);
    }
    let name = source.path.file_name().unwrap_or_default().to_string_lossy();
    let is_renodx = name.contains("0x") && NameHints::of(&source.path).model.is_some();
    if is_renodx
        && has_compatibility_mode(model)
        && !flags.iter().any(|flag| matches!(flag, Flag::Gec | Flag::Ges))
    {
        flags.push(Flag::Gec);
    }
    Ok(flags)
}
