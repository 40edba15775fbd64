//! A folder to run `houserule` in, so that a test reads like a transcript:
//!
//! ```text
//! Desk::new().file("notes.md", NOTES).run("roll -b notes.md --dice 2 -q Mood").prints("angry\n");
//! ```

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use houserule::rules::RBig;
use serde_json::Value as Json;
use tempfile::TempDir;

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// An empty working folder, which is also the home folder.
pub struct Desk {
    folder: TempDir,
}

/// What a command did. Each method that asserts gives it back, so that they chain.
pub struct Ran {
    line: String,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs one command at a fresh desk.
pub fn run(line: &str) -> Ran {
    Desk::new().run(line)
}

/// A book of one rule block.
pub fn rules(code: &str) -> String {
    format!("```rule\n{code}\n```\n")
}

/// What a folder holds, in order.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

impl Desk {
    pub fn new() -> Desk {
        Desk { folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Desk {
        self.write(name, contents);
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The binary, set to run here and to touch nothing of the real user's.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_houserule"));
        command.current_dir(self.folder.path()).env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
        command.env("HOME", self.folder.path()).env("XDG_DATA_HOME", self.path(".data"));
        command
    }

    /// `line` is what follows `houserule`, quoted as in a shell.
    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        self.run_with_input(line, "")
    }

    #[track_caller]
    pub fn run_with_input(&self, line: &str, input: &str) -> Ran {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        stdin.rewind().unwrap();
        let output = self.command().args(shell_words::split(line).unwrap()).stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let ran = Ran {
            line: line.into(),
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        ran.require(matches!(ran.status, Some(0..=2)), "not to crash");
        ran
    }
}

impl Ran {
    #[track_caller]
    pub fn require(&self, holds: bool, expected: &str) -> &Ran {
        let Ran { line, status, stdout, stderr } = self;
        assert!(
            holds,
            "$ houserule {line:.300}\nexpected {expected}\nstatus {status:?}\n--- stdout\n{stdout:.3000}\n--- stderr\n{stderr:.3000}"
        );
        self
    }

    #[track_caller]
    pub fn succeeds(&self) -> &Ran {
        self.require(self.status == Some(0), "to succeed")
    }

    /// Succeeds with exactly this on standard output.
    #[track_caller]
    pub fn prints(&self, expected: &str) -> &Ran {
        self.succeeds().require(self.stdout == expected, &format!("to print\n{expected}"))
    }

    /// Succeeds with this somewhere on standard output.
    #[track_caller]
    pub fn shows(&self, part: &str) -> &Ran {
        self.succeeds().require(self.stdout.contains(part), &format!("to show {part:?}"))
    }

    /// Has this somewhere on standard error.
    #[track_caller]
    pub fn mentions(&self, part: &str) -> &Ran {
        self.require(self.stderr.contains(part), &format!("to mention {part:?}"))
    }

    /// Exits with status 1 and this in its message.
    #[track_caller]
    pub fn fails(&self, part: &str) -> &Ran {
        self.require(self.status == Some(1), "to fail").mentions(part)
    }

    #[track_caller]
    pub fn is_wrong_usage(&self) -> &Ran {
        self.require(self.status == Some(2) && !self.stderr.is_empty(), "to be wrong usage")
    }

    /// The object on each line, whatever the status.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Json> {
        let objects: Result<Vec<Json>, _> = self.stdout.lines().map(serde_json::from_str).collect();
        self.require(
            objects.as_ref().is_ok_and(|objects| objects.iter().all(Json::is_object)),
            "one JSON object a line",
        );
        objects.unwrap()
    }

    /// Succeeds with one object.
    #[track_caller]
    pub fn json(&self) -> Json {
        let mut objects = self.succeeds().json_lines();
        self.require(objects.len() == 1, "one JSON object");
        objects.remove(0)
    }
}

/// Exact odds, read from the one object of `odds --json`.
impl Ran {
    /// Each outcome with its chance in lowest terms: `3: 1/216`.
    #[track_caller]
    pub fn chances(&self) -> Vec<String> {
        let odds = self.json();
        self.require(odds["method"] == "exact", "exact odds");
        let chance = |outcome: &Json| {
            format!("{}/{}", words(&outcome["weight"]), words(&odds["denominator"])).parse::<RBig>().unwrap()
        };
        odds["outcomes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|outcome| format!("{}: {}", words(&outcome["value"]), chance(outcome)))
            .collect()
    }
}

/// A value without its quotes; a row's fields with ` / ` between them.
pub fn words(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Object(fields) => fields.values().map(words).collect::<Vec<_>>().join(" / "),
        other => other.to_string(),
    }
}

/// A desk with a small house game in `thursday.md`.
pub fn thursday() -> Desk {
    Desk::new().file("thursday.md", include_str!("thursday.md"))
}
