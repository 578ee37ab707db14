//! Gathers a source and all that it includes, so that a compiler sees clean text in one folder.
//!
//! That makes the result cacheable by content, and lets sources that were written on Windows, with
//! byte-order marks, backslashes and careless letter case, compile anywhere.

use crate::{Cause, Source, ToolError, host::Workshop, read_text};
use rustc_hash::FxHashMap;
use std::{
    fs, iter,
    path::{self, Path, PathBuf},
};

const PREFIX: &str = "dxparity-source-";

/// What a [sealed](Bundle::sealed) bundle includes in place of a file that was not found.
pub(super) const MISSING: &str = "dxparity-missing.txt";

/// Sources whose `#include` lines name each other by [`Bundle::name`]. The first is the main one.
#[derive(Clone)]
pub(super) struct Bundle {
    pub files: Vec<(PathBuf, String)>,
    /// Folders that the compiler must search itself, if an include is named by a macro.
    pub folders: Vec<PathBuf>,
}

impl Bundle {
    pub fn gather(text: String, source: &Source) -> Result<Self, Cause> {
        let identity = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut known = FxHashMap::from_iter([(identity(&source.path), 0)]);
        let mut files = vec![(source.path.clone(), text)];
        let mut folders = Vec::new();
        // The file that first included each one.
        let mut parents = vec![None];
        let mut next = 0;
        while let Some((_, text)) = files.get(next).cloned() {
            // As fxc does: beside this file, then beside each that led to it.
            let chain = iter::successors(Some(next), |&at| parents[at]).map(|at| &files[at].0);
            let beside = chain.map(|file| file.parent().unwrap_or(file).to_owned());
            let search: Vec<_> = beside.chain(source.includes.iter().cloned()).collect();
            let mut rewritten = String::new();
            for line in text.lines() {
                let argument = directive(line, "include");
                let named = argument.and_then(quoted);
                // What is not found may be in a comment or a dead branch: the compiler will tell.
                if let Some((name, rest)) = named
                    && let Some(found) = search.iter().find_map(|folder| find(folder, name))
                {
                    let index = *known.entry(identity(&found)).or_insert(files.len());
                    if index == files.len() {
                        let text = read_text(&found)?;
                        files.push((found, text));
                        parents.push(Some(next));
                    }
                    rewritten += &format!("#include \"{}\"{rest}\n", Self::name(index));
                    continue;
                }
                if argument.is_some() && named.is_none() {
                    let absolute = |folder: &PathBuf| path::absolute(folder.join(".")).ok();
                    folders.extend(search.iter().filter_map(absolute));
                }
                rewritten += line;
                rewritten.push('\n');
            }
            files[next].1 = if next == 0 { rewritten } else { with_guard(rewritten, next) };
            next += 1;
        }
        Ok(Self { files, folders })
    }

    /// These sources with no way to include any other file, so that their text alone decides what
    /// they compile to. There are none if an include is named by a macro, or is oddly spelt.
    pub fn sealed(&self) -> Option<Self> {
        let seal = |line: &str| match directive(line, "include").and_then(quoted) {
            Some((name, rest)) if !name.starts_with(PREFIX) => {
                format!("#include \"{MISSING}\"{rest}\n")
            }
            _ => format!("{line}\n"),
        };
        let files = self.files.iter();
        let files = files.map(|(path, text)| (path.clone(), text.lines().map(seal).collect()));
        let sealed = Self { files: files.collect(), folders: Vec::new() };
        let mut pairs = sealed.tokens().zip(sealed.tokens().skip(1));
        let is_open = pairs.any(|(token, next)| token == "include" && next != "dxparity");
        drop(pairs);
        (!is_open).then_some(sealed)
    }

    /// What the compiler knows a file as.
    pub fn name(index: usize) -> String {
        format!("{PREFIX}{index}.txt")
    }

    pub fn write(&self, workshop: &Workshop) -> Result<(), ToolError> {
        let mut files = self.files.iter().enumerate();
        files.try_for_each(|(index, (_, text))| workshop.write(&Self::name(index), text.as_bytes()))
    }

    /// A compiler's message, with the user's own paths.
    pub fn restore(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for (index, (path, _)) in self.files.iter().enumerate() {
            let name = Self::name(index);
            while let Some(at) = message.find(&name) {
                // The compiler may have put the temporary folder in front.
                let line = message[..at].rfind('\n').map_or(0, |newline| newline + 1);
                let start = match &message[line..at] {
                    before if !before.ends_with(['/', '\\']) => at,
                    before => line + before.find(": ").map_or(0, |label| label + 2),
                };
                let own = path.display().to_string().replace(PREFIX, "source-");
                message.replace_range(start..at + name.len(), &own);
            }
        }
        message
    }

    pub fn included(&self) -> Vec<PathBuf> {
        self.files[1..].iter().map(|(path, _)| path.clone()).collect()
    }

    /// The includes that were not found, as they are written.
    pub fn unfound(&self) -> impl Iterator<Item = &str> {
        let lines = self.files.iter().flat_map(|(_, text)| text.lines());
        let names = lines.filter_map(|line| Some(quoted(directive(line, "include")?)?.0));
        names.filter(|name| !name.starts_with(PREFIX))
    }

    /// The identifiers and numbers outside comments.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|(_, text)| between_comments(text)).flat_map(super::tokens)
    }
}

fn between_comments(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let opens = |pair: &[u8]| pair == b"//" || pair == b"/*";
        let start = text.as_bytes().windows(2).position(opens).unwrap_or(text.len());
        let (code, comment) = Some(text.split_at(start)).filter(|_| !text.is_empty())?;
        let end = if comment.starts_with("//") { "\n" } else { "*/" };
        text = comment.get(2..).and_then(|rest| rest.split_once(end)).map_or("", |(_, rest)| rest);
        Some(code)
    })
}

/// Spells `#pragma once` as a guard, since glslang and older versions of fxc ignore it.
fn with_guard(text: String, index: usize) -> String {
    let is_once = |line| directive(line, "pragma").is_some_and(|rest| rest.starts_with("once"));
    if !text.lines().any(is_once) {
        return text;
    }
    let guard = format!("DXPARITY_ONCE_{index}");
    let definition = format!("#define {guard}");
    let lines: Vec<_> =
        text.lines().map(|line| if is_once(line) { &definition } else { line }).collect();
    format!("#ifndef {guard}\n#line 1\n{}\n#endif\n", lines.join("\n"))
}

/// What follows a preprocessor directive, if the line is one of that name.
pub(super) fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix(name)?.trim_start())
}

fn quoted(argument: &str) -> Option<(&str, &str)> {
    argument.strip_prefix(['"', '<'])?.split_once(['"', '>'])
}

/// A file under a folder, found as Windows would find it.
pub(super) fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    let step = |folder: PathBuf, part: path::Component| {
        let exact = folder.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let entries = fs::read_dir(folder.join(".")).ok()?.flatten().map(|entry| entry.file_name());
        entries
            .filter(|entry| entry.eq_ignore_ascii_case(part))
            .min()
            .map(|entry| folder.join(entry))
    };
    Path::new(&name).components().try_fold(folder.to_owned(), step).filter(|path| path.is_file())
}

#[test]
fn comments_are_no_code() {
    let parts: Vec<_> = between_comments("a /*/ main // */ b // c /*\nd / e /* f").collect();
    assert_eq!(parts, ["a ", " b ", "d / e "]);
}
