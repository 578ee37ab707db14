//! The text files of a dump: listings of buffers, and descriptions.

use crate::{Component, Error, Result, limits, number::Number, record::lane};
use std::{
    fmt::Display,
    path::{Path, PathBuf},
    str::FromStr,
};

/// A listing, whose lines are mostly `key: value`.
pub struct TextFile {
    path: PathBuf,
    text: String,
}

/// A line that is neither empty nor a comment. Without a colon, all of it is the value.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    path: &'a Path,
    number: usize,
    pub key: &'a str,
    pub value: &'a str,
}

impl Line<'_> {
    pub fn error(self, cause: impl Display) -> Error {
        Error::new(self.path, Some(self.number), cause)
    }

    pub fn parse<T: FromStr<Err: Display>>(self) -> Result<T> {
        self.value
            .parse()
            .map_err(|error| self.error(format!("`{}` cannot be read: {error}", self.key)))
    }

    /// The number in the first brackets of the key.
    pub fn index(self) -> Option<usize> {
        self.key
            .split_once('[')?
            .1
            .split_once(']')?
            .0
            .parse::<u32>()
            .ok()
            .map(|index| index as usize)
    }

    /// The `length` bytes at `start` of a buffer that grows to hold them.
    pub fn place(
        self,
        bytes: &mut Vec<u8>,
        start: usize,
        length: usize,
    ) -> Result<std::ops::Range<usize>> {
        // A listing goes in order, so a leap ahead is damage, and no reason to allocate.
        if start > bytes.len() + (1 << 20) || start + length > limits::BUFFER_BYTES {
            return Err(self.error("this line lies far past those before it"));
        }
        bytes.resize(bytes.len().max(start + length), 0);
        Ok(start..start + length)
    }

    /// Stores a number as Microsoft's `printf` writes it.
    pub fn store(self, text: &str, component: Component, record: &mut [u8]) -> Result<()> {
        let text = text.trim().to_ascii_lowercase();
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let number = match () {
            () if text.contains("inf") => Ok((f64::INFINITY * sign).into()),
            () if text.contains("nan") || text.contains('#') => Ok(f64::NAN.copysign(sign).into()),
            () => Number::parse(&text),
        };
        // 3Dmigoto prints the lowest code of an SNORM as a little below −1.
        let clamp = |number: Number| match (component.encoding, number.real()) {
            (crate::Encoding::Snorm, Ok(value)) => value.max(-1.0).into(),
            _ => number,
        };
        let bits = number.and_then(|number| component.store(clamp(number)));
        component.set(record, bits.map_err(|cause| self.error(cause))?);
        Ok(())
    }
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: shaders::read_text(path)? })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let lines = (1..).zip(self.text.lines().map(str::trim));
        lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(
            |(number, line)| {
                let (key, value) = line.split_once(':').unwrap_or(("", line));
                Line { path: &self.path, number, key: key.trim(), value: value.trim() }
            },
        )
    }

    /// A line of the header, which ends where the data starts.
    pub fn header(&self, key: &str) -> Option<Line<'_>> {
        self.lines()
            .take_while(|line| !line.key.is_empty() && !line.key.ends_with("-data"))
            .find(|line| line.key == key)
    }

    pub fn number(&self, key: &str) -> Result<Option<u32>> {
        self.header(key).map(Line::parse).transpose()
    }

    pub fn missing(&self, key: &str) -> Error {
        Error::new(&self.path, None, format!("the line `{key}:` is missing"))
    }

    /// The bytes of lines such as `cb0[3].x: 0.25`.
    pub fn registers(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for line in self.lines().filter(|line| line.key.contains('[')) {
            let letter =
                line.key.rsplit_once("].").and_then(|(_, letter)| lane(letter.parse().ok()?));
            let (register, lane) = line
                .index()
                .zip(letter)
                .ok_or_else(|| line.error("expected a line such as `cb0[3].x: 0.25`"))?;
            let place = line.place(&mut bytes, register * 16, 16)?;
            line.store(line.value, Component::FLOAT.moved(lane * 4), &mut bytes[place])?;
        }
        Ok(bytes)
    }
}

/// A number in a line of pairs such as `type=Texture2D width=64 height=32`.
pub fn paired(line: &str, key: &str) -> Option<u32> {
    let mut pairs = line.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.find(|(own, _)| own.eq_ignore_ascii_case(key))?.1.parse().ok()
}
