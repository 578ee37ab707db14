//! Caps on what is read, far above anything that a compiler makes.

/// Chunks in a container.
pub const CHUNKS: usize = 256;
/// Elements in a signature.
pub const SIGNATURE_ELEMENTS: usize = 1024;
/// Bytes in a name.
pub const NAME_BYTES: usize = 1024;
/// Bytes that reflection may grow to once the types and names that it shares are written out.
pub const REFLECTION_BYTES: usize = 32 << 20;
/// Structs within structs.
pub const TYPE_DEPTH: usize = 32;
/// Indices within indices.
pub const INDEX_DEPTH: usize = 4;
/// Words in one instruction or declaration, which is all that its length field holds.
pub const INSTRUCTION_WORDS: usize = 127;
