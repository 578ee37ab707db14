//! Records from CSV, as spreadsheets and RenderDoc save it.

use crate::{
    Component, Error, Field, Layout, Result, limits,
    number::Number,
    record::{component_name, split_component},
};
use csv::{ReaderBuilder, StringRecord, Trim};
use std::path::Path;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is sought among this many rows, since a title may come before it.
const TITLE_ROWS: usize = 32;

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // Flexible rows of valid UTF-8 in memory cannot fail to be read.
    let rows = builder.from_reader(text.as_bytes()).into_records().map_while(|row| row.ok());
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

/// The columns whose heading names a component. Letter case counts only where it has to.
fn columns(header: &StringRecord, field: &Field, index: usize) -> Vec<usize> {
    let find = |same: fn(&str, &str) -> bool| {
        let names = |heading: &str| match split_component(heading) {
            Some((name, at)) if same(name, &field.name) => at == index,
            _ => same(heading, &field.name) && field.components.len() == 1,
        };
        (0..header.len()).filter(|&column| names(&header[column])).collect::<Vec<_>>()
    };
    Some(find(|a, b| a == b))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| find(str::eq_ignore_ascii_case))
}

/// The records of a file whose columns give the `open` fields.
pub fn read(bytes: &[u8], path: &Path, layout: &Layout, open: &[&Field]) -> Result<Vec<u8>> {
    let text = shaders::decode_text(bytes);
    let wanted =
        || open.iter().flat_map(|&field| (0..field.components.len()).map(move |at| (field, at)));
    let headers = DELIMITERS.into_iter().flat_map(|delimiter| {
        rows(&text, delimiter)
            .take(TITLE_ROWS)
            .enumerate()
            .map(move |(at, row)| (delimiter, at, row))
    });
    let missing =
        |row: &StringRecord| open.iter().filter(|field| columns(row, field, 0).is_empty()).count();
    let (delimiter, position, header) = headers
        .min_by_key(|(.., row)| missing(row))
        .ok_or_else(|| Error::new(path, None, "the file is empty; it needs a header row"))?;
    let error = |row: &StringRecord, cause: String| {
        // A row's position is that of the empty lines before it.
        let start = row.position().map_or(0, |position| position.byte() as usize);
        let blank = text.bytes().skip(start).take_while(|&byte| byte == b'\n').count();
        Error::new(path, row.position().map(|position| position.line() as usize + blank), cause)
    };

    let mut sources: Vec<(usize, Component)> = Vec::new();
    for (field, index) in wanted() {
        let name = component_name(&field.name, index, field.components.len());
        match columns(&header, field, index)[..] {
            [column] => sources.push((column, field.components[index])),
            [] => {
                return Err(error(
                    &header,
                    format!("there is no column `{name}`; add it, or give the field a `value`"),
                ));
            }
            _ => return Err(error(&header, format!("several columns are called `{name}`"))),
        }
    }
    let mut records = Vec::new();
    for row in rows(&text, delimiter).skip(position + 1) {
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(error(
                &row,
                format!("this row has {} cells, and the header {}", row.len(), header.len()),
            ));
        }
        let start = records.len();
        if start + layout.stride > limits::BUFFER_BYTES {
            return Err(error(
                &row,
                format!("a buffer may have {} MiB", limits::BUFFER_BYTES >> 20),
            ));
        }
        records.resize(start + layout.stride, 0);
        for &(column, component) in &sources {
            let bits = number(row.get(column).unwrap_or_default(), delimiter)
                .and_then(|it| component.store(it));
            let bits = bits.map_err(|cause| {
                error(&row, format!("in the column `{}`: {cause}", &header[column]))
            })?;
            component.set(&mut records[start..], bits);
        }
    }
    Ok(records)
}

/// A comma within a cell is a decimal point, unless it may as well group thousands.
fn number(cell: &str, delimiter: u8) -> std::result::Result<Number, String> {
    // After a space, the reader does not take a quote for one.
    let cell = cell.trim_matches('"');
    match cell.split_once(',') {
        _ if cell.is_empty() => Err("the cell is empty".into()),
        Some((whole, rest))
            if delimiter != b';'
                && rest.len() == 3
                && !whole.trim_start_matches(['-', '0']).is_empty() =>
        {
            Err(format!("`{cell}` has two readings; write it with a point, or without the comma"))
        }
        Some((whole, fraction)) => {
            Number::parse(&format!("{whole}.{fraction}")).or_else(|_| Number::parse(cell))
        }
        None => Number::parse(cell),
    }
}
