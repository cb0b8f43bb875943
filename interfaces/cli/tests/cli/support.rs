//! A folder to work in, and a shell that has `turnledger` on its path.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_turnledger");

pub(crate) struct Site(TempDir);

/// What a command left behind.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Site {
    pub(crate) fn empty() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        fs::create_dir(site.path("tmp")).unwrap();
        site
    }

    /// With a ledger on the machine's clock.
    pub(crate) fn live() -> Self {
        let site = Self::empty();
        site.ok("turnledger init");
        site
    }

    /// With a ledger on a manual clock, at 09:00 on a day that scripts write as `$DAY`.
    pub(crate) fn manual() -> Self {
        let site = Self::empty();
        site.ok("turnledger init --clock manual; turnledger tick --at ${DAY}09:00:00Z");
        site
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A shell script that stops at its first failure, in an environment that is the same everywhere.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
        let mut shell = Command::new("bash");
        shell.args(["-ec", script]).current_dir(self.0.path()).stdin(Stdio::null()).env_clear();
        shell
            .envs([("PATH", &*path), ("USER", "ada"), ("TZ", "UTC"), ("DAY", "2025-03-01T")])
            .env("TMPDIR", self.path("tmp"));
        shell
    }

    pub(crate) fn run(&self, script: &str) -> Ran {
        let output = self.shell(script).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The output of a script that must succeed.
    pub(crate) fn ok(&self, script: &str) -> String {
        let ran = self.run(script);
        assert_eq!(ran.status, 0, "{script}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    pub(crate) fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.ok(script)).unwrap()
    }

    /// A view's answer, asked for as `budget --budget day`.
    pub(crate) fn show(&self, view: &str) -> Value {
        self.json(&format!("turnledger --json show {view}"))["result"].take()
    }

    /// Runs each line, and writes down its output, its errors (after `!`) and any status but 0.
    pub(crate) fn transcript(&self, lines: &str) -> String {
        let mut text = String::new();
        for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let Ran { status, stdout, stderr } = self.run(line);
            write!(text, "$ {line}\n{stdout}").unwrap();
            for line in stderr.lines() {
                writeln!(text, "{}", format!("! {line}").trim_end()).unwrap();
            }
            text += &if status == 0 { "\n".into() } else { format!("[exit {status}]\n\n") };
        }
        text
    }
}

/// Waits for something that another process is about to do.
pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "this never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
