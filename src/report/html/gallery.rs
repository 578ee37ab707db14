//! The pictures that the page carries: exact texels and masks, within a budget.

use base64::{Engine, engine::general_purpose::STANDARD};
use images::Tone;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    mem,
    ops::Range,
    sync::{Mutex, MutexGuard, PoisonError},
};
use verify::{Verdict, judge::Compared, report::PortReport};

/// What the pictures of failing ports, and those of all others, may add to the page.
const BUDGET_BYTES: [usize; 2] = [32 << 20, 12 << 20];
/// A larger picture is cut to this many pixels a side, around its worst one.
const LONGEST_SIDE: u32 = 1024;

/// Where a picture belongs in the report, by indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub case: usize,
    pub port: usize,
    pub run: usize,
    pub output: usize,
}

/// Both sides of one output, or a window on them.
#[derive(Serialize, Deserialize)]
pub struct Picture {
    pub name: String,
    pub is_vertex: bool,
    pub differs: bool,
    pub scalar: String,
    pub exposure: f32,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    pub worst: Option<[u32; 2]>,
    /// Base64 of zlib of [`planes`].
    pub data: String,
}

/// A rank, of which the lowest is kept first, and then the order of the report.
type Priority = (u8, Place);

/// Keeps as many pictures as fit the budget, in order of priority, whatever order they come in.
#[derive(Default, Serialize, Deserialize)]
pub struct Gallery([Mutex<Kept>; 2]);

#[derive(Default, Serialize, Deserialize)]
struct Kept {
    /// In order of priority.
    pictures: Vec<(Priority, Picture)>,
    bytes: usize,
    /// The first picture that did not fit. None after it gets in.
    full_at: Option<Priority>,
}

impl Gallery {
    pub(crate) fn add(&self, place: Place, port: &PortReport, compared: &Compared, tone: Tone) {
        let shelf = usize::from(port.effect() == Some(Verdict::Equal));
        let priority = (rank(place, port, compared), place);
        if self.kept(shelf).has_room_for(priority) {
            let picture = Picture::new(compared, tone);
            self.kept(shelf).insert(priority, picture, BUDGET_BYTES[shelf]);
        }
    }

    /// Takes in the pictures of another.
    pub fn absorb(&self, other: Self) {
        for (shelf, budget) in BUDGET_BYTES.into_iter().enumerate() {
            for (priority, picture) in mem::take(&mut other.kept(shelf).pictures) {
                self.kept(shelf).insert(priority, picture, budget);
            }
        }
    }

    fn kept(&self, shelf: usize) -> MutexGuard<'_, Kept> {
        self.0[shelf].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn into_pictures(self) -> BTreeMap<Place, Picture> {
        let pictures =
            (0..self.0.len()).flat_map(|shelf| mem::take(&mut self.kept(shelf).pictures));
        pictures.map(|((_, place), picture)| (place, picture)).collect()
    }
}

/// Each right port's first telling run comes first, then wrong ports, then all further runs.
fn rank(place: Place, port: &PortReport, compared: &Compared) -> u8 {
    let telling = port.runs.iter().position(|run| run.conclusion.verdict == port.verdict);
    match (telling == Some(place.run), port.expected) {
        (true, Verdict::Equal) => 0,
        (true, _) => 1,
        (false, _) => 2 + u8::from(compared.finding.statistics.is_within_tolerance()),
    }
}

impl Kept {
    fn has_room_for(&self, priority: Priority) -> bool {
        self.full_at.is_none_or(|full_at| priority < full_at)
    }

    fn insert(&mut self, priority: Priority, picture: Picture, budget: usize) {
        if self.has_room_for(priority) {
            self.bytes += picture.data.len();
            let at = self.pictures.partition_point(|(other, _)| *other < priority);
            self.pictures.insert(at, (priority, picture));
        }
        while self.bytes > budget
            && let Some((priority, last)) = self.pictures.pop()
        {
            self.bytes -= last.data.len();
            self.full_at = Some(priority);
        }
    }
}

impl Picture {
    fn new(compared: &Compared, tone: Tone) -> Self {
        let (plane, finding) = (&compared.original, &compared.finding);
        let worst = finding.statistics.max_over_tolerance().or(finding.statistics.max());
        let worst = worst.map(|sample| [sample.x, sample.y]);
        let [columns, rows] = [(0, plane.width), (1, plane.height())].map(|(axis, size)| {
            let (middle, length) = (worst.map_or(size / 2, |at| at[axis]), size.min(LONGEST_SIDE));
            let start = middle.saturating_sub(length / 2).min(size - length);
            start..start + length
        });
        let row = |y| columns.clone().map(move |x| y as usize * plane.width as usize + x as usize);
        let planes = planes(compared, &rows.clone().flat_map(row).collect::<Vec<_>>());
        Self {
            name: finding.name.clone(),
            is_vertex: finding.vertex,
            differs: !finding.statistics.is_within_tolerance(),
            scalar: plane.scalar.to_string(),
            exposure: tone.exposure,
            data: STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&planes, 1)),
            columns,
            rows,
            worst,
        }
    }
}

/// 34 planes of a byte for each pixel, which `viewer.js` unpacks. Like bytes lie together, so they
/// compress well.
///
/// | Planes | Contents |
/// |---|---|
/// | 0-15 | The original's words less those of the pixel before, little-endian |
/// | 16-31 | The port's words, XOR the original's |
/// | 32 | A bit for each channel over tolerance; above them, one for each that is excluded |
/// | 33 | A bit for each channel that is unstable; above them, one for each side that changed the pixel |
fn planes(compared: &Compared, pixels: &[usize]) -> Vec<u8> {
    let comparison = compared.comparison();
    let mut unstable = vec![0; comparison.original.len()];
    compared.set_apart.iter().for_each(|&(pixel, channel)| unstable[pixel] |= 1 << channel);
    let mut planes = vec![0; 34 * pixels.len()];
    let mut previous = [0; 4];
    for (at, &pixel) in pixels.iter().enumerate() {
        let (original, port) = (comparison.original[pixel], comparison.port[pixel]);
        let step = [0, 1, 2, 3].map(|at| original[at].wrapping_sub(previous[at]).to_le_bytes());
        let change = [0, 1, 2, 3].map(|at| (original[at] ^ port[at]).to_le_bytes());
        previous = original;
        let over = bits([0, 1, 2, 3].map(|channel| !comparison.allows(pixel, channel)));
        let excluded = bits([0, 1, 2, 3].map(|channel| comparison.is_excluded(pixel, channel)));
        let masks = [over | excluded << 4, unstable[pixel] | bits(comparison.changed(pixel)) << 4];
        let bytes = step.as_flattened().iter().chain(change.as_flattened()).chain(&masks);
        for (plane, &byte) in bytes.enumerate() {
            planes[plane * pixels.len() + at] = byte;
        }
    }
    planes
}

fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag))
}

#[test]
fn the_same_pictures_are_kept_in_any_order() {
    let sizes = [4, 4, 4, 1];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 3, 0, 1]] {
        let mut kept = Kept::default();
        for case in order {
            let picture = Picture {
                name: String::new(),
                is_vertex: false,
                differs: true,
                scalar: "float".into(),
                exposure: 1.0,
                columns: 0..1,
                rows: 0..1,
                worst: None,
                data: "x".repeat(sizes[case]),
            };
            kept.insert((0, Place { case, port: 0, run: 0, output: 0 }), picture, 10);
        }
        assert!(kept.pictures.iter().map(|((_, place), _)| place.case).eq([0, 1]), "{order:?}");
    }
}
