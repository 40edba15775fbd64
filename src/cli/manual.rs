//! `houserule completions` and `houserule man`

use std::path::PathBuf;

use clap::CommandFactory;

use super::Cli;
use super::failure::{Done, Failure};
use super::output::Output;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder instead
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
}

pub fn completions(args: CompletionsArgs, out: &mut Output) -> Done {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "houserule", &mut script);
    out.bytes(&script)
}

pub fn man(args: ManArgs, out: &mut Output) -> Done {
    if let Some(folder) = args.output {
        let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
        return written.map_err(|error| Failure::new(format!("Cannot write to `{}`: {error}.", folder.display())));
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    out.bytes(&page)
}
