//! An image file, read a band of rows at a time.

use d3d11::{Subresource, Texel, Texture, TextureDesc};
use images::{ExrFile, FileKind, ImageError};
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    ops::Range,
    path::{Path, PathBuf},
};

/// A multiple of every block's height, and a band that fits the cache at usual widths.
const BAND_ROWS: u32 = 4;

/// Of a file that is read whole: the largest texture, and room for its headers.
const MOST_BYTES: u64 = TextureDesc::MAX_BYTES as u64 + (1 << 20);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    #[error("{0} is larger than the limit of {limit} GiB", limit = MOST_BYTES >> 30)]
    TooLarge(PathBuf),
    #[error("{0}: {1}")]
    Image(PathBuf, ImageError),
    #[error(
        "cannot compare {} with {}: they need the same size, layers and mips, \
         and must both hold floats or both the same kind of integer",
        .0[0], .0[1]
    )]
    Mismatch([String; 2]),
}

pub struct Image {
    pub path: PathBuf,
    source: Storage,
}

enum Storage {
    Whole(Texture),
    /// EXR files are the large ones, so they stay on disk.
    Exr(Box<ExrFile<BufReader<File>>>),
}

impl Image {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let unread = |error| Error::Read(path.to_owned(), error);
        let mut file = BufReader::new(File::open(path).map_err(unread)?);
        let source = match FileKind::of(file.fill_buf().map_err(unread)?) {
            None => Err(ImageError::UnknownKind),
            Some(FileKind::Exr) if path.is_file() => {
                ExrFile::open(file).map(|exr| Storage::Exr(Box::new(exr)))
            }
            Some(_) if path.metadata().is_ok_and(|file| file.len() > MOST_BYTES) => {
                return Err(Error::TooLarge(path.to_owned()));
            }
            Some(_) => {
                let mut bytes = Vec::new();
                file.take(MOST_BYTES).read_to_end(&mut bytes).map_err(unread)?;
                images::read(&bytes).map(Storage::Whole)
            }
        };
        let source = source.map_err(|error| Error::Image(path.to_owned(), error))?;
        Ok(Self { path: path.to_owned(), source })
    }

    pub fn desc(&self) -> TextureDesc {
        match &self.source {
            Storage::Whole(texture) => texture.desc,
            Storage::Exr(exr) => exr.desc(),
        }
    }

    /// How many rows are best read together. The slices of a volume count as further rows.
    pub fn band_rows(&self, part: &Subresource) -> u32 {
        match &self.source {
            Storage::Whole(_) if part.size[2] > 1 => part.size[1],
            Storage::Whole(_) => BAND_ROWS,
            Storage::Exr(exr) => exr.band_rows().next_multiple_of(BAND_ROWS),
        }
    }

    /// Reads rows that start where a band does: either some of one slice, or whole slices.
    pub fn read_rows(
        &self,
        part: &Subresource,
        rows: Range<u32>,
        texels: &mut Vec<Texel>,
    ) -> Result<(), Error> {
        match &self.source {
            Storage::Whole(Texture { desc: TextureDesc { format, .. }, bytes }) => {
                let [width, height, _] = part.size;
                let start = part.bytes.start
                    + format.image_bytes([width, height, rows.start / height])
                    + format.image_bytes([width, rows.start % height, 1]);
                let count = rows.end - rows.start;
                let size = [width, count.min(height), count.div_ceil(height)];
                *texels = format.decode_image(&bytes[start..], size);
                Ok(())
            }
            Storage::Exr(exr) => {
                exr.read_rows(rows, texels).map_err(|error| Error::Image(self.path.clone(), error))
            }
        }
    }
}
