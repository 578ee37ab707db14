//! What must hold of any case file or frame dump. The seeded tests and the fuzz targets share it.

use dxparity_casefile::{Case, Dump, Init, Replay, Side};
use std::{fs, path::PathBuf};

/// The files that cases are laid over, and the seeds of their mutations.
macro_rules! fixtures {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../files/", $name)))),*] };
}

const FILES: [(&str, &str); 6] =
    fixtures!("base.toml", "quad.vs.asm", "tint.ps.asm", "count.cs.asm", "tint.wgsl", "points.csv");
pub const CASES: [(&str, &str); 2] = fixtures!("draws.toml", "frames.toml");
/// The files of a dump between form feeds, each a line with its name and then its text.
pub const DUMP: &str = include_str!("../files/dump.txt");

/// A temporary folder with small shaders, and `base.toml`, which draws with them.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        FILES.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Saves the files of a case in a folder of their own, and loads it.
    pub fn save(
        &self,
        folder: &str,
        files: Vec<(PathBuf, Vec<u8>)>,
    ) -> dxparity_casefile::Result<Case> {
        files
            .iter()
            .for_each(|(name, bytes)| self.write(&format!("{folder}/{}", name.display()), bytes));
        Case::load(&self.path(folder))
    }

    /// Unpacks a text like [`DUMP`] into `dump/`, beside a `ShaderCache` with its shaders.
    pub fn unpack_dump(&self, text: &str) {
        fs::remove_dir_all(self.path("dump")).ok();
        self.write("dump/log.txt", "");
        self.write("ShaderCache/00000000000000aa-vs.txt", FILES[1].1);
        self.write("ShaderCache/00000000000000bb-ps.txt", FILES[2].1);
        let is_plain = |name: &str| {
            name.len() < 200
                && name.starts_with(char::is_alphanumeric)
                && name.chars().all(|it| it.is_ascii_graphic() && !"/\\:".contains(it))
        };
        let files = text.split('\x0c').filter_map(|file| file.trim_start().split_once('\n'));
        files
            .filter(|(name, _)| is_plain(name))
            .for_each(|(name, text)| self.write(&format!("dump/{name}"), text));
    }
}

/// Does all that a command may do with a case, and says whether its original resolved. What
/// resolves can be saved as a replay, which resolves too.
pub fn read_case(folder: &Folder, text: &str) -> bool {
    let Ok(case) = Case::parse(text, &folder.path("case.toml")) else { return false };
    case.sweeps().ok();
    for measurement in 0..case.measurements.len() {
        case.quantity(measurement, 0, Side::Original).ok();
        case.limits(measurement, 0, &[]).ok();
    }
    let run = case.runs.len() - 1;
    let Ok(original) = case.resolve(run, Side::Original) else { return false };
    for port in (0..case.ports.len()).filter_map(|port| case.resolve(run, Side::Port(port)).ok()) {
        assert!(
            original.outputs.iter().map(|it| &it.name).eq(port.outputs.iter().map(|it| &it.name))
        );
        let is_small = |setup: &dxparity_casefile::Setup| {
            setup.scene.passes.len() < 32
                && setup.scene.resources.iter().all(|it| it.contents.byte_len() < 1 << 16)
        };
        if is_small(&original) && is_small(&port) {
            let files = Replay { description: text, original: &original, port: &port }
                .files(&folder.path("replay"));
            let replayed =
                folder.save("replay", files).and_then(|case| case.resolve(0, Side::Port(0)));
            assert_eq!(
                replayed.unwrap_or_else(|error| panic!("{error}")).scene.passes.len(),
                port.scene.passes.len()
            );
        }
    }
    true
}

/// Drafts a case from a text like [`DUMP`], and says whether that worked. A draft is a valid case file.
pub fn read_dump(folder: &Folder, text: &str) -> bool {
    folder.unpack_dump(text);
    let Ok(dump) = Dump::open(&folder.path("dump"), Some("12")) else { return false };
    let Ok(draft) =
        (Init { files: &[], port: &[], dump: Some(&dump) }).draft(&folder.path("draft"))
    else {
        return false;
    };
    let case = folder.save("draft", draft.files).unwrap_or_else(|error| panic!("{error}"));
    case.resolve(0, Side::Original).is_ok()
}
