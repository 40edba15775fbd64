//! `houserule check`

use clap::ValueHint;
use houserule::rules::Severity;
use serde::Serialize;

use super::books::Books;
use super::failure::{Done, Failure};
use super::output::{self, Output, counted};

/// One mistake in a long table can be a fault in every row.
const FAULTS_SHOWN: usize = 1_000;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in book, a Markdown file or a folder
    #[arg(value_name = "BOOK", value_hint = ValueHint::AnyPath, required_unless_present = "names")]
    checked: Vec<String>,
    #[command(flatten)]
    books: Books,
    /// Print one JSON object for each error or warning
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding<'a> {
    severity: Severity,
    message: String,
    file: Option<&'a str>,
    line: Option<usize>,
}

pub fn run(mut args: Args, out: &mut Output) -> Done {
    args.books.names.append(&mut args.checked);
    let book = args.books.read();
    let report = book.check();
    let errors = report.faults.iter().filter(|fault| fault.is_error()).count();
    let mut shown: Vec<_> = report.faults.iter().collect();
    if !args.json && shown.len() > FAULTS_SHOWN {
        shown.sort_by_key(|fault| fault.severity);
        shown.truncate(FAULTS_SHOWN);
    }
    let printed = shown.iter().try_for_each(|fault| {
        if !args.json {
            output::aside(format_args!("{}\n", fault.render(&book.sources, "", true)));
            return Ok(());
        }
        let place = book.sources.locate(fault.span);
        let (file, line) = place.as_ref().map(|place| (place.file.as_str(), place.line)).unzip();
        out.json(&Finding { severity: fault.severity, message: fault.to_string(), file, line })
    });
    if let more @ 1.. = report.faults.len() - shown.len() {
        output::aside(format_args!("… and {}, which --json lists.", counted(more, "more fault")));
    }
    if !args.json {
        let found = match (errors, report.faults.len() - errors) {
            (0, 0) => "No faults".into(),
            (errors, warnings) => format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")),
        };
        let held = (report.held > 0).then(|| format!(" {} held.", counted(report.held, "expectation")));
        let left_out = (report.left_out > 0).then(|| format!(" {} left out, as switched off.", report.left_out));
        out.line(format!("{found}.{}{}", held.unwrap_or_default(), left_out.unwrap_or_default()))?;
    }
    if errors > 0 { Err(Failure::Shown) } else { printed }
}
