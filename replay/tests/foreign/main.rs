//! Audits of small journals, written here in the shapes that GLLA and LoopX use.

mod detection;
mod glla;
mod lines;
mod loopx;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use turnledger_replay::foreign::Report;

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

fn json_lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn time(second: i64) -> String {
    jiff::Timestamp::from_second(1_800_000_000 + second).unwrap().to_string()
}

/// Each finding's code and line, which is 0 for a whole file.
fn found(report: &Report) -> Vec<(&'static str, u64)> {
    report.findings.listed().iter().map(|finding| (finding.code, finding.line.unwrap_or(0))).collect()
}
