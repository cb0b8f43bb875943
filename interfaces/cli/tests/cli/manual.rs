//! The manual's examples are real: each `$` line of a `console` block is run, and must print what follows it.
//!
//! A page's commands share one fresh folder. After a deliberate change of output, run with `UPDATE_MANUAL=1` to
//! rewrite the pages, and read the diff.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{BINARY, Ran, Site};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[test]
        fn $page() {
            check(&format!("docs/{}", stringify!($page).replace('_', "-")));
        }
    )*};
}

pages!(concepts budgets turns todos holds_and_waits contracts_and_audits projects_and_loops recovery runs durability);

#[test]
fn readme() {
    check("README");
}

#[test]
fn the_demo_tells_its_day_and_can_be_run_twice() {
    let demo = || {
        let output = Command::new(format!("{ROOT}/scripts/demo")).env("TURNLEDGER_BIN", BINARY).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        masked(&String::from_utf8(output.stdout).unwrap())
    };
    let shown = demo();
    for expected in [
        "Commands: 107. Turns admitted: 27.",
        "Sent twice and charged once: 1. Reported after expiry: 1.",
        "Refused: 7.",
        "14:45 budget_exhausted",
        "Renew the deploy key",
        "13,156,470",
        "0 faults",
    ] {
        assert!(shown.contains(expected), "{expected:?} is not in:\n{shown}");
    }
    assert_eq!(demo(), shown);
}

fn check(page: &str) {
    let path = Path::new(ROOT).join(format!("{page}.md"));
    let written = fs::read_to_string(&path).unwrap();
    assert!(written.contains("```console\n$ "), "{page}.md has no example");
    let real = with_real_output(&written);
    if env::var_os("UPDATE_MANUAL").is_some() {
        return fs::write(path, real).unwrap();
    }
    for (number, (written, real)) in (1..).zip(written.lines().zip(real.lines())) {
        assert_eq!(written, real, "{page}.md:{number} is out of date. UPDATE_MANUAL=1 rewrites it.");
    }
}

/// The page, with what each command prints today in place of what it was said to print.
fn with_real_output(page: &str) -> String {
    let site = Site::empty();
    let (mut real, mut command, mut in_block) = (String::new(), String::new(), false);
    for line in page.split_inclusive('\n') {
        if line.starts_with("```") {
            in_block = line.trim_end() == "```console";
            real += line;
        } else if !in_block {
            real += line;
        } else if line.starts_with("$ ") || !command.is_empty() {
            real += line;
            command += line;
            if !line.ends_with("\\\n") {
                real += &run(&std::mem::take(&mut command)[2..], &site);
            }
        }
    }
    real
}

/// What a terminal would show, then the exit status unless it is 0.
fn run(command: &str, site: &Site) -> String {
    let Ran { status, stdout, .. } = site.run(&format!("exec 2>&1; USER=me; {command}"));
    let shown = masked(&stdout);
    match status {
        0 => shown,
        1 | 75 => format!("{shown}[exit {status}]\n"),
        2 if shown.starts_with("invalid:") => format!("{shown}[exit {status}]\n"),
        _ => panic!("`{command}` exited with {status}:\n{shown}"),
    }
}

/// Hashes and ledger ids differ on every run.
fn masked(text: &str) -> String {
    let mask = |piece: &str| {
        let digits = piece.trim_end_matches(|c: char| !c.is_ascii_hexdigit()).len();
        if digits >= 32 { format!("…{}", &piece[digits..]) } else { piece.to_owned() }
    };
    text.split_inclusive(|c: char| !c.is_ascii_hexdigit()).map(mask).collect()
}
