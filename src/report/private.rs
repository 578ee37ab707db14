//! Reports that can be shared without a game's data.

use verify::report::CaseReport;

/// Removes pictures, and everything that quotes a shader's code or constants.
pub fn redact(case: &mut CaseReport) {
    case.drop_pictures();
    for port in &mut case.ports {
        port.shaders.iter_mut().for_each(|shader| shader.warnings.clear());
    }
}
