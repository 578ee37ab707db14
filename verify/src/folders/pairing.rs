//! Finds the original of each port.

use super::names::{Hash, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use shaders::{Language, NameHints, read_bytes};
use std::{
    cell::LazyCell,
    fs,
    path::{Path, PathBuf},
};
use walkdir::{DirEntry, WalkDir};

/// The shaders of two folders, paired.
#[derive(Debug, Default)]
pub struct Pairing {
    /// Each port that has an original, by path.
    pub pairs: Vec<Pair>,
    /// The ports that have no original, and then the originals that have no port.
    pub unpaired: Vec<PathBuf>,
}

/// A port and its original.
#[derive(Debug)]
pub struct Pair {
    /// The port's path within its folder, with forward slashes; and the stage, if it has several.
    pub name: String,
    /// The port.
    pub port: PathBuf,
    /// The original, unless several files fit equally well.
    pub original: Result<PathBuf, PairingError>,
}

/// Why files could not be paired.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum PairingError {
    #[error(transparent)]
    Walk(#[from] walkdir::Error),
    #[error("{0} holds no shader, and no case file")]
    Empty(PathBuf),
    #[error("its original could be any of: {}; rename the port, or check it alone", .0.join(", "))]
    Ambiguous(Vec<String>),
}

/// A shader in one of the folders.
struct File {
    path: PathBuf,
    /// Its path from that folder.
    within: PathBuf,
    name: Name,
}

impl File {
    fn folder(&self) -> &Path {
        self.within.parent().unwrap_or(&self.within)
    }

    fn is_compiled(&self) -> bool {
        matches!(Language::of_file(&self.path), Some(Language::Dxbc | Language::Spirv))
    }

    /// What is equal among the forms of one shader, such as a dump and its listing.
    fn identity(&self) -> impl Eq + std::hash::Hash + use<'_> {
        match &self.name.hash {
            Some(hash) => (Some(hash), None),
            None => (None, Some((self.folder(), &self.name.parts, self.name.stage))),
        }
    }
}

impl Pairing {
    /// Pairs by name, by a hash in both names, or by a hash of the original's bytes in the port's.
    /// The folder that reports go to is not searched.
    pub fn of(
        originals_root: &Path,
        ports_root: &Path,
        reports: Option<&Path>,
    ) -> Result<Self, PairingError> {
        let roots = [originals_root, ports_root].into_iter().chain(reports);
        let roots: Vec<_> = roots.filter_map(|root| fs::canonicalize(root).ok()).collect();
        let (originals, ports) =
            (shaders_in(originals_root, &roots)?, shaders_in(ports_root, &roots)?);
        let by_part = group(&originals, |file| [file.name.parts.first().cloned()]);
        let by_hash = group(&originals, |file| file.name.hash.clone());
        let by_contents = LazyCell::new(|| {
            let hashes = |file: &File| read_bytes(&file.path).map(|it| Hash::of_contents(&it));
            group(&originals, |file| hashes(file).into_iter().flatten())
        });
        let folders: FxHashSet<_> = ports.iter().map(File::folder).collect();

        let (mut pairing, mut claimed) = (Self::default(), FxHashSet::default());
        for port in &ports {
            // Where the trees mirror each other, a namesake in another branch is another shader.
            let is_near = |original: &&File| {
                let folder = original.folder();
                folder == port.folder() || folder == Path::new("") || !folders.contains(folder)
            };
            let hash = port.name.hash.as_ref();
            let namesakes = by_part.get(&port.name.parts.first().cloned()).into_iter().flatten();
            let hashed = hash.and_then(|hash| by_hash.get(hash)).into_iter().flatten();
            let named = namesakes.copied().filter(is_near).chain(hashed.copied());
            let mut found: Vec<_> = named.filter(|it| port.name.follows(&it.name)).collect();
            if let (Some(hash), true) = (hash, found.is_empty()) {
                found.extend(by_contents.get(hash).into_iter().flatten());
            }
            let found = best(port, found);
            claimed.extend(found.iter().map(|original| original.identity()));
            if found.is_empty() {
                pairing.unpaired.push(port.path.clone());
            }
            // One source may hold the entry points of several stages.
            for of_stage in found.chunk_by(|a, b| a.name.stage == b.name.stage) {
                pairing.pairs.push(Pair::new(port, of_stage, of_stage.len() < found.len()));
            }
        }
        let left = originals.iter().filter(|original| !claimed.contains(&original.identity()));
        pairing.unpaired.extend(left.map(|original| original.path.clone()));
        Ok(pairing)
    }
}

