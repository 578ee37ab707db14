//! What is compared, measured and swept.

use super::{MeasureKind, Numbers, Pin, resources::without_source};
use crate::{
    Channels, PropertyKind,
    document::{Named, Node, Text, table},
};

table! {
    /// Limits, of which a value must meet one.
    Tolerance or absolute {
        /// The largest difference.
        absolute: Numbers,
        /// The largest difference, as a part of the original's magnitude.
        relative: Numbers,
        /// The largest difference, in units in the last place.
        ulps: Numbers,
    }
}

table! {
    /// How vertex outputs are compared.
    VertexOutputs {
        /// Their tolerance; measured by default.
        tolerance: Option<Tolerance>,
        /// Leaves them out.
        skip: Option<bool>,
        /// Semantics that do not count.
        ignore: Vec<Text>,
    }
}

table! {
    /// How a resource is compared.
    Compare {
        /// The tolerance of all of it.
        tolerance: Option<Tolerance>,
        /// The tolerance of RGB.
        rgb: Option<Tolerance>,
        /// The tolerance of alpha.
        alpha: Option<Tolerance>,
        /// The channels that count.
        channels: Option<Channels>,
        /// Whether a buffer's records must be in the same order.
        ordered: Option<bool>,
        /// `all`, or the frames after which it is compared.
        frames: Option<Node>,
        /// An image that the original must match too.
        reference: Option<Reference>,
        /// Leaves it out.
        skip: Option<bool>,
    }
}

table! {
    /// An image from real Direct3D.
    Reference or file, inherits without_file {
        /// A DDS, KTX2, PNG or EXR file.
        file: Text,
        /// Its own tolerance.
        tolerance: Option<Tolerance>,
        /// The runs that it shows; all by default.
        runs: Vec<Text>,
        ..pin: Pin,
    }
}

fn without_file(base: &Node, top: &Node) -> Node {
    without_source(base, top, &["file"], &[])
}

table! {
    /// A named figure for the report.
    Measure {
        /// What is measured.
        kind: Option<MeasureKind>,
        /// What the figure means.
        description: Option<Text>,
        /// The resource that is read; the first output by default.
        of: Option<Text>,
        /// The channels that count.
        channels: Option<Channels>,
        /// The frame after which it is read; the last by default.
        frame: Numbers,
        /// Names of runs, where `*` stands for any text.
        runs: Vec<Text>,
        /// `original`, a port's name, `ports` or `all`.
        side: Option<Text>,
        /// The records that count.
        r#where: Numbers,
        /// The formula that is reported.
        value: Numbers,
        /// What a difference is taken to.
        against: Option<Against>,
        /// A pixel's x and y, or a record's number.
        at: Numbers,
        /// The field that is read.
        field: Option<Text>,
        /// The expected value.
        expect: Numbers,
        /// How far from `expect` a result may be.
        within: Numbers,
        /// The least result.
        min: Numbers,
        /// The greatest result.
        max: Numbers,
    }
}

table! {
    /// What a difference is taken to.
    Against {
        /// Another run.
        run: Option<Text>,
        /// Another side.
        side: Option<Text>,
        /// An image file.
        image: Option<Text>,
        ..pin: Pin,
    }
}

table! {
    /// What to vary, and what must hold meanwhile.
    Sweep {
        /// The run to start from; the first by default.
        run: Option<Text>,
        /// Domains by variable: `all`, `special`, a list, or `min`, `max` and `log`.
        vary: Named<Node>,
        /// Whether everything varies at once.
        together: Option<bool>,
        /// How the varied buffer's records vary.
        records: Option<RecordCount>,
        /// What must hold.
        properties: Named<Property>,
    }
}

table! {
    /// A range of numbers.
    Interval {
        /// The least.
        min: crate::formula::Formula,
        /// The greatest.
        max: crate::formula::Formula,
        /// Whether it is sampled by magnitude.
        log: Option<bool>,
    }
}

table! {
    /// How the records of a buffer vary.
    RecordCount {
        /// The fewest.
        min: Numbers,
        /// The most.
        max: Numbers,
        /// Whether their order varies.
        shuffle: Option<bool>,
    }
}

table! {
    /// Something that must hold throughout a sweep.
    Property or kind {
        /// What it says.
        kind: PropertyKind,
        /// `original`, a port's name, `ports` or `all`.
        side: Option<Text>,
        /// The channels that count.
        channels: Option<Channels>,
        /// A formula of the varied buffer's fields: its stated domain.
        inside: Option<Text>,
        /// The buffer that `inside` is about; the varied one by default.
        of: Option<Text>,
    }
}
