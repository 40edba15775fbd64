//! The houserule browser table: pages drawn on the server, and small scripts that keep them current.
//!
//! | Module | Job |
//! |---|---|
//! | `http` | Routes, who may use each, limits and the stream of changes |
//! | `game`, `scene` | The open campaign, and what one side of the screen sees of it |
//! | `parts` | What several pages share: the frame, forms, entries, fields |
//! | `pages` | One file for each page, with the requests that its buttons send |

mod actions;
mod app;
mod game;
mod house_rules;
mod http;
mod keys;
mod network;
mod pages;
mod parts;
mod scene;
mod solvers;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use houserule_rules::Library;
use tokio::net::TcpListener;

use crate::app::App;
pub use crate::network::USUAL_PORT;

/// How long requests under way may take to finish once the server is told to stop.
const LAST_ORDERS: Duration = Duration::from_secs(3);

/// Deeply nested values need more than a thread is given by default. Only what is touched takes memory.
const STACK_BYTES: usize = 16 << 20;

/// What the server needs from the program around it.
pub trait Host: Library + Send + Sync {
    /// The built-in books that the welcome page offers, in order.
    fn built_in_books(&self) -> Vec<String>;

    /// The tables in an uploaded file, or in pasted text if the name is empty, as Markdown, with notes on how they were read.
    fn import(&self, file_name: &str, bytes: &[u8]) -> Result<(String, Vec<String>), String>;
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Without one, the table opens on its welcome page.
    pub campaign: Option<PathBuf>,
    /// Holds the referee's key, and the campaigns begun on the welcome page.
    pub data_folder: PathBuf,
    /// Without one, [`USUAL_PORT`] or else any that is free. 0 is any that is free.
    pub port: Option<u16>,
    /// Listens beyond this computer, for players.
    pub lan: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Campaign(#[from] houserule_campaign::Error),
    #[error("The table cannot listen on port {port}: {cause}. Choose another with `--port`.")]
    Listen { port: u16, cause: std::io::Error },
    #[error("The folder {} cannot be written to: {cause}.", folder.display())]
    DataFolder { folder: PathBuf, cause: std::io::Error },
    #[error("The table cannot run: {0}.")]
    System(#[from] std::io::Error),
}

/// A table that is listening, and answers once it is run.
pub struct Server {
    app: Arc<App>,
    listener: std::net::TcpListener,
}

impl Server {
    pub fn bind(options: &Options, host: impl Host + 'static) -> Result<Server, Error> {
        let listener = network::listen(options.port, options.lan)?;
        let app = App::new(Box::new(host), options, listener.local_addr()?)?;
        if let Some(path) = &options.campaign {
            app.open(houserule_campaign::Campaign::open(path)?)?;
        }
        Ok(Server { app: Arc::new(app), listener })
    }

    pub fn address(&self) -> SocketAddr {
        self.app.network.address
    }

    /// Whoever opens this on this computer, before the server stops, is the referee.
    pub fn referee_link(&self) -> String {
        format!("{}/enter/{}", self.app.network.own_origin(), self.app.keys.link)
    }

    /// Serves until Ctrl-C is pressed.
    pub fn run(self) -> Result<(), Error> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
        let outcome = runtime.block_on(self.run_until(async { drop(tokio::signal::ctrl_c().await) }));
        // Every write that was answered is on the disk, so a long calculation need not be waited for.
        runtime.shutdown_timeout(LAST_ORDERS);
        outcome
    }

    pub async fn run_until(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        let Server { app, listener } = self;
        listener.set_nonblocking(true)?;
        let listener = axum::serve::ListenerExt::tap_io(TcpListener::from_std(listener)?, |connection| {
            // Without it a connection is only slower.
            let _ = connection.set_nodelay(true);
        });
        let service = http::router(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
        let serving = axum::serve(listener, service).with_graceful_shutdown(app.clone().stopped());
        let stopping = async {
            stop.await;
            app.stop();
            tokio::time::sleep(LAST_ORDERS).await;
        };
        tokio::select! {
            served = serving.into_future() => served?,
            () = stopping => {}
            () = app.clone().watch() => {}
        }
        Ok(())
    }
}

/// What these locks guard is replaced whole, so a panic leaves it sound.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