impl Pair {
    fn new(port: &File, originals: &[&File], names_stage: bool) -> Self {
        let parts: Vec<_> = port.within.iter().map(|part| part.to_string_lossy()).collect();
        let stage = originals[0].name.stage.filter(|_| names_stage);
        let name = parts.join("/") + &stage.map_or(String::new(), |stage| format!(" ({stage})"));
        let original = if originals[1..].iter().all(|other| are_copies(originals[0], other)) {
            Ok(originals[0].path.clone())
        } else {
            let paths = originals.iter().map(|original| original.path.display().to_string());
            Err(PairingError::Ambiguous(paths.collect()))
        };
        Self { name, port: port.path.clone(), original }
    }
}

fn group<K: Eq + std::hash::Hash, Keys: IntoIterator<Item = K>>(
    files: &[File],
    keys: impl Fn(&File) -> Keys,
) -> FxHashMap<K, Vec<&File>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for file in files {
        keys(file).into_iter().for_each(|key| groups.entry(key).or_default().push(file));
    }
    groups
}

/// The originals that fit a port best, by stage. Each test only decides what those before it leave open.
fn best<'a>(port: &File, mut found: Vec<&'a File>) -> Vec<&'a File> {
    found.sort_by_key(|original| (original.name.stage, &original.path));
    found.dedup_by_key(|original| &original.path);
    let fit = |original: &File| {
        let shared = original.name.parts.iter().zip(&port.name.parts);
        (
            // 3Dmigoto keeps a decompiled and a rebuilt copy beside each dump.
            !original.name.stem.ends_with("_replace"),
            shared.take_while(|(its, own)| its == own).count(),
            original.folder() == port.folder(),
            original.is_compiled(),
            original.name.stem == port.name.stem,
            original.name.stage == port.name.stage,
            original.within == port.within,
        )
    };
    let fits: Vec<_> = found.iter().map(|original| fit(original)).collect();
    let best = fits.iter().max();
    found.into_iter().zip(&fits).filter(|(_, fit)| Some(*fit) == best).map(|(it, _)| it).collect()
}

fn are_copies(a: &File, b: &File) -> bool {
    matches!((read_bytes(&a.path), read_bytes(&b.path)), (Ok(a), Ok(b)) if a == b)
}

/// The shaders in a folder and below it, but for those in hidden folders and in other `roots`.
fn shaders_in(root: &Path, roots: &[PathBuf]) -> Result<Vec<File>, PairingError> {
    let is_own = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_other = entry.file_type().is_dir()
            && fs::canonicalize(entry.path()).is_ok_and(|it| roots.contains(&it));
        entry.depth() == 0 || !(is_hidden || is_other)
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_own)
    {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken link fails alone, when its pair is checked.
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                Some(link) => link.to_owned(),
                None => return Err(error.into()),
            },
        };
        let name = Name::of(&path);
        if is_shader(&path, &name) {
            let within = path.strip_prefix(root).unwrap_or(&path).to_owned();
            files.push(File { path, within, name });
        }
    }
    if files.is_empty() { Err(PairingError::Empty(root.to_owned())) } else { Ok(files) }
}

