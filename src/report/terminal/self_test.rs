//! What the self-test of a device prints.

use std::fmt::{self, Display, Formatter};
use verify::selftest::{Deviation, Limit, SelfTest};

/// The results of a self-test, as text.
pub struct SelfTestSummary<'a>(pub &'a SelfTest);

impl Display for SelfTestSummary<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let SelfTest { met, deviations, limits } = self.0;
        for Deviation { rule, setting, code, expected, found } in deviations {
            writeln!(f, "deviates: {rule} ({setting})\n    {code}")?;
            writeln!(f, "    expected {expected}\n    found    {}", found.join(" "))?;
        }
        for Limit { subject, reason } in limits {
            writeln!(f, "known limit: {subject}: {reason}")?;
        }
        writeln!(f, "{met} of {} results are Direct3D's", met + deviations.len())
    }
}
