//! A running table, and people who talk to it as its script would.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use houserule::library::{Files, built_in_names};
use houserule_campaign::{Actor, By, Campaign, Entry, Filter, PlayerId, Request};
use houserule_rules::{BookText, Library, Rulebook, SheetId, Value};
use houserule_server::{Host, Options, Server};
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Tries until `attempt` gives a value. Its last complaint is the failure's message.
pub async fn eventually<T>(mut attempt: impl AsyncFnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt().await {
            Ok(found) => return found,
            Err(complaint) => assert!(start.elapsed() < PATIENCE, "{complaint}"),
        }
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// A book that `extends` this is held up until the test lets it through.
pub const TURNSTILE: &str = "turnstile";

#[derive(Clone, Default)]
pub struct Disk {
    /// A sender for each reader that has come to the turnstile. Dropping it lets them on.
    pub held: Arc<Mutex<Vec<mpsc::Sender<()>>>>,
}

impl Library for Disk {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        if name == TURNSTILE {
            let (hold, released) = mpsc::channel();
            self.held.lock().unwrap().push(hold);
            let _ = released.recv_timeout(PATIENCE);
        }
        Files.open(name, from)
    }
}

impl Host for Disk {
    fn built_in_books(&self) -> Vec<String> {
        built_in_names()
    }

    fn import(&self, file_name: &str, bytes: &[u8]) -> Result<(String, Vec<String>), String> {
        houserule::exchange::import_bytes(file_name, bytes)
    }
}

