//! Numbers and formulas, and how they are stored.

use crate::support::*;

fn value(formula: &str) -> dxparity_casefile::Result<Vec<f64>> {
    Folder::new().try_case(&format!("values.v = \"{formula}\""))?.value(0, "v")
}

/// The bits of one number in a format.
fn stored(format: &str, number: &str) -> dxparity_casefile::Result<u64> {
    let records = Folder::new()
        .records(&format!("buffers.b = {{ format = '{format}', data = [{number}] }}"))?;
    Ok(records.layout.fields[0].components[0].get(&records.bytes))
}

#[test]
fn formulas_give_the_values_of_hlsl() {
    let cases: [(&str, &[f64]); 11] = [
        ("1 + 2 * 3 - 8 / 16 - -1", &[7.5]),
        ("7 - 2 - 1", &[4.0]),
        ("-7 % 4", &[-3.0]),
        ("[1, 2, 3].zyx * 2 + gain", &[7.0, 5.0, 3.0]),
        ("1 < 2 && !(2 <= 1) ? 5 : 6", &[5.0]),
        ("[1, 5] > 2 ? 10 : [20, 30]", &[20.0, 10.0]),
        ("round([0.5, 1.5, -2.5])", &[0.0, 2.0, -2.0]),
        ("bits(0x12345678, [0, 16], 16)", &[22136.0, 4660.0]),
        ("signed_bits(0xf0, 4, 4)", &[-1.0]),
        ("[asfloat(0x3fc00000), ashalf(0xc000), half(0.1)]", &[1.5, -2.0, 0.099_975_585_937_5]),
        ("cross([1, 0, 0], [0, 1, 0])", &[0.0, 0.0, 1.0]),
    ];
    for (formula, expected) in cases {
        assert_eq!(ok(value(formula)), expected, "{formula}");
    }
}

#[test]
fn matrices_are_those_of_directxmath() {
    let cases = [
        ("mul([1, 2, 3, 1], mul(scaling(2), translation([10, 0, 0])))", [12.0, 4.0, 6.0, 1.0]),
        ("mul([1, 0, 0, 0], rotation([0, 0, 1], pi / 2))", [0.0, 1.0, 0.0, 0.0]),
        ("mul([0, 0, 1, 1], look_at([5, 0, 0], [0, 0, 0], [0, 1, 0]))", [1.0, 0.0, 5.0, 1.0]),
        ("mul([2, 2, 2, 1], perspective(pi / 2, 2, 2, 10))", [1.0, 2.0, 0.0, 2.0]),
        ("mul([0, 0, -10, 1], perspective_rh(1, 1, 2, 10))", [0.0, 0.0, 10.0, 10.0]),
        ("mul([2, 4, 6, 1], orthographic(4, 8, 2, 10))", [1.0, 1.0, 0.5, 1.0]),
        (
            "mul([12, 4, 6, 1], inverse(mul(scaling(2), translation([10, 0, 0]))))",
            [1.0, 2.0, 3.0, 1.0],
        ),
    ];
    for (formula, expected) in cases {
        let found = ok(value(formula));
        assert!(
            found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12),
            "{formula} is {found:?}"
        );
    }
}

#[test]
fn numbers_are_rounded_once_and_bits_are_kept() {
    for (format, number, bits) in [
        ("float", "0.946", u64::from(0.946_f32.to_bits())),
        ("float", "0x7fa00001", 0x7fa0_0001),
        ("float", "-0.0", 0x8000_0000),
        ("float", "'-3i'", 0xffff_fffd),
        // As a double this is exactly midway between two floats, and would round down to the even one.
        ("float", "1.00000005960464477539062500001", 0x3f80_0001),
        ("float", "1.000000059604644775390625", 0x3f80_0000),
        ("half", "1.0004883", 0x3c01),
        ("half", "inf", 0x7c00),
        ("double", "0.1", 0.1_f64.to_bits()),
        ("unorm8", "0.5", 128),
        ("snorm16", "-1", 0x8001),
        ("int16", "'-3i'", 0xfffd),
        ("uint", "4294967295", 0xffff_ffff),
    ] {
        assert_eq!(ok(stored(format, number)), bits, "{number} as {format}");
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let cases = [
        ("half", "70000"),
        ("float", "1e39"),
        ("unorm8", "1.5"),
        ("uint", "-1"),
        ("int", "0.5"),
        ("half", "0x10000"),
    ];
    for (format, number) in cases {
        refuses(stored(format, number), "does not fit");
    }
}

#[test]
fn a_bad_formula_says_what_is_wrong() {
    for (formula, words) in [
        ("gian + 1", "case.toml:3: unknown name `gian`; did you mean `gain`?"),
        ("0x38000100 * 2", "asfloat(0x38000100)"),
        ("[1, 2] + [1, 2, 3]", "2 numbers and another 3"),
        ("sqrt(1, 2)", "takes 1 arguments"),
        ("(1 + ", "ends where"),
        ("v + 1", "defined by itself"),
        (&"(".repeat(10_000), "nested"),
        (&"1+".repeat(10_000), "operators"),
    ] {
        refuses(value(formula), words);
    }
}
