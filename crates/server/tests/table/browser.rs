//! Headless Chromium, worked as a person would: by the words on buttons and labels. Everything waits on conditions.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;
use thirtyfour::prelude::*;
use tokio::sync::{Mutex, MutexGuard};

use crate::support::eventually;

const MISSING: &str = "These tests need Chromium and its driver. On Debian: apt-get install chromium chromium-driver";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server --disable-dev-shm-usage \
                     --disable-background-networking --disable-component-update --disable-sync";

/// Gives the named control once the page is at rest. An open dialog hides all else.
const FIND: &str = r#"
    const [kind, name] = arguments, { busy, typing } = document.documentElement.dataset;
    const isBusy = (busy ?? typing) !== undefined && document.querySelector("p#offline[hidden]");
    if (document.readyState !== "complete" || isBusy) return "the page is busy";
    const scope = document.querySelector("dialog[open]") ?? document.body;
    const words = (node) => node?.textContent.trim();
    const names = (node) => [node.ariaLabel, words(node), words(node.firstElementChild), words(node.closest("label")?.firstElementChild)];
    const found = [...scope.querySelectorAll(kind)].find((node) => node.checkVisibility() && names(node).includes(name));
    found?.scrollIntoView({ block: "center" });
    return found ?? scope.innerText;
"#;

/// Three browsers at a time are enough for a small machine.
static TURN: Mutex<()> = Mutex::const_new(());

pub struct Chromium {
    driver: Child,
    url: String,
    _turn: MutexGuard<'static, ()>,
}

impl Chromium {
    pub async fn start() -> Chromium {
        let _turn = TURN.lock().await;
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut chromium = Chromium { driver: driver.expect(MISSING), url: String::new(), _turn };
        let mut lines = BufReader::new(chromium.driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port =
            lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
        chromium.url = format!("http://127.0.0.1:{}", port.expect(MISSING));
        std::thread::spawn(move || lines.count());
        chromium
    }

    async fn window(&self, link: &str, size: &str) -> Window {
        let mut wanted = DesiredCapabilities::chrome();
        // Chromium will not run as root inside its sandbox.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        for flag in FLAGS.split_whitespace().chain([size]).chain(is_root.then_some("--no-sandbox")) {
            wanted.add_arg(flag).unwrap();
        }
        let browser = WebDriver::new(&self.url, wanted).await.expect(MISSING);
        browser.goto(link).await.unwrap();
        Window(browser)
    }

    pub async fn laptop(&self, link: &str) -> Window {
        self.window(link, "--window-size=1300,1000").await
    }

    pub async fn phone(&self, link: &str) -> Window {
        self.window(link, "--window-size=500,1100").await
    }

    pub async fn quit(self, windows: impl IntoIterator<Item = Window>) {
        for window in windows {
            window.0.quit().await.unwrap();
        }
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = (self.driver.kill(), self.driver.wait());
    }
}

pub struct Window(WebDriver);

impl Window {
    /// Does something to a control, looking again if a live update takes it away first.
    async fn using(&self, kind: &str, name: &str, deed: impl AsyncFn(WebElement) -> WebDriverResult<()>) {
        eventually(async || {
            let found =
                self.0.execute(FIND, vec![json!(kind), json!(name)]).await.map_err(|error| error.to_string())?;
            let missing = format!("Nothing is called {name:?} in: {}", found.json());
            deed(found.element().map_err(|_| missing)?).await.map_err(|error| format!("{name}: {error}"))
        })
        .await;
    }

    async fn rests(&self) {
        self.sees(":root:not([data-busy], [data-typing])", "").await;
    }

    /// Clicks, and does not wait for what follows.
    pub async fn click(&self, name: &str) {
        self.using("a, button, summary", name, async |control| control.click().await).await;
    }

    pub async fn press(&self, name: &str) {
        self.click(name).await;
        self.rests().await;
    }

    pub async fn double_click(&self, name: &str) {
        self.using("button", name, async |button| self.0.action_chain().double_click_element(&button).perform().await)
            .await;
        self.rests().await;
    }

    /// Follows a link, to a page with this heading.
    pub async fn visit(&self, link: &str, heading: &str) {
        self.click(link).await;
        self.sees("h1", heading).await;
    }

    /// Types into a box, or picks from a list.
    pub async fn fill(&self, label: &str, text: &str) {
        self.using("input, textarea, select", label, async |control| {
            if control.tag_name().await? == "select" {
                control.find(By::XPath(format!("option[. = \"{text}\"]"))).await?.click().await
            } else {
                control.clear().await?;
                control.send_keys(text).await
            }
        })
        .await;
    }

    /// Opens a form by one button, fills it in, and sends it by another.
    pub async fn form(&self, opener: &str, fields: &[(&str, &str)], sender: &str) {
        self.press(opener).await;
        for (label, text) in fields {
            if *label == "Real dice" {
                self.press("Real dice, a modifier, or in secret").await;
            }
            self.fill(label, text).await;
        }
        self.press(sender).await;
    }

    /// The words in all that a selector finds.
    pub async fn read(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.matches(`input`) ? node.value : node.textContent)";
        self.0.execute(script, vec![json!(selector)]).await.and_then(|found| found.convert()).unwrap_or_default()
    }

    pub async fn shows(&self, selector: &str, words: &str) -> bool {
        self.read(selector).await.iter().any(|text| text.contains(words))
    }

    pub async fn sees(&self, selector: &str, words: &str) {
        eventually(async || match self.shows(selector, words).await {
            true => Ok(()),
            false => Err(format!("No {selector} says {words:?} in: {:?}", self.read("body").await)),
        })
        .await;
    }
}
