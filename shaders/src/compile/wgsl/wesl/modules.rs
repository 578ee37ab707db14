//! Finds the files that WESL's module paths name.

use super::{
    conditions::decided,
    defs::{self, Defs},
};
use crate::{Source, read_text, spirv::MANGLING};
use naga_oil::compose::ShaderDefValue;
use std::{
    borrow::Cow,
    cell::RefCell,
    fs, iter,
    path::{self, Path, PathBuf},
};
use wesl::{Mangler, ModulePath, ResolveError, Resolver, syntax::PathOrigin};

/// Where the source lies in its package is not known. So its module path is this, which no import can
/// spell, once for the source itself and once for each folder above it.
const UNNAMED: &str = "?";
const MAX_DEPTH: usize = 16;

/// The files of one shader. Several paths may lead to one, whose items then still have one name each.
pub(super) struct Modules<'a> {
    source: &'a Source,
    defs: Defs,
    /// The text of the module `constants`, which holds the defs that are numbers.
    constants: String,
    /// Each file that was read, and its text with the conditions decided. The first is the source.
    files: RefCell<Vec<(PathBuf, String)>>,
}

pub(super) fn is_constants(path: &ModulePath) -> bool {
    package(path) == Some("constants") && path.components.is_empty()
}

/// The linker calls a package `a/b` if `a` imports `b`.
fn package(path: &ModulePath) -> Option<&str> {
    let PathOrigin::Package(chain) = &path.origin else { return None };
    chain.rsplit('/').next()
}

impl<'a> Modules<'a> {
    pub fn new(text: &str, source: &'a Source) -> Self {
        let defs = defs::of(source);
        let files = RefCell::new(vec![(source.path.clone(), decided(text, &defs))]);
        let mut modules = Self { source, defs: defs.clone(), constants: String::new(), files };
        for (name, value) in defs {
            match value {
                ShaderDefValue::Bool(_) => {}
                ShaderDefValue::Int(number) => modules.define(&name, number.into()),
                ShaderDefValue::UInt(number) => modules.define(&name, number.into()),
            }
        }
        modules
    }

    pub fn root() -> ModulePath {
        ModulePath::new(PathOrigin::Absolute, vec![UNNAMED.into(); MAX_DEPTH])
    }

    pub fn define(&mut self, name: &str, value: i64) {
        self.constants += &format!("const {name} = {value};\n");
    }

    pub fn imported(self) -> Vec<PathBuf> {
        self.files.into_inner().into_iter().skip(1).map(|(path, _)| path).collect()
    }

    /// The file that declares an item of the linked module, and the line of an offset in that file.
    pub fn place(&self, item: &str, offset: usize) -> Option<(String, u32)> {
        let index = item.rsplit_once(MANGLING).map_or(Ok(0), |(_, index)| index.parse()).ok()?;
        let files = self.files.borrow();
        let (path, text) = files.get(index)?;
        Some((path.display().to_string(), text.get(..offset)?.matches('\n').count() as u32 + 1))
    }

    /// A module's file, or else its path as an import would spell it.
    pub fn describe(&self, path: &ModulePath) -> String {
        let named = path.components.iter().filter(|it| *it != UNNAMED).map(String::as_str);
        let origin = match (package(path), steps_up(path)) {
            (Some(package), _) => vec![package],
            (None, Some(steps)) => vec!["super"; steps],
            (None, None) => vec!["package"],
        };
        let spelt = || format!("`{}`", Vec::from_iter(origin.into_iter().chain(named)).join("::"));
        self.display_name(path).unwrap_or_else(spelt)
    }

    /// The number of a module's file, which is read if it is new.
    fn open(&self, path: &ModulePath) -> Result<usize, String> {
        let advice = match package(path) {
            Some(_) => "no file has that path; name the folder that holds its package with -I",
            None => "no file has that path",
        };
        let file = self.find(path).ok_or(advice)?;
        let real = fs::canonicalize(&file).ok();
        let mut files = self.files.borrow_mut();
        if let Some(known) = files.iter().position(|(it, _)| fs::canonicalize(it).ok() == real) {
            return Ok(known);
        }
        let text = read_text(&file).map_err(|error| error.to_string())?;
        files.push((file, decided(&text, &self.defs)));
        Ok(files.len() - 1)
    }

    fn find(&self, path: &ModulePath) -> Option<PathBuf> {
        let own = self.source.path.parent().unwrap_or(Path::new(""));
        let above = |steps| own.join(PathBuf::from_iter(iter::repeat_n("..", steps)));
        let roots = match (&path.origin, steps_up(path)) {
            (_, Some(0)) => return Some(self.source.path.clone()),
            (_, Some(steps)) => vec![above(steps - 1)],
            // Functions of two packages that call each other would make the chain grow for ever.
            (PathOrigin::Package(chain), _) if chain.split('/').count() > MAX_DEPTH => return None,
            (PathOrigin::Package(_), _) => self.package_folders(package(path)?, own),
            _ => {
                let absolute = path::absolute(own.join(".")).ok()?;
                let assets = absolute.ancestors().position(|it| it.ends_with("assets"));
                let steps = assets.into_iter().chain(0..absolute.ancestors().count());
                steps.map(above).chain(self.source.includes.iter().cloned()).collect()
            }
        };
        let mut within = PathBuf::from_iter(path.components.iter().filter(|it| *it != UNNAMED));
        if within == Path::new("") {
            within.push("package");
        }
        let files =
            |root: &PathBuf| ["wesl", "wgsl"].map(|it| root.join(within.with_extension(it)));
        roots.iter().flat_map(files).find(|file| file.is_file())
    }

    /// Each stated folder, or folder in one, that has a package's name, with or without a version.
    fn package_folders(&self, name: &str, own: &Path) -> Vec<PathBuf> {
        let is_named = |folder: &PathBuf| {
            let rest = folder.file_name().and_then(|it| it.to_str()?.strip_prefix(name));
            let is_version = |it: &str| it.starts_with(|first: char| first.is_ascii_digit());
            rest.is_some_and(|it| it.is_empty() || it.strip_prefix('-').is_some_and(is_version))
        };
        let candidates = |folder: &Path| {
            let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
            let mut inside: Vec<_> = entries.map(|it| folder.join(it.file_name())).collect();
            inside.sort();
            iter::once(folder.to_owned()).chain(inside.into_iter().rev())
        };
        let folders = iter::once(own).chain(self.source.includes.iter().map(AsRef::as_ref));
        let found = folders.flat_map(candidates).filter(is_named);
        found.flat_map(|package| [package.join("src"), package]).collect()
    }
}

/// How many times `super` led from the source to this path, if it was reached from there.
fn steps_up(path: &ModulePath) -> Option<usize> {
    let unnamed = path.components.iter().take_while(|it| *it == UNNAMED).count();
    (unnamed > 0).then_some(MAX_DEPTH - unnamed)
}

impl Resolver for Modules<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        if is_constants(path) {
            return Ok(Cow::Borrowed(&self.constants));
        }
        let index =
            self.open(path).map_err(|why| ResolveError::ModuleNotFound(path.clone(), why))?;
        Ok(self.files.borrow()[index].1.clone().into())
    }

    fn display_name(&self, path: &ModulePath) -> Option<String> {
        Some(self.find(path)?.display().to_string())
    }
}

impl Mangler for Modules<'_> {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        match self.open(path).ok().filter(|_| !is_constants(path)) {
            Some(0) => item.to_owned(),
            Some(index) => format!("{item}{MANGLING}{index}"),
            None => format!("{item}{MANGLING}constant"),
        }
    }
}
