//! `houserule serve`

use std::path::PathBuf;

use houserule::exchange::import_bytes;
use houserule::library::{Files, built_in_names};
use houserule_rules::{BookText, Library, Rulebook};
use houserule_server::{Host, Options, Server};

use super::failure::{Done, Failure};
use super::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A campaign. Without one, a welcome page offers the built-in books and your earlier campaigns
    file: Option<PathBuf>,
    /// The port to listen on [default: 7420, or any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Let players on your network join, each by their own link
    #[arg(long)]
    lan: bool,
    /// Print the referee's link without opening a browser
    #[arg(long)]
    no_open: bool,
    /// Where the welcome page keeps campaigns [default: your system's usual folder for data]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
}

struct ThisComputer;

impl Library for ThisComputer {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        Files.open(name, from)
    }
}

impl Host for ThisComputer {
    /// Those that stand on the most other books come first: house rules, then the games beneath them.
    fn built_in_books(&self) -> Vec<String> {
        static NAMES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
            let mut names = built_in_names();
            names.sort_by_cached_key(|name| {
                std::cmp::Reverse(Rulebook::load(&Files, std::slice::from_ref(name), &[]).books.len())
            });
            names
        });
        NAMES.clone()
    }

    fn import(&self, file_name: &str, bytes: &[u8]) -> Result<(String, Vec<String>), String> {
        import_bytes(file_name, bytes)
    }
}

pub fn run(args: Args, out: &mut Output) -> Done {
    // Huge pages make a short command start sooner, but here every thread would hold several. Refusal only costs memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let data_folder = args.data.or_else(super::save::data_folder);
    let data_folder =
        data_folder.ok_or_else(|| Failure::new("This system has no usual folder for data. Name one with `--data`."))?;
    let options = Options { campaign: args.file, data_folder, port: args.port, lan: args.lan };
    let server = Server::bind(&options, ThisComputer).map_err(|error| Failure::new(error.to_string()))?;
    let link = server.referee_link();
    out.line(format!("The table is set. This link is the referee's, and works on this computer alone:\n\n  {link}\n"))?;
    if args.lan {
        out.line("Players on your network join by the links and QR codes on the Players page.")?;
    }
    out.line("Everything is saved as you play. Press Ctrl-C to stop.")?;
    out.flush()?;
    if !args.no_open {
        // The link above serves if there is no browser to open.
        let _ = open::that_detached(&link);
    }
    server.run().map_err(|error| Failure::new(error.to_string()))
}
