//! Other projects' shaders: each goes through a listing and back, and is listed as FXC lists it.

use dxparity_translator::{Dxbc, Literal, assemble, assemble_with_warnings};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

fn shaders() -> Vec<(PathBuf, Dxbc)> {
    let root = PathBuf::from(env::var_os("DXPARITY_FIXTURES").expect("DXPARITY_FIXTURES is set"));
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = entries(&root.join("dxbc")).filter(|path| path.is_dir());
    let files = folders.flat_map(|folder| entries(&folder));
    let parse = |path: PathBuf| {
        let parsed = Dxbc::parse_ignoring_checksum(&fs::read(&path).unwrap());
        let shader = parsed.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        (path, shader)
    };
    let shaders: Vec<_> =
        files.filter(|path| path.extension() == Some("dxbc".as_ref())).map(parse).collect();
    assert!(shaders.len() >= 362);
    shaders
}

fn code(shader: &Dxbc) -> &[u8] {
    shader.chunks().find(|chunk| chunk.is_program()).unwrap().payload
}

/// The listing that came with a shader. With `DXPARITY_THOROUGH`, FXC makes those that did not, up
/// to model 5.0.
fn fxc_listing(path: &Path, shader: &Dxbc) -> Option<String> {
    fs::read_to_string(path.with_extension("asm")).ok().or_else(|| {
        env::var_os("DXPARITY_THOROUGH").filter(|_| !shader.program.model.has_ranges())?;
        let listing = tempfile::NamedTempFile::new().unwrap();
        let mut fxc = Command::new(env::var_os("DXPARITY_FXC").expect("DXPARITY_FXC is set"));
        let output = fxc.args(["-dumpbin", "-Fc"]).arg(listing.path()).arg(path).output().unwrap();
        output.status.success().then(|| fs::read_to_string(listing).unwrap())
    })
}

/// What older versions of FXC print otherwise than the last.
const OLD_QUIRKS: [(&str, &str); 4] = [
    ("sync_sat", "sync"),
    ("_aoffimmi", ""),
    ("discard ", "discard_nz "),
    ("_ps_sgv constant", "_ps_sgv"),
];

/// The lines of a program, without comments, blanks, letter case or the values of literals.
fn skeleton(listing: &str, profile: &str) -> Vec<String> {
    let lines = listing.lines().skip_while(|line| line.trim() != profile).map(|line| {
        let mut code = line.split("//").next().unwrap().to_lowercase();
        for (quirk, plain) in OLD_QUIRKS {
            code = code.replace(quirk, plain);
        }
        for opening in [" l(", " d(", "-l(", "{ "] {
            while let Some(start) = code.find(opening) {
                let length = code[start..].find([')', '}']).unwrap();
                code.replace_range(start + 1..=start + length, "#");
            }
        }
        code.split_whitespace().collect::<String>()
    });
    lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '\0'])).collect()
}

#[test]
#[ignore = "needs outside fixtures"]
fn a_listing_assembles_to_the_same_program_and_signatures() {
    for (path, shader) in shaders() {
        let path = path.display();
        let assembly = assemble_with_warnings(&shader.to_string());
        let assembly = assembly.unwrap_or_else(|error| panic!("{path}: {error}"));
        let again = Dxbc::parse(&assembly.bytes).unwrap();
        assert!(code(&again) == code(&shader), "{path}");
        assert_eq!(again.signatures, shader.signatures, "{path}");
        assert_eq!(assembly.warnings, [], "{path}");
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn only_the_known_seven_have_a_wrong_checksum_and_all_reflection_reads() {
    let shaders = shaders();
    assert_eq!(shaders.iter().filter(|(_, shader)| !shader.checksum_matches()).count(), 7);
    for (path, shader) in shaders {
        let reflection = shader.reflection().unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let Some(listing) = fs::read_to_string(path.with_extension("asm")).ok() else { continue };
        for variable in reflection.iter().flat_map(|all| &all.buffers).flat_map(|b| &b.variables) {
            let place = format!("// Offset: {:4} Size: {:5}", variable.offset, variable.size);
            let is_listed = |line: &str| line.contains(&variable.name) && line.contains(&place);
            assert!(variable.size == 0 || listing.lines().any(is_listed), "{path:?}: {variable:?}");
        }
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn listings_agree_with_fxc_and_its_listings_assemble() {
    for (path, shader) in shaders() {
        let Some(listing) = fxc_listing(&path, &shader) else { continue };
        let (path, profile) = (path.display(), shader.program.profile());
        let (ours, theirs) =
            (skeleton(&shader.to_string(), &profile), skeleton(&listing, &profile));
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert_eq!(ours, theirs, "{path}");
        }
        assert_eq!(ours.len(), theirs.len(), "{path}");

        let assembly =
            assemble_with_warnings(&listing).unwrap_or_else(|error| panic!("{path}: {error}"));
        let again = Dxbc::parse(&assembly.bytes).unwrap();
        assert_eq!(again.signatures, shader.signatures, "{path}");
        assert_eq!(skeleton(&again.to_string(), &profile), ours, "{path}");
        for ((_, real), (number, read)) in shader.program.constants().zip(again.program.constants())
        {
            let line = assembly.lines[number];
            let names_it = |taken: Literal| taken.hex() == read.literal.hex();
            let is_warned = assembly.warnings.iter().any(|w| w.line == line && names_it(w.taken));
            assert!(real.literal == read.literal || is_warned, "{path}:{line}: {real:?}");
        }
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn a_listing_without_comments_gets_signatures_for_all_that_it_declares() {
    for (path, shader) in shaders() {
        let bare = Dxbc::parse(&assemble(&shader.program.to_string()).unwrap()).unwrap();
        for output in &bare.signatures.outputs {
            let is_real = shader.signatures.outputs.iter().any(|real| {
                (real.register, real.stream) == (output.register, output.stream)
                    && real.mask.0 & output.mask.0 != 0
            });
            assert!(is_real, "{path:?}: {output:?}");
        }
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn each_lifts_to_a_valid_module() {
    for (path, shader) in shaders() {
        assert!(crate::properties::lifts_validly(&shader), "{} was refused", path.display());
    }
}
