//! What `--out` writes.

use super::Fallible;
use crate::cli::output::Writer;
use dxparity::report::Document;
use std::path::PathBuf;
use verify::report::{CaseReport, Report};

#[derive(clap::Args)]
pub struct FileArgs {
    /// Write pictures and reports into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl FileArgs {
    pub fn wants_pictures(&self) -> bool {
        self.out.is_some()
    }

    pub fn open(&self) -> Fallible<Files> {
        Ok(Files { folder: self.out.clone(), inputs: Vec::new() })
    }
}

pub struct Files {
    folder: Option<PathBuf>,
    inputs: Vec<String>,
}

impl Files {
    /// Takes a case while it still has its pictures.
    pub fn add(&mut self, case: &CaseReport) -> Fallible<()> {
        self.inputs.extend(case.inputs.iter().map(|input| input.path.clone()));
        Ok(())
    }

    pub fn finish(self, report: &Report) -> Fallible<()> {
        let Some(folder) = self.folder else { return Ok(()) };
        let json = serde_json::to_string_pretty(&Document::new(report.verdict(), report))?;
        Ok(Writer::protecting(self.inputs).write(&folder.join("report.json"), json)?)
    }
}
