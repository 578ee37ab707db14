//! What the generated inputs of two bare shaders covered, and the ones that show a difference.

use casefile::Setup;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What generated inputs covered.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Generated {
    /// The sets of inputs that ran on both sides.
    pub trials: usize,
    /// Those that were dropped because the original did not end on them.
    pub endless: usize,
    /// What ran of the original. A search that finds a difference stops early, and leaves this empty.
    pub original: Coverage,
    /// What ran of the port.
    pub port: Coverage,
    /// The inputs that the bytecode reads, but that never changed a result.
    pub idle_inputs: Vec<String>,
    /// Why samples were left out as undefined.
    pub undefined: Vec<String>,
    /// The further trials with NaN, infinite or denormal inputs.
    pub special_trials: usize,
    /// Those of them that differ. They decide only under `--strict`.
    pub special_differences: usize,
    /// Simple inputs on which the sides differ. Whatever is not listed is 0, but for a clip w of 1.
    pub counterexample: Vec<Setting>,
    /// Whether they need resources of odd sizes, which are then among them.
    pub stretched: bool,
    /// The case file that replays the difference, once it is written.
    pub replay: Option<String>,
    /// The original's and the port's scene on those inputs.
    #[serde(skip)]
    pub failure: Option<[Arc<Setup>; 2]>,
}

/// What ran of one side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coverage {
    /// The shader.
    pub shader: String,
    /// Its instructions; 0 unless it is bytecode or HLSL.
    pub instructions: usize,
    /// The numbers of those that never ran.
    pub never_ran: Vec<usize>,
    /// The places of the comparisons and branches that always went the same way.
    pub one_sided: Vec<String>,
}

/// One input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    /// Its name.
    pub name: String,
    /// Its value, or its first few if it differs between vertices, texels or elements.
    pub values: Vec<diff::Value>,
    /// How many values it has.
    pub records: usize,
}

impl Setting {
    /// The most values that are listed.
    pub const MAX_VALUES: usize = 3;
}
