//! The hashes that tools name a shader by.

use crc::{Crc, Table};
use serde::Serialize;

/// The chunks that 3Dmigoto's `bytecode` hash covers: the program and its signatures.
const CODE_CHUNKS: [&[u8; 4]; 9] =
    [b"SHDR", b"SHEX", b"ISGN", b"ISG1", b"PCSG", b"PSG1", b"OSGN", b"OSG5", b"OSG1"];
static CRC32C: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&crc::CRC_32_ISCSI);

/// The hashes of a container, in lower-case hexadecimal.
#[derive(Clone, Debug, Serialize)]
pub struct Hashes {
    /// What a case file pins.
    pub sha256: String,
    /// What RenoDX and Luma name files by.
    pub crc32: String,
    /// What 3Dmigoto names files by: 64-bit FNV-1, starting from zero.
    pub fnv64: String,
    /// What it names them by under `shader_hash = embedded`: the first half of the checksum.
    pub embedded: String,
    /// What it names them by under `shader_hash = bytecode`: the CRC-32C of program and signatures.
    pub bytecode: String,
    /// The checksum that the container states.
    pub checksum: String,
}

impl Hashes {
    /// The hashes of a container's bytes.
    pub fn of(bytes: &[u8]) -> Self {
        let step = |hash: u64, &byte| hash.wrapping_mul(0x100_0000_01B3) ^ u64::from(byte);
        Self {
            sha256: shaders::sha256(bytes),
            crc32: format!("{:08x}", crc32fast::hash(bytes)),
            fnv64: format!("{:016x}", bytes.iter().fold(0, step)),
            embedded: shaders::hex(bytes.get(4..12).unwrap_or_default()),
            bytecode: format!("{:016x}", code_hash(bytes)),
            checksum: shaders::hex(bytes.get(4..20).unwrap_or_default()),
        }
    }
}

fn code_hash(bytes: &[u8]) -> u32 {
    let mut digest = CRC32C.digest();
    for chunk in translator::chunks(bytes).filter(|it| CODE_CHUNKS.contains(&&it.tag)) {
        digest.update(chunk.payload);
    }
    digest.finalize()
}

#[test]
fn contents_hash_as_the_tools_hash_them() {
    assert_eq!(Hashes::of(b"123456789").crc32, "cbf43926");
    assert_eq!(Hashes::of(&[2, 1]).fnv64, "0000020000000367");
    // Worked out from the container's bytes by a separate program.
    let hashes = Hashes::of(include_bytes!("../../../docs/tutorial/grade.ps_5_0.cso"));
    assert_eq!([hashes.embedded, hashes.bytecode], ["b9c9b878813e582f", "0000000033a38b37"]);
}
