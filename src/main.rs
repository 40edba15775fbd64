//! The `houserule` command.

mod cli;

use std::process::ExitCode;

/// Loading a book and making characters are mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if !cfg!(windows) {
        return cli::main();
    }
    // Windows gives the main thread 1 MiB of stack, which an expression at the limits would overflow.
    let worker = std::thread::Builder::new().stack_size(8 << 20).spawn(cli::main);
    worker.ok().and_then(|worker| worker.join().ok()).unwrap_or(ExitCode::FAILURE)
}
