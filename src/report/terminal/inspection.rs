//! What `inspect` prints.

use std::{
    collections::HashMap,
    fmt::{self, Display, Formatter},
};
use verify::inspect::{Constant, Inspection, Signature};

/// The uses of one constant that are named.
const PLACES_SHOWN: usize = 6;

/// An inspection as tables.
pub struct Tables<'a>(pub &'a Inspection);

impl Display for Tables<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let shader = self.0;
        let Inspection { stage, profile, instructions, bytes, hashes, .. } = shader;
        writeln!(f, "{stage} shader, {profile}: {instructions} instructions in {bytes} bytes")?;
        let wrong = if shader.checksum_matches { "" } else { " (wrong)" };
        let reflection = shader.creator.clone().or(shader.reflection_error.clone());
        let facts = [
            ("SHA-256", hashes.sha256.clone()),
            ("CRC32 (RenoDX)", format!("0x{}", hashes.crc32.to_uppercase())),
            ("FNV-64 (3Dmigoto)", hashes.fnv64.clone()),
            ("embedded (3Dmigoto)", hashes.embedded.clone()),
            ("bytecode (3Dmigoto)", hashes.bytecode.clone()),
            ("checksum", format!("{}{wrong}", hashes.checksum)),
            ("chunks", shader.chunks.join(" ")),
            ("reflection", reflection.unwrap_or("none".into())),
        ];
        table(f, "Container", facts.map(|(name, value)| [name.into(), value]))?;
        table(f, "Inputs", shader.inputs.iter().map(signature))?;
        table(f, "Outputs", shader.outputs.iter().map(signature))?;
        table(f, "Patch constants", shader.patch_constants.iter().map(signature))?;

        let bindings = shader.bindings.iter().map(|it| {
            let count = it.count.map_or("unbounded".into(), |count| format!("{count} slots"));
            let count = if it.count == Some(1) { String::new() } else { count };
            [it.register.clone(), it.name.clone().unwrap_or_default(), it.kind.clone(), count]
        });
        table(f, "Bindings", bindings)?;
        for binding in &shader.bindings {
            let members = binding.members.iter().map(|it| {
                let unused = if it.used { "" } else { "unused" };
                [format!("byte {}", it.offset), it.r#type.clone(), it.name.clone(), unused.into()]
            });
            table(f, &format!("Members of {}", binding.register), members)?;
        }
        table(f, "Constants, and the instructions that use them", constants(&shader.constants))
    }
}

fn signature(element: &Signature) -> [String; 5] {
    let Signature { name, index, register, mask, used, r#type, stream, .. } = element;
    [
        format!("{name}{index}"),
        register.map(|register| format!("register {register}.{mask}")).unwrap_or_default(),
        r#type.clone(),
        if used.is_empty() { "unused".into() } else { format!("uses {used}") },
        if *stream > 0 { format!("stream {stream}") } else { String::new() },
    ]
}

/// A row for each value, in the order of first use.
fn constants(all: &[Constant]) -> Vec<[String; 4]> {
    let mut rows: Vec<(&Constant, Vec<&str>)> = Vec::new();
    let mut positions = HashMap::new();
    for constant in all {
        let row = *positions.entry((&constant.bits, &constant.value)).or_insert_with(|| {
            rows.push((constant, Vec::new()));
            rows.len() - 1
        });
        rows[row].1.push(&constant.place);
    }
    let row = |(constant, mut places): (&Constant, Vec<&str>)| {
        places.dedup();
        let mut shown = places[..places.len().min(PLACES_SHOWN)].join(", ");
        shown.extend(
            (places.len() > PLACES_SHOWN)
                .then(|| format!(" and {} more", places.len() - PLACES_SHOWN)),
        );
        [
            constant.bits.clone(),
            constant.value.clone(),
            constant.fraction.clone().unwrap_or_default(),
            shown,
        ]
    };
    rows.into_iter().map(row).collect()
}

/// Aligned rows under a title, or nothing if there are none.
fn table<const N: usize>(
    f: &mut Formatter,
    title: &str,
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let printable = |cell: String| cell.replace(char::is_control, "\u{fffd}");
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(printable)).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    if !rows.is_empty() {
        writeln!(f, "\n{title}")?;
    }
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(widths).filter(|&(_, width)| width > 0);
        let line: String = cells.map(|(cell, width)| format!("  {cell:width$}")).collect();
        writeln!(f, "{}", line.trim_end())
    })
}
