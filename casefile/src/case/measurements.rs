//! What each measurement reads, and what is expected of it.

use super::Case;
use crate::{
    Against, Channels, Limits, Measurement, Overrides, Quantity, Result, Side, Sides, Statistic,
    document::Text,
    formula::{Expression, Formula, Inputs},
    number::Number,
    plan::runs::matching,
    resolve::{self, Scope, reals},
    syntax::{Measure, MeasureKind as Kind},
};

/// The keys that only some kinds take, and those kinds.
const SPECIFIC_KEYS: [(&str, &[Kind]); 5] = [
    ("where", &[Kind::Records]),
    ("value", &[Kind::Value]),
    ("field", &[Kind::Field]),
    ("at", &[Kind::Pixel, Kind::Field]),
    ("against", &[Kind::MaxDifference, Kind::MeanDifference, Kind::DifferingPixels]),
];

fn required<'a, T>(table: &Measure, key: &str, value: &'a Option<T>) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| table.node.error(format!("this measurement needs `{key}`")))
}

impl Case {
    pub(super) fn read_measurements(&self) -> Result<Vec<Measurement>> {
        let read = |(name, table): &(Text, Measure)| {
            let kind = required(table, "kind", &table.kind)?;
            for (key, _) in SPECIFIC_KEYS.iter().filter(|(_, kinds)| !kinds.contains(kind)) {
                if let Some(value) = table.node.get(key) {
                    return Err(value.error(format!("`{key}` has no meaning for `{kind}`")));
                }
            }
            if table.within.is_some() {
                required(table, "expect", &table.expect)?;
            }
            let sides = self.find_sides(table.side.as_ref(), Sides::One(Side::Original))?;
            if SPECIFIC_KEYS[4].1.contains(kind)
                && sides == Sides::One(Side::Original)
                && table.against.is_none()
            {
                return Err(
                    name.error("this holds the original against itself; state `side` or `against`")
                );
            }
            Ok(Measurement {
                name: name.to_string(),
                description: table.description.as_ref().map(Text::to_string),
                runs: matching(&self.runs, &table.runs)?,
                sides,
            })
        };
        self.table.measure.iter().map(read).collect()
    }

    /// The measurements of a run that read an output.
    pub(super) fn readers(&self, run: usize) -> impl Iterator<Item = &Measure> {
        let tables = self.measurements.iter().zip(self.table.measure.iter());
        // One that is held against another run needs its output there too.
        let here = tables.filter(move |(own, (_, table))| {
            let against = table.against.as_ref().and_then(|against| against.run.as_deref());
            own.runs.contains(&run) || against == Some(&self.runs[run].name)
        });
        here.map(|(_, (_, table))| table)
            .filter(|table| !matches!(table.kind, Some(Kind::Records | Kind::Value)))
    }

    fn measured_frame(&self, run: usize, table: &Measure) -> Result<usize> {
        let original = self.scope(run, Side::Original, &Overrides::default())?;
        resolve::measured_frame(&self.table, &original, table)
    }

    fn measured_output(&self, run: usize, table: &Measure) -> Result<(Text, String)> {
        let original = self.scope(run, Side::Original, &Overrides::default())?;
        resolve::measured_output(&self.table, &original, table)
    }

    /// What a measurement, by index, reads on one side of one run.
    pub fn quantity(&self, measurement: usize, run: usize, side: Side) -> Result<Quantity> {
        let table = &self.table.measure[measurement].1;
        let scope = self.scope(run, side, &Overrides::default())?;
        let scope = scope.in_frame(self.measured_frame(run, table)?);
        let against = || self.against(table, &scope, run, side);
        let statistic = match required(table, "kind", &table.kind)? {
            Kind::Value => {
                return scope.reals(required(table, "value", &table.value)?).map(Quantity::Known);
            }
            Kind::Records => return count_records(table, &scope),
            Kind::Field => {
                return field(table, &scope, self.measured_output(run, table)?);
            }
            Kind::ChangedPixels => Statistic::ChangedPixels,
            Kind::NonFinite => Statistic::NonFinite,
            Kind::Pixel => Statistic::Pixel(scope.wholes(required(table, "at", &table.at)?)?),
            Kind::MaxDifference => Statistic::MaxDifference(against()?),
            Kind::MeanDifference => Statistic::MeanDifference(against()?),
            Kind::DifferingPixels => Statistic::DifferingPixels(against()?),
        };
        let (_, output) = self.measured_output(run, table)?;
        Ok(Quantity::Texture {
            output,
            channels: table.channels.unwrap_or(Channels::ALL),
            statistic,
        })
    }

