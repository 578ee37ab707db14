//! Finding containers in files, and saying what is wrong with those that cannot be read.

use crate::samples::{self, PIXEL, VERTEX};
use dxparity_translator::{Dxbc, ParseError, find_containers};

fn replaced(bytes: &[u8], at: usize, with: &[u8]) -> Vec<u8> {
    [&bytes[..at], with, &bytes[at + with.len()..]].concat()
}

#[test]
fn containers_are_found_behind_a_header_and_in_an_archive() {
    let [vertex, pixel] = [VERTEX, PIXEL].map(samples::container);
    let archive = [b"PAK\x01DXBC is a word", &vertex[..], b"\0\0\0", &pixel, b"DXBC"].concat();
    assert_eq!(find_containers(&archive), [&vertex[..], &pixel]);
    assert!(find_containers(b"no shader, though it mentions DXBC").is_empty());
}

#[test]
fn containers_are_found_in_c_source() {
    let bytes = samples::container(VERTEX);
    let decimal: String = bytes.iter().map(|byte| format!("{byte:4},\r\n")).collect();
    let header = format!("#if 0\n{VERTEX}#endif\nconst BYTE g_main[] =\n{{\n{decimal}}};");
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let words: String = words.map(|word| format!("{word:#x}u, /* , */ // 1,\n")).collect();
    let utf16 = header.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for source in [header.into_bytes(), format!("DWORD code[] = {{{words}}};").into_bytes(), utf16]
    {
        assert_eq!(find_containers(&source), [&bytes[..]]);
    }
}

#[test]
fn every_truncation_is_an_error_that_says_so() {
    let bytes = samples::container(VERTEX);
    for end in 4..bytes.len() {
        let error = Dxbc::parse(&bytes[..end]).unwrap_err();
        assert!(matches!(error, ParseError::Truncated { actual, .. } if actual == end), "{error}");
    }
    assert_eq!(find_containers(&[b"head", &bytes[..99]].concat()), [&bytes[..99]]);
}

#[test]
fn other_bytecode_is_named() {
    let bytes = samples::container(VERTEX);
    let code = bytes.array_windows().position(|tag| tag == b"SHDR").unwrap();
    let error = |bytes: &[u8]| Dxbc::parse_ignoring_checksum(bytes).unwrap_err();
    assert_eq!(Dxbc::parse(&replaced(&bytes, code, b"DXIL")), Err(ParseError::Dxil));
    assert_eq!(error(b"BC\xC0\xDE...."), ParseError::Dxil);
    assert_eq!(error(&replaced(&bytes, code, b"STAT")), ParseError::NoProgram);
    assert_eq!(error(&0xFFFF_0300_u32.to_le_bytes()), ParseError::Direct3d9 { major: 3 });
    assert_eq!(error(&0xFFFE_0101_u32.to_le_bytes()), ParseError::Direct3d9 { major: 1 });
    assert_eq!(error(b""), ParseError::NotDxbc);
}

#[test]
fn an_edit_fails_the_checksum_unless_that_is_ignored() {
    let bytes = samples::container("ps_5_0\ndcl_output o0.x\nmov o0.x, l(1.0)\nret");
    let edited = replaced(&bytes, bytes.len() - 8, &2_f32.to_le_bytes());
    assert_eq!(Dxbc::parse(&edited), Err(ParseError::Checksum));
    let shader = Dxbc::parse_ignoring_checksum(&edited).unwrap();
    assert_eq!(shader.program.instructions[0].to_string(), "mov o0.x, l(2.0)");
}

#[test]
fn a_bad_token_is_reported_with_its_offset_and_instruction() {
    let bytes = samples::container(VERTEX);
    let at = samples::shader(VERTEX).instruction_offset(4).unwrap();
    let message = |at, with: &[u8]| {
        Dxbc::parse_ignoring_checksum(&replaced(&bytes, at, with)).unwrap_err().to_string()
    };
    assert_eq!(
        message(at, &[255]),
        format!("at byte {at}, in instruction 4: 255 is not a valid opcode")
    );
    assert!(
        message(at + 3, &[2]).ends_with("in instruction 4 (dp3): it ends before its contents do")
    );
    assert_eq!(
        message(28, &[255; 4]),
        "at byte 28, in the container's header: it has more than 256 chunks"
    );
}

#[test]
fn a_table_of_constants_that_ends_within_a_row_loses_no_word() {
    let data = [53 | 3 << 11, 7, 1, 2, 3, 4, 5];
    let tokens = [&[0x50, 9][..], &data].concat().into_iter().flat_map(u32::to_le_bytes);
    let shader = crate::properties::decode(&Vec::from_iter(tokens)).unwrap();
    assert_eq!(shader.program.immediate_buffer(), [[1, 2, 3, 4], [5, 0, 0, 0]]);
}
