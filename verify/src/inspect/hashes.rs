//! The hashes that tools name a shader by.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The hashes of a container, in lower-case hexadecimal.
#[derive(Clone, Debug, Serialize)]
pub struct Hashes {
    /// What a case file pins.
    pub sha256: String,
    /// What RenoDX and Luma name files by.
    pub crc32: String,
    /// What 3Dmigoto names files by: 64-bit FNV-1, starting from zero.
    pub fnv64: String,
    /// The checksum that the container states.
    pub checksum: String,
}

impl Hashes {
    /// The hashes of a container's bytes.
    pub fn of(bytes: &[u8]) -> Self {
        let step = |hash: u64, &byte| hash.wrapping_mul(0x100_0000_01B3) ^ u64::from(byte);
        Self {
            sha256: shaders::hex(&Sha256::digest(bytes)),
            crc32: format!("{:08x}", crc32fast::hash(bytes)),
            fnv64: format!("{:016x}", bytes.iter().fold(0, step)),
            checksum: shaders::hex(bytes.get(4..20).unwrap_or_default()),
        }
    }
}