    fn against(&self, table: &Measure, scope: &Scope, run: usize, side: Side) -> Result<Against> {
        let Some(against) = &table.against else { return Ok(Against::Output(run, Side::Original)) };
        match (&against.image, &against.run, &against.side) {
            (Some(image), None, None) => Ok(Against::Image(scope.image(image, &against.pin)?.0)),
            (Some(_), ..) | (None, None, None) => {
                Err(against.node.error("`against` takes an `image`, or else a `run` or a `side`"))
            }
            (None, other_run, other_side) => Ok(Against::Output(
                other_run.as_ref().map_or(Ok(run), |name| self.find_run(name))?,
                other_side.as_ref().map_or(Ok(side), |name| self.find_side(name))?,
            )),
        }
    }

    /// What a measurement is expected to be in a run, given the results of earlier ones.
    pub fn limits(
        &self,
        measurement: usize,
        run: usize,
        earlier: &[(String, Vec<f64>)],
    ) -> Result<Option<Limits>> {
        let table = &self.table.measure[measurement].1;
        let scope = self.scope(run, Side::Original, &Overrides::default())?;
        let scope = scope.in_frame(self.measured_frame(run, table)?);
        let evaluate = |formula: &Formula| {
            let result = |name: &str| {
                let (_, numbers) = earlier.iter().find(|(own, _)| own == name)?;
                Some(Expression::Constant(numbers.iter().map(|&number| number.into()).collect()))
            };
            let value = scope.bind(formula, result)?.evaluate(Inputs::default())?;
            match reals(&value).map_err(|cause| formula.error(cause))? {
                numbers if numbers.is_empty() => Err(formula.error("expected a number".into())),
                numbers => Ok(numbers),
            }
        };
        let [expect, within, min, max] = [&table.expect, &table.within, &table.min, &table.max]
            .map(|formula| formula.as_ref().map(evaluate).transpose());
        let parts = [expect?, within?, min?, max?];
        let Some(count) = parts.iter().flatten().map(Vec::len).max() else { return Ok(None) };
        if parts.iter().flatten().any(|numbers| ![1, count].contains(&numbers.len())) {
            return Err(table.node.error("`expect`, `within`, `min` and `max` differ in length"));
        }
        let range = |at: usize| {
            let [expect, within, min, max] =
                parts.each_ref().map(|it| it.as_ref().map(|it| it[at % it.len()]));
            let within = within.unwrap_or(0.0);
            let ends = [[expect.map(|it| it - within), min], [expect.map(|it| it + within), max]];
            // A limit that is NaN admits nothing, so it must survive.
            let tighter = |sign: f64| {
                move |a: f64, b: f64| if a.is_nan() || a * sign > b * sign { a } else { b }
            };
            [
                ends[0].into_iter().flatten().fold(f64::NEG_INFINITY, tighter(1.0)),
                ends[1].into_iter().flatten().fold(f64::INFINITY, tighter(-1.0)),
            ]
        };
        let words = ["", "within ", "at least ", "at most "].into_iter().zip(&parts);
        let words =
            words.filter_map(|(word, numbers)| Some(format!("{word}{}", spell(numbers.as_ref()?))));
        Ok(Some(Limits {
            ranges: (0..count).map(range).collect(),
            text: words.collect::<Vec<_>>().join(", "),
        }))
    }
}

fn spell(numbers: &[f64]) -> String {
    let numbers: Vec<_> = numbers.iter().map(|&number| Number::from(number).to_string()).collect();
    if let [one] = &numbers[..] { one.clone() } else { format!("[{}]", numbers.join(", ")) }
}

fn count_records(table: &Measure, scope: &Scope) -> Result<Quantity> {
    let records = scope.records(required(table, "of", &table.of)?)?;
    let count = match &table.r#where {
        Some(condition) => scope.selected(&records, condition)?.len(),
        None => records.count(),
    };
    Ok(Quantity::Known(vec![count as f64]))
}

fn field(table: &Measure, scope: &Scope, (buffer, output): (Text, String)) -> Result<Quantity> {
    let records = scope.records(&buffer)?;
    let layout = &records.layout;
    let field = match (&table.field, &layout.fields[..]) {
        (None, [only]) => only,
        (name, _) => {
            let name = required(table, "field", name)?;
            layout.field(name).ok_or_else(|| name.unknown("field", layout.names()))?
        }
    };
    let at = scope.size_or(&table.at, 0)?;
    if at >= records.count() {
        return Err(table
            .node
            .error(format!("`{buffer}` has {} records, counted from 0", records.count())));
    }
    Ok(Quantity::Field { output, offset: at * layout.stride, components: field.components.clone() })
}
