//! Fills buffers.

use super::{
    Scope, csv,
    layout::{allocate, store},
    scope::{miscount, spread},
};
use crate::{
    Field, InputFile, Layout, Records, Result,
    document::{FilePlace, Key, Kind, Node, Text},
    formula::{Formula, Inputs},
    limits,
    number::Number,
    syntax::{BUFFER_SOURCES, Buffer},
};

/// Refuses a table with two sources, or with a key that belongs to a source which it lacks.
pub(super) fn check_source(
    table: &Node,
    sources: &[&str],
    dependents: &[(&[&str], &[&str])],
) -> Result<()> {
    let stated: Vec<_> =
        table.entries().iter().filter(|(key, _)| sources.contains(&&**key)).collect();
    if let [(first, _), (second, at), ..] = stated[..] {
        return Err(at.error(format!("`{first}` and `{second}` both give the contents; keep one")));
    }
    for (keys, needed) in
        dependents.iter().filter(|(_, needed)| needed.iter().all(|key| table.get(key).is_none()))
    {
        if let Some((key, at)) = keys.iter().find_map(|key| Some((key, table.get(key)?))) {
            return Err(
                at.error(format!("`{key}` has no meaning without `{}`", needed.join("` or `")))
            );
        }
    }
    Ok(())
}

impl Scope<'_> {
    pub(super) fn buffer(&self, table: &Buffer) -> Result<(Records, Option<InputFile>)> {
        check_source(
            &table.node,
            &BUFFER_SOURCES,
            &[(&["offset"], &["file"]), (&["sha256", "optional"], &["file", "csv"])],
        )?;
        let parent = table.from.as_ref().map(|from| self.records(from)).transpose()?;
        let layout = self.layout(table, parent.as_ref().map(|parent| &parent.layout))?;
        let formula =
            |field: &Field| table.fields.find(&field.name).and_then(|it| it.value.as_ref());
        let open: Vec<_> = layout.fields.iter().filter(|field| formula(field).is_none()).collect();
        let (count, origin) = (self.size(&table.count)?, &table.node.origin);

        let (mut file, mut sources) = (None, Vec::new());
        let mut bytes = if let Some(rows) = &table.rows {
            self.rows(rows, &layout, &open)?
        } else if let Some(data) = &table.data {
            self.data(data, &layout, &open)?
        } else if let Some(name) = table.csv.as_ref().or(table.file.as_ref()) {
            let (bytes, read) = self.store.file(name, &table.pin)?;
            let read = file.insert(read);
            match table.csv {
                Some(_) => csv::read(&bytes, &read.path, &layout, &open)?,
                None => slice(&bytes, name, self.size_or(&table.offset, 0)?, count, layout.stride)?
                    .to_vec(),
            }
        } else if let Some(parent) = &parent {
            sources = match &table.r#where {
                Some(condition) => self.selected(parent, condition)?,
                None => parent.iter().collect(),
            };
            copy(&sources, &parent.layout, &layout, &open, origin)?
        } else {
            allocate(&layout, count.unwrap_or(1), origin)?
        };
        let found = bytes.len() / layout.stride;
        match count {
            Some(count) if count > found => {
                return Err(
                    origin.error(format!("`count` is {count}, but there are only {found} records"))
                );
            }
            count => bytes.truncate(count.unwrap_or(found) * layout.stride),
        }

        let computed = layout.fields.iter().filter_map(|field| Some((field, formula(field)?)));
        let numbers: usize = computed.clone().map(|(field, _)| field.components.len()).sum();
        check_work(numbers * (bytes.len() / layout.stride), origin)?;
        for (field, formula) in computed {
            let formula =
                self.of_record(formula, parent.as_ref().map(|parent| &*parent.layout), &["i"])?;
            for (index, record) in bytes.chunks_exact_mut(layout.stride).enumerate() {
                let inputs = Inputs {
                    record: sources.get(index).copied().unwrap_or_default(),
                    variables: &[index as f64],
                };
                let mut fill = || {
                    let value = spread(formula.evaluate(inputs)?, field.components.len());
                    store(
                        record,
                        &field.components,
                        &value.map_err(|cause| formula.origin.error(cause))?,
                        &formula.origin,
                    )
                };
                fill().map_err(|error| error.during(format_args!("in record {index}")))?;
            }
        }

        let mut records = Records { layout: layout.clone(), bytes: bytes[..].into() };
        if let Some(condition) = table.r#where.as_ref().filter(|_| parent.is_none()) {
            records.bytes = self.selected(&records, condition)?.concat()[..].into();
        }
        Ok((records, file))
    }

    /// The records for which a condition holds.
    pub fn selected<'r>(&self, records: &'r Records, condition: &Formula) -> Result<Vec<&'r [u8]>> {
        check_work(records.count(), &condition.origin)?;
        let condition = self.of_record(condition, Some(&records.layout), &["i"])?;
        let mut kept = Vec::new();
        for (index, record) in records.iter().enumerate() {
            if condition.holds(Inputs { record, variables: &[index as f64] })? {
                kept.push(record);
            }
        }
        Ok(kept)
    }

    /// Records from rows that give the `open` fields.
    pub fn rows(&self, rows: &Node, layout: &Layout, open: &[&Field]) -> Result<Vec<u8>> {
        let Kind::List(rows_listed) = &rows.kind else {
            return Err(rows.expected("a list of rows"));
        };
        let mut bytes = allocate(layout, rows_listed.len(), &rows.origin)?;
        for (row, record) in rows_listed.iter().zip(bytes.chunks_exact_mut(layout.stride)) {
            if !row.is_table() {
                let mut numbers = Vec::new();
                self.flatten(row, &mut numbers)?;
                if numbers.len() != width(open) {
                    return Err(row.error(format!(
                        "{} (for {})",
                        miscount(width(open), numbers.len()),
                        names(open)
                    )));
                }
                store_each(record, open, &numbers)?;
            }
            for (name, value) in row.entries() {
                let unknown = || {
                    Text::new(&value.origin, name).unknown("field", open.iter().map(|it| &it.name))
                };
                let Field { components, .. } =
                    open.iter().find(|field| *field.name == **name).ok_or_else(unknown)?;
                store(
                    record,
                    components,
                    &self.exactly(&Formula::read(value)?, components.len())?,
                    &value.origin,
                )?;
            }
        }
        Ok(bytes)
    }

    /// Records from one list that gives the `open` fields.
    pub(super) fn data(&self, data: &Node, layout: &Layout, open: &[&Field]) -> Result<Vec<u8>> {
        let mut numbers = Vec::new();
        self.flatten(data, &mut numbers)?;
        let (found, width) = (numbers.len(), width(open));
        if width == 0 || !found.is_multiple_of(width) {
            return Err(
                data.error(format!("{found} numbers are no whole number of records of {width}"))
            );
        }
        let mut bytes = allocate(layout, found / width, &data.origin)?;
        let mut records = bytes.chunks_exact_mut(layout.stride).zip(numbers.chunks_exact(width));
        records.try_for_each(|(record, numbers)| store_each(record, open, numbers))?;
        Ok(bytes)
    }
}

