//! A Markdown summary, for a CI job's page or a pull request.

use super::outline::{Standing, by_gravity, headline, tally};
use verify::report::Report;

/// Keeps the summary within what code hosts accept as a comment.
const MOST_ROWS: usize = 150;

/// The verdict, and a table of cases with failures first.
pub fn markdown(report: &Report) -> String {
    let (verdict, device) = (report.verdict(), escape(&report.device.to_string()));
    let mut text = format!("## dxparity: {verdict}\n\n");
    text += &format!("{}. Run on {device}, with seed {}.\n\n", tally(report), report.seed);
    text += "| Verdict | Case | Finding |\n|---|---|---|\n";
    for (_, case) in by_gravity(report).into_iter().take(MOST_ROWS) {
        let standing = Standing::of_case(case);
        let bold = if standing.is_failure() { "**" } else { "" };
        let (name, finding) = (escape(&case.name), escape(&headline(case)));
        text += &format!("| {bold}{standing}{bold} | {name} | {finding} |\n");
    }
    if report.cases.len() > MOST_ROWS {
        text += &format!("\n{} more cases are not listed.\n", report.cases.len() - MOST_ROWS);
    }
    if !report.unpaired.is_empty() {
        text += &format!("\nFiles with no partner: {}.\n", report.unpaired.len());
    }
    text + &format!("\nTo repeat it: {}\n", escape(&report.command))
}

fn escape(text: &str) -> String {
    let escaped = text.chars().flat_map(|letter| {
        let backslash = r"\`*_[]<>|&~$".contains(letter).then_some('\\');
        backslash.into_iter().chain([if letter.is_control() { ' ' } else { letter }])
    });
    escaped.collect()
}