/// A damaged shader counts too, if its name says that it is one.
fn is_shader(path: &Path, name: &Name) -> bool {
    let is_vague =
        |end: &std::ffi::OsStr| ["txt", "bin"].iter().any(|it| end.eq_ignore_ascii_case(it));
    if path.extension().is_none_or(is_vague) {
        return (name.hash.is_some() && name.stage.is_some()) || Language::of_file(path).is_some();
    }
    Language::of_extension(path).is_some() || NameHints::of_extension(path).stage.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `PORT <- ORIGINAL` for each pair, then each unpaired file. A file holds its own name, unless
    /// it is given as `NAME=CONTENTS`.
    fn paired(originals: &[&str], ports: &[&str]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        let [o, p] = [("o", originals), ("p", ports)].map(|(folder, files)| {
            for file in files {
                let (name, contents) = file.split_once('=').unwrap_or((file, file));
                let path = root.path().join(folder).join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, contents).unwrap();
            }
            root.path().join(folder)
        });
        let short = |path: &Path| {
            path.strip_prefix(&root).unwrap().display().to_string().replace('\\', "/")
        };
        let Pairing { pairs, unpaired } = Pairing::of(&o, &p, None).unwrap();
        let line = |pair: &Pair| {
            format!("{} <- {}", pair.name, pair.original.as_deref().map_or("?".into(), short))
        };
        pairs.iter().map(line).chain(unpaired.iter().map(|path| short(path))).collect()
    }

    #[test]
    fn renodx_names_pair_by_hash_whatever_their_label_case_or_folder() {
        let originals = ["0x1A2B3C4D.ps_5_0.cso", "0x00000001.vs_5_0.cso", "sky.dxbc=123456789"];
        let ports = [
            "hdr/tonemap_0x1a2b3c4d.ps_5_x.hlsl",
            "sky0xCBF43926.ps_5_0.hlsl",
            "shared.h",
            "ui_0x00000002.ps_5_0.hlsl",
        ];
        assert_eq!(
            paired(&originals, &ports),
            [
                "hdr/tonemap_0x1a2b3c4d.ps_5_x.hlsl <- o/0x1A2B3C4D.ps_5_0.cso",
                "sky0xCBF43926.ps_5_0.hlsl <- o/sky.dxbc",
                "p/ui_0x00000002.ps_5_0.hlsl",
                "o/0x00000001.vs_5_0.cso",
            ]
        );
    }

    #[test]
    fn a_3dmigoto_fix_is_held_against_the_dump_and_not_its_decompilation() {
        let originals = [
            "0123456789abcdef-ps.bin=DXBC",
            "0123456789abcdef-ps.txt=ps_5_0",
            "0123456789abcdef-ps_replace.bin=DXBC again",
            "0123456789abcdef-ps_replace.txt=float4",
            "other.bin=\0\u{2}\u{1}",
        ];
        let ports = [
            "0000020000000367-vs.txt",
            "0123456789abcdef-ps.txt",
            "0123456789abcdef-ps_replace.txt",
            "notes.txt",
        ];
        assert_eq!(
            paired(&originals, &ports),
            [
                "0000020000000367-vs.txt <- o/other.bin",
                "0123456789abcdef-ps.txt <- o/0123456789abcdef-ps.bin",
                "0123456789abcdef-ps_replace.txt <- o/0123456789abcdef-ps.bin",
            ]
        );
    }

    #[test]
    fn names_pair_by_stage_and_by_their_longest_start() {
        let originals = [
            "Water_PS.cso",
            "water.vs_5_0.cso=DXBC",
            "one/sun.dxbc",
            "two/sun.dxbc",
            "blur.dxbc",
            "blur.h.dxbc",
            "fog.far.dxbc",
            "domain-warp.dxbc",
        ];
        let ports = [
            "blur.h.v2.wgsl",
            "blur.v2.wgsl",
            "domain-warp.frag",
            "fog.near.wgsl",
            "sun.hlsl",
            "water.frag",
            "water.vert",
            "water.wgsl",
        ];
        assert_eq!(
            paired(&originals, &ports),
            [
                "blur.h.v2.wgsl <- o/blur.h.dxbc",
                "blur.v2.wgsl <- o/blur.dxbc",
                "domain-warp.frag <- o/domain-warp.dxbc",
                "sun.hlsl <- ?",
                "water.frag <- o/Water_PS.cso",
                "water.vert <- o/water.vs_5_0.cso",
                "water.wgsl (vertex) <- o/water.vs_5_0.cso",
                "water.wgsl (pixel) <- o/Water_PS.cso",
                "p/fog.near.wgsl",
                "o/fog.far.dxbc",
            ]
        );
    }

    #[test]
    fn mirrored_trees_pair_within_each_branch_and_copies_are_one_original() {
        let originals =
            ["a/main.dxbc", "day1/sky.dxbc=same", "day2/sky.dxbc=same", ".git/main.dxbc"];
        assert_eq!(
            paired(&originals, &["a/main.wgsl", "b/main.wgsl", "sky.hlsl"]),
            ["a/main.wgsl <- o/a/main.dxbc", "sky.hlsl <- o/day1/sky.dxbc", "p/b/main.wgsl"]
        );
    }
}
