//! Holds the original against images from elsewhere. Each is reported as a port is.

use super::{Error, checker::Checker, pictures::PictureBudget};
use crate::{
    Verdict,
    judge::{Observed, Plane, Trial},
    report::PortReport,
};
use casefile::{Reference, Setup};
use std::{collections::BTreeMap, sync::Arc};

/// The results so far, by the name of the image.
#[derive(Default)]
pub struct References(BTreeMap<String, PortReport>);

impl References {
    pub fn compare(
        &mut self,
        checker: Checker,
        run: usize,
        original: &Observed,
        budget: &mut PictureBudget,
    ) -> Result<(), Error> {
        for (index, output) in original.setup.outputs.iter().enumerate() {
            let Some(reference) = &output.reference else { continue };
            let name = format!("reference {}", reference.file.path.display());
            let port = self.0.entry(name.clone()).or_insert(PortReport::new(name, Vec::new()));
            let image = Plane::of_texture(&output.name, index, &reference.texture, None);
            let original = &narrowed(original, index, reference);
            let trial = Trial { original, port: &Observed::fixed(image) };
            let (ruling, conclusion) = checker.rule(run, trial, Verdict::Equal)?;
            budget.file(checker.run_report(run, ruling, conclusion), port);
        }
        Ok(())
    }

    pub fn into_reports(self) -> impl Iterator<Item = PortReport> {
        self.0.into_values().map(|port| PortReport::new(port.name, port.runs))
    }
}

/// The original, with nothing to compare but one output, by its reference's tolerance.
fn narrowed(original: &Observed, only: usize, reference: &Reference) -> Observed {
    let mut setup = Setup { vertex_outputs: None, ..Setup::clone(&original.setup) };
    for (index, output) in setup.outputs.iter_mut().enumerate() {
        output.compared = index == only;
        output.tolerance = reference.tolerance.or(output.tolerance);
        output.alpha_tolerance = reference.tolerance.or(output.alpha_tolerance);
    }
    Observed { setup: Arc::new(setup), ..original.clone() }
}