pub struct Table {
    pub folder: tempfile::TempDir,
    pub disk: Disk,
    options: Options,
    pub address: std::net::SocketAddr,
    pub link: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Table {
    /// With no campaign open.
    pub fn empty() -> Table {
        Table::serve(tempfile::tempdir().unwrap(), None)
    }

    pub fn with_book(book: &str) -> Table {
        Table::with_campaign(tempfile::tempdir().unwrap(), book)
    }

    /// Played by `ours.md`, which holds this text.
    pub fn with_rules(markdown: &str) -> Table {
        let folder = tempfile::tempdir().unwrap();
        let book = folder.path().join("ours.md");
        std::fs::write(&book, markdown).unwrap();
        Table::with_campaign(folder, book.to_str().unwrap())
    }

    fn with_campaign(folder: tempfile::TempDir, book: &str) -> Table {
        let path = folder.path().join("thursday.campaign");
        Campaign::create(&path, Rulebook::load(&Files, &[book.to_owned()], &[])).unwrap();
        Table::serve(folder, Some(path))
    }

    pub fn serve(folder: tempfile::TempDir, campaign: Option<PathBuf>) -> Table {
        let options = Options { campaign, data_folder: folder.path().join("data"), port: Some(0), lan: false };
        let mut table = Table {
            folder,
            disk: Disk::default(),
            options,
            address: ([0; 4], 0).into(),
            link: String::new(),
            running: None,
        };
        table.start();
        table
    }

    /// On the same port as before, if it has run before.
    pub fn start(&mut self) {
        let server = Server::bind(&self.options, self.disk.clone()).unwrap();
        (self.address, self.link) = (server.address(), server.referee_link());
        self.options.port = Some(self.address.port());
        let (stop, stopped) = oneshot::channel();
        let serving = tokio::spawn(async { server.run_until(async { drop(stopped.await) }).await.unwrap() });
        self.running = Some((stop, serving));
    }

    pub async fn stop(&mut self) {
        let (stop, serving) = self.running.take().unwrap();
        stop.send(()).unwrap();
        serving.await.unwrap();
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The file, opened as the command line would open it while the table runs.
    pub fn file(&self) -> Campaign {
        Campaign::open(self.options.campaign.as_ref().unwrap()).unwrap()
    }

    /// Runs code as the referee, with these dice.
    pub fn run(&self, code: &str, dice: &[i64]) -> Entry {
        let request = Request { dice: dice.to_vec(), take_defaults: true, ..Request::typed(code) };
        let entry = self.file().run(&By::REFEREE, &request).unwrap().entry;
        assert_eq!(entry.account.error, None, "{code}");
        entry
    }

    pub fn sheet(&self, name: &str) -> SheetId {
        self.file().state().unwrap().world.named(name)[0]
    }

    pub fn field(&self, name: &str, field: &str) -> Value {
        let state = self.file().state().unwrap();
        state.book.view_field(&state.world, state.world.named(name)[0], field).unwrap().value.unwrap()
    }

    /// Newest first.
    pub fn journal(&self) -> Vec<Entry> {
        self.file().entries(Actor::Referee, &Filter { limit: 1000, ..Filter::default() }).unwrap()
    }

    pub fn stranger(&self) -> Person {
        let http =
            reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0);
        Person {
            http: http.build().unwrap(),
            origin: self.origin(),
            cookie: String::new(),
            link: String::new(),
            id: PlayerId(0),
        }
    }

    pub async fn referee(&self) -> Person {
        self.stranger().following(&self.link).await
    }

    /// A new player, who plays a new character with 10 hit points.
    pub async fn player(&self, name: &str, character: &str) -> Person {
        self.run(&format!("join_party(character(name = \"{character}\", hp = 10))"), &[]);
        let file = self.file();
        let id = file.add_player(&By::REFEREE, name).unwrap();
        file.assign(&By::REFEREE, self.sheet(character), Some(id)).unwrap();
        let link = format!("{}/join/{}", self.origin(), file.state().unwrap().token_of(id).unwrap());
        Person { id, ..self.stranger().following(&link).await }
    }
}

#[derive(Clone)]
pub struct Person {
    http: reqwest::Client,
    origin: String,
    pub cookie: String,
    pub link: String,
    pub id: PlayerId,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Answer {
        let response = request.send().await.unwrap();
        Answer {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().await.unwrap(),
        }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn is(&self, status: u16, words: &str) -> &Answer {
        assert!(
            self.status == status && self.text.contains(words),
            "wanted {status} {words:?}, got {} {}",
            self.status,
            self.text
        );
        self
    }

    #[track_caller]
    pub fn shows(&self, words: &str) -> &Answer {
        self.is(200, words)
    }

    #[track_caller]
    pub fn hides(&self, words: &str) -> &Answer {
        assert!(!self.text.contains(words), "{words:?} is in {}", self.text);
        self
    }

    /// What stands between each `start` and the next quotation mark.
    pub fn attributes(&self, start: &str) -> Vec<String> {
        let unescaped =
            |text: &str| text.replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        self.text.split(start).skip(1).map(|rest| unescaped(rest.split('"').next().unwrap())).collect()
    }
}

pub fn encoded(fields: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

/// How a form names a sheet.
pub fn key(sheet: SheetId) -> String {
    format!("sheet({})", sheet.0)
}

impl Person {
    async fn following(self, link: &str) -> Person {
        let answer = Answer::to(self.http.get(link)).await;
        let cookie = answer.is(303, "").header("set-cookie").split(';').next().unwrap().to_owned();
        Person { cookie, link: link.to_owned(), ..self }
    }

    /// With the cookie, and no other header.
    pub fn bare(&self, method: Method, path: &str) -> RequestBuilder {
        let path = path.trim_start_matches(&self.origin);
        self.http.request(method, format!("{}{path}", self.origin)).header("cookie", &self.cookie)
    }

    pub fn writing(&self, path: &str) -> RequestBuilder {
        self.bare(Method::POST, path).header("origin", &self.origin).header("x-in-place", "1")
    }

    /// Like the script, it waits and asks again when it is told that it is too quick.
    async fn patiently(request: RequestBuilder) -> Answer {
        eventually(async || {
            let answer = Answer::to(request.try_clone().unwrap()).await;
            if answer.status == 429 { Err(answer.text) } else { Ok(answer) }
        })
        .await
    }

    pub async fn get(&self, path: &str) -> Answer {
        Person::patiently(self.bare(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        Person::patiently(self.writing(path).body(encoded(fields))).await
    }

    pub async fn roll(&self, text: &str) -> Answer {
        self.post("/roll", &[("text", text)]).await
    }

    pub async fn act(&self, action: &str, who: SheetId, more: &[(&str, &str)]) -> Answer {
        self.post("/act", &[&[("_action", action), ("given.who", &key(who))], more].concat()).await
    }

    pub async fn listen(&self) -> reqwest::Response {
        self.bare(Method::GET, "/events").send().await.unwrap()
    }
}
