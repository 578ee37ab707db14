//! Layouts, and the sources of records.

use crate::support::*;

const POINTS: &str = "buffers.b = { csv = 'p.csv', fields = { place = 'float2', life = 'uint' } }";

#[test]
fn fields_are_packed_by_each_languages_rules() {
    let fields = "{ a = 'float', b = 'float3', c = 'float2', d = { format = 'float', count = 2 }, e = 'float', f = 'float2x2' }";
    for (packing, offsets, stride) in [
        ("tight", [0, 4, 16, 24, 32, 36], 52),
        ("cbuffer", [0, 4, 16, 32, 52, 64], 96),
        ("std140", [0, 16, 32, 48, 80, 96], 128),
        ("std430", [0, 16, 32, 40, 48, 56], 80),
    ] {
        let layout = ok(Folder::new()
            .records(&format!("buffers.b = {{ packing = '{packing}', fields = {fields} }}")))
        .layout;
        let found: Vec<_> = layout.fields.iter().map(|field| field.offset).collect();
        assert_eq!((found, layout.stride), (offsets.to_vec(), stride), "{packing}");
    }
}

#[test]
fn constants_do_not_straddle_registers() {
    let text = "[constants.b]\na = [1, 2, 3]\nb = [4, 5]\nc = { offset = 'c2.y', value = 6 }\nc3 = [7, 8, 9, 10, 11]";
    let words: Vec<_> = ok(Folder::new().records(text))
        .bytes
        .words()
        .iter()
        .map(|&word| f32::from_bits(word) as u8)
        .collect();
    assert_eq!(words, [1, 2, 3, 0, 4, 5, 0, 0, 0, 6, 0, 0, 7, 8, 9, 10, 11, 0, 0, 0]);
}

#[test]
fn every_source_gives_the_same_records() {
    let folder = Folder::new();
    folder.write("data/raw.bin", [0xff, 1, 0, 2, 0, 3, 0, 4, 0, 0xff]);
    folder.write("p.csv", "y,x\n2,1\n4,3\n");
    let fields = "fields = { x = 'uint16', y = 'uint16' }";
    for source in [
        "rows = [[1, 2], { y = 4, x = 3 }]",
        "data = [1, '[2, 3]', 4, 5, 6]\ncount = 2",
        "file = 'data\\raw.bin'\noffset = 1\ncount = 2",
        "csv = 'p.csv'",
        "rows = [[1, 2], [9, 9], [3, 4]]\nwhere = 'x != y'",
        "from = 'a'\n[buffers.a]\nfields = { y = 'float', x = 'half' }\ndata = [2, 1, 4, 3]",
    ] {
        assert_eq!(
            numbers(&ok(folder.records(&format!("[buffers.b]\n{fields}\n{source}")))),
            [1.0, 2.0, 3.0, 4.0],
            "{source}"
        );
    }
}

#[test]
fn a_field_may_decode_anothers_bits_and_a_subset_goes_by_the_stored_value() {
    let text = "
        buffers.a = { fields = { packed = 'uint', x = 'half' }, rows = [[0x00030001, 1.0004], [0, 1.001], [0x00070005, 0]] }
        buffers.b = { from = 'a', where = 'x <= 1', fields.uv = { format = 'float2', value = 'bits(packed, [0, 16], 16) * 0.5 + i' } }";
    assert_eq!(numbers(&ok(Folder::new().records(text))), [0.5, 1.5, 3.5, 4.5]);
}

#[test]
fn csv_reads_the_same_however_it_was_saved() {
    let clean = "place.x,place.y,life\n1.5,-2,3\n0.25,1e3,4\n";
    let utf16: Vec<u8> = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        "sep=;\nplace.x;place.y;life\n1,5;-2;3\n0,25;1,00E+03;4\n;;\n".into(),
        "Exported points,,\n\nVTX, LIFE, Place[1], PLACE.X,\n0, 3, -2, \"1.5\",\n\n1, 4.0, 1000, .25".into(),
    ];
    let folder = Folder::new();
    for bytes in texts.map(String::into_bytes).into_iter().chain([clean.into(), utf16]) {
        folder.write("p.csv", bytes);
        assert_eq!(numbers(&ok(folder.records(POINTS))), [1.5, -2.0, 3.0, 0.25, 1000.0, 4.0]);
    }
}

#[test]
fn bad_csv_is_named_with_its_line() {
    let folder = Folder::new();
    for (text, words) in [
        ("", "p.csv: the file is empty"),
        ("place.x,life\n1,2\n", "p.csv:1: there is no column `place.y`"),
        ("place.x,place.y,life,life\n", "p.csv:1: several columns"),
        (
            "place.x,place.y,life\n1,2,3\n\n1,two,3\n",
            "p.csv:4: in the column `place.y`: `two` is not a number",
        ),
        ("place.x\tplace.y\tlife\n1,250\t2\t3\n", "`1,250` has two readings"),
        ("place.x,place.y,life\n1,2\n", "p.csv:2: in the column `life`: the cell is empty"),
        ("place.x,place.y,life\n1,5,2,5,3\n", "p.csv:2: this row has 5 cells"),
    ] {
        folder.write("p.csv", text);
        refuses(folder.records(POINTS), words);
    }
}
