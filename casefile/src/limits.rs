//! The most that a case may ask for.

/// Bytes of a case file.
pub const CASE_BYTES: usize = 64 << 20;
/// Bytes of a buffer.
pub const BUFFER_BYTES: usize = 1 << 30;
/// Bytes of all resources of a side, over all frames.
pub const SCENE_BYTES: u64 = 4 << 30;
/// Numbers that formulas work out for one buffer or texture.
pub const COMPUTED: usize = 1 << 27;
/// Texels that are generated or converted for one texture: room for 8192² with its mips.
pub const TEXELS: usize = 100_000_000;
/// Vertices of a draw, over all instances.
pub const VERTICES: u64 = 1 << 26;
/// Thread groups of a dispatch.
pub const GROUPS: u64 = 1 << 24;
/// Files joined by `extends`.
pub const FILES: usize = 16;
/// Keys of one table, and so fields of a record.
pub const KEYS: usize = 4096;
/// Levels of brackets in a formula, and of values, buffers or ports defined by one another.
pub const NESTING: usize = 64;
/// Operators in one formula.
pub const OPERATORS: usize = 512;
/// Numbers in a value, and components in a record.
pub const COMPONENTS: usize = 1 << 16;
/// Runs.
pub const RUNS: usize = 4096;
/// Frames.
pub const FRAMES: usize = 10_000;
/// Passes, over all frames.
pub const PASSES: usize = 100_000;
/// Bytes of the resources that each pass writes, summed over all frames.
pub const WRITTEN_BYTES: u64 = 256 << 30;
/// Numbers in a `data` list or a row.
pub const LISTED: usize = 1 << 24;
