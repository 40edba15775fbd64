//! `houserule import`

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use clap::ValueHint;
use houserule::exchange;
use houserule::rules::limits;

use super::failure::{Done, Failure};
use super::output::{self, Output, counted};
use super::save;

#[derive(clap::Args)]
pub struct Args {
    /// Notes, CSV, spreadsheets, text or Foundry tables, or folders of them. With none, paste a table
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    files: Vec<PathBuf>,
    /// A new file to write, in place of standard output
    #[arg(short, long, value_name = "OUT.md", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    // Before anything is pasted, which would be lost.
    args.output.iter().try_for_each(|path| save::require_new(path, ""))?;
    let is_pasted = args.files.is_empty() || args.files == [PathBuf::from("-")];
    let imported =
        if is_pasted { exchange::import(&[(String::new(), pasted()?)]) } else { exchange::import_paths(&args.files) };
    let imported = imported.map_err(Failure::new)?;
    save::note(&imported.notes);
    let Some(path) = args.output else { return out.piece(output::PLAIN, &imported.markdown) };
    save::new_file(&path, imported.markdown.as_bytes())?;
    out.line(format!("Wrote {} to {}.", counted(imported.table_count, "table"), path.display()))
}

fn pasted() -> Done<Vec<u8>> {
    if std::io::stdin().is_terminal() {
        output::aside(format!(
            "Paste the table, then press {} on an empty line.",
            if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" }
        ));
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
