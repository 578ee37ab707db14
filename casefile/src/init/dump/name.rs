//! What the name of a dumped file says: `[FRAME.]DRAW-SLOT[=HASH][@POINTER]-vs=HASH-ps=HASH.EXT`.

use d3d11::Stage;
use std::path::Path;

pub struct FileName {
    pub draw: String,
    /// Such as `ps-t3`, `vb0` or `od`, in lower case.
    pub slot: String,
    pub shaders: Vec<(Stage, String)>,
    pub extension: String,
}

/// `DRAW` or `FRAME.DRAW` without leading zeros.
pub fn draw_number(text: &str) -> Option<String> {
    let numbers: Option<Vec<_>> =
        text.split('.').map(|part| Some(part.parse::<u32>().ok()?.to_string())).collect();
    Some(numbers?.join("."))
}

impl FileName {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.')?;
        let (draw, rest) = stem.split_once('-')?;
        let shader = |part: &str| {
            let (key, hash) = part.split_once('=')?;
            let stage = Stage::of_prefix(key)?;
            hash.chars().all(|digit| digit.is_ascii_hexdigit()).then(|| (stage, hash.to_owned()))
        };
        let shaders: Vec<_> = rest.split('-').filter_map(shader).collect();
        let slot: Vec<_> = rest.split('-').take_while(|part| shader(part).is_none()).collect();
        let slot = slot.join("-").split(['=', '@']).next()?.to_owned();
        (!shaders.is_empty()).then_some(Self {
            draw: draw_number(draw)?,
            slot,
            shaders,
            extension: extension.into(),
        })
    }
}