pub(super) fn check_work(numbers: usize, origin: &FilePlace) -> Result<()> {
    match numbers {
        ..=limits::COMPUTED => Ok(()),
        _ => Err(origin.error(format!(
            "formulas may give a resource {} numbers, not {numbers}",
            limits::COMPUTED
        ))),
    }
}

fn width(fields: &[&Field]) -> usize {
    fields.iter().map(|field| field.components.len()).sum()
}

fn names(fields: &[&Field]) -> String {
    fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ")
}

fn store_each(
    record: &mut [u8],
    fields: &[&Field],
    numbers: &[(Number, &FilePlace)],
) -> Result<()> {
    let mut pairs = fields.iter().flat_map(|field| &field.components).zip(numbers);
    pairs.try_for_each(|(&component, &(number, origin))| {
        store(record, &[component], &[number], origin)
    })
}

/// The records in a file.
fn slice<'a>(
    bytes: &'a [u8],
    name: &Text,
    offset: usize,
    count: Option<usize>,
    stride: usize,
) -> Result<&'a [u8]> {
    let (length, rest) = (bytes.len(), bytes.get(offset..).unwrap_or_default());
    match count {
        Some(count) if count.saturating_mul(stride) <= rest.len() => Ok(&rest[..count * stride]),
        None if !rest.is_empty() && rest.len().is_multiple_of(stride) => Ok(rest),
        Some(count) => Err(name.error(format!(
            "{name} is too short: it has {length} bytes, but {count} records of {stride} from offset {offset} \
             end at {}; check `count`, `stride` and `offset`, or export the whole buffer again",
            count.saturating_mul(stride).saturating_add(offset),
        ))),
        None => Err(name.error(format!(
            "{name} has {} bytes from offset {offset}, which is no whole number of records of {stride}; check \
             `stride` and `offset`, state `count`, or export the whole buffer again",
            rest.len(),
        ))),
    }
}

/// A record for each of `sources`, whose `open` fields copy their namesakes.
fn copy(
    sources: &[&[u8]],
    from: &Layout,
    to: &Layout,
    open: &[&Field],
    origin: &FilePlace,
) -> Result<Vec<u8>> {
    if from == to {
        return Ok(sources.concat());
    }
    check_work(sources.len() * width(open), origin)?;
    let mut bytes = allocate(to, sources.len(), origin)?;
    for Field { name, components, .. } in open {
        let namesake = from.field(name).filter(|field| field.components.len() == components.len());
        let namesake = namesake.ok_or_else(|| {
            let count = components.len();
            origin.error(format!(
                "`from` has no field `{name}` of {count} numbers to copy; give it a `value`"
            ))
        })?;
        for (source, record) in sources.iter().zip(bytes.chunks_exact_mut(to.stride)) {
            for (old, &new) in namesake.components.iter().zip(components) {
                // Bits keep the payload of a NaN, and the code −128 of an SNORM.
                let is_alike = (old.bits, old.encoding) == (new.bits, new.encoding);
                let number =
                    if is_alike { Number::Bits(old.get(source)) } else { old.read(source).into() };
                store(record, &[new], &[number], origin)
                    .map_err(|error| error.during(format_args!("in `{name}`")))?;
            }
        }
    }
    Ok(bytes)
}
