//! Reads the signature tables in the comments above a listing.

use super::{AssembleError, Problem, integer};
use crate::container::Part;
use crate::listing::operand::COMPONENTS;
use crate::{Element, Fault, Mask, Named, Precision, SignatureValue, limits};
use d3d11::Scalar;

const TITLES: [(&str, Part); 3] = [
    ("input signature:", Part::Inputs),
    ("output signature:", Part::Outputs),
    ("patch constant signature:", Part::PatchConstants),
];

/// The tables that are there.
pub(super) fn tables(header: &str) -> Result<Vec<(Part, Vec<Element>)>, AssembleError> {
    let mut tables: Vec<(Part, Vec<Element>)> = Vec::new();
    let (mut is_open, mut has_rows) = (false, false);
    for (line, text) in (1..).zip(header.lines()) {
        let Some(comment) = text.trim().strip_prefix("//").map(str::trim) else { continue };
        let columns: Vec<_> = comment.split_whitespace().collect();
        let title = TITLES.iter().find(|(title, _)| title.eq_ignore_ascii_case(comment));
        match (title, &columns[..], tables.last_mut()) {
            (Some(&(_, part)), ..) => {
                tables.push((part, Vec::new()));
                (is_open, has_rows) = (true, false);
            }
            (_, [], _) => is_open &= !has_rows,
            (_, ["no", ..], _) if columns.len() < 4 => is_open = false,
            (_, ["Name", "Index", ..], _) => {}
            _ if comment.starts_with("--") => {}
            (_, _, Some((_, elements))) if is_open => {
                let limit = limits::SIGNATURE_ELEMENTS;
                if elements.len() == limit {
                    let fault = Fault::TooMany { what: "elements", limit };
                    return Err(Problem::from(fault).on(line, header));
                }
                elements.push(row(&columns).ok_or_else(|| Problem::SignatureRow.on(line, header))?);
                has_rows = true;
            }
            _ => {}
        }
    }
    Ok(tables)
}

/// A row's columns. Masks have blanks in them, so they may take any number of columns.
fn row(columns: &[&str]) -> Option<Element> {
    let [name, index, rest @ ..] = columns else { return None };
    let (mask, rest) = mask(rest);
    let [register, system_value, format, rest @ ..] = rest else { return None };
    let (used, []) = self::mask(rest) else { return None };
    let (stream, name) = match name.split_once(':') {
        Some((stream, name)) => (integer(stream.strip_prefix('m')?)?, name),
        None => (0, *name),
    };
    let precision = Precision::from_word(format);
    let scalar = match (*format, precision) {
        ("uint", _) | (_, Some(Precision::Uint16)) => Scalar::Uint,
        ("int", _) | (_, Some(Precision::Int16)) => Scalar::Int,
        ("float", _) | (_, Some(_)) => Scalar::Float,
        _ => return None,
    };
    (name.len() <= limits::NAME_BYTES).then_some(Element {
        name: name.to_owned(),
        index: integer(index)?,
        system_value: SignatureValue::from_word(system_value)?,
        scalar,
        register: integer(register).unwrap_or(Element::NO_REGISTER),
        mask,
        used,
        stream,
        precision: precision.unwrap_or(Precision::Default),
    })
}

fn mask<'a, 'b>(columns: &'a [&'b str]) -> (Mask, &'a [&'b str]) {
    match columns {
        ["N/A" | "YES", rest @ ..] => (Mask(1), rest),
        ["NO", rest @ ..] => (Mask(0), rest),
        _ => {
            let count =
                columns.iter().take_while(|text| text.trim_matches(COMPONENTS).is_empty()).count();
            let letters = columns[..count].concat();
            ((0..4).filter(|&lane| letters.contains(COMPONENTS[lane])).collect(), &columns[count..])
        }
    }
}
