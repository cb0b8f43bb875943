//! The manual's examples are real: each `$` line of a `console` block is run, and must print what follows it.
//!
//! A page's commands share one fresh folder, which holds each of its `sh` blocks that starts with `#!` and then its own
//! name in a comment. After a deliberate change of output, run with `UPDATE_MANUAL=1` to
//! rewrite the pages, and read the diff.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::{BINARY, Ran, Site};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

macro_rules! pages {
    ($($page:ident)*) => {
        const PAGES: &[&str] = &[$(stringify!($page)),*];
        $(
            #[test]
            fn $page() {
                check(&format!("docs/{}", stringify!($page).replace('_', "-")));
            }
        )*
    };
}

pages! {
    auditing budgets checkpoints command_line concepts contracts_and_audits durability erasing holds_and_waits
    meter other_journals projects_and_loops recovery regressions reports runs todos turns work
}

/// The other examples, by page and language, each of which has a test elsewhere. `text` is for what is no example.
const RUN_ELSEWHERE: [(&str, &[&str]); 9] = [
    ("command_line", &["sh"]),
    ("http", &["console", "nginx"]),
    ("mcp", &["json"]),
    ("node", &["js", "sh"]),
    ("postgres", &["sh", "sql"]),
    ("python", &["python", "sh"]),
    ("regressions", &["rust"]),
    ("reports", &["sh"]),
    ("rust", &["rust"]),
];

#[test]
fn no_page_has_an_example_that_nothing_runs() {
    for path in
        Path::new(ROOT).join("docs").read_dir().unwrap().map(|file| file.unwrap().path()).filter(|it| it.is_file())
    {
        let page = path.file_stem().unwrap().to_string_lossy().replace('-', "_");
        for (language, _) in blocks(&fs::read_to_string(&path).unwrap()) {
            let is_run_here = language == "console" && PAGES.contains(&&*page);
            let is_run =
                is_run_here || RUN_ELSEWHERE.iter().any(|(it, known)| *it == page && known.contains(&language));
            assert!(is_run || language == "text", "nothing runs the `{language}` block of {page}");
        }
    }
}

#[test]
fn the_proxy_in_the_manual_carries_a_command_over_tls() {
    let site = Site::live();
    if site.run("test -x /usr/sbin/nginx && command -v curl openssl").status != 0 {
        return turnledger::testing::skip("this needs nginx, curl and openssl");
    }
    let page = fs::read_to_string(Path::new(ROOT).join("docs/http.md")).unwrap();
    let (_, server) = blocks(&page).find(|(language, _)| *language == "nginx").unwrap();
    site.write("server.conf", server);
    let answer = site.json(
        r#"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ledger.example.com \
            -keyout ledger.key -out ledger.crt 2>/dev/null
        coproc SERVE { exec turnledger --json serve --listen 127.0.0.1:0; }
        trap 'kill $(jobs -p); wait' EXIT
        read -r said <&"${SERVE[0]}"; address=$(sed 's|.*"url":"http://\([^"]*\)".*|\1|' <<<"$said")
        { echo "daemon off; master_process off; pid $PWD/pid; events {} http { access_log off;"
          for kind in client_body proxy fastcgi uwsgi scgi; do echo "${kind}_temp_path $PWD/tmp;"; done
          sed "s|443|unix:$PWD/tls|; s|/etc/ssl|$PWD|; s|127.0.0.1:7411|$address|" server.conf; echo '}'; } >nginx.conf
        /usr/sbin/nginx -e stderr -c "$PWD/nginx.conf" >&2 &
        until [ -S tls ]; do kill -0 $!; sleep 0.05; done
        curl -sS --unix-socket tls --cacert ledger.crt https://ledger.example.com/v1/commands -d '{"op":"tick"}' \
            -H "Authorization: Bearer $(turnledger token create host:h)""#,
    );
    assert_eq!(answer["seq"], 2);
}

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
        "$13.15647",
        "0 faults",
    ] {
        assert!(shown.contains(expected), "{expected:?} is not in:\n{shown}");
    }
    if shown.contains("The night needs") {
        turnledger::testing::skip("the demo's night needs python3 and curl");
    } else {
        let (capped, granted) = shown.split_once("$ turnledger budget grant").unwrap();
        assert!(capped.contains("Goal night is not complete") && granted.contains("Goal night is complete"), "{shown}");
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

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The page, with what each command prints today in place of what it was said to print.
fn with_real_output(page: &str) -> String {
    let site = Site::empty();
    for (_, script) in blocks(page).filter(|(_, block)| block.starts_with("#!")) {
        let name = script.lines().nth(1).and_then(|line| line.strip_prefix("# ")).unwrap();
        site.write("script", script);
        site.ok(&format!("install -m 755 script {name}"));
    }
    let mut real = String::new();
    let mut command = String::new();
    let mut in_block = false;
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
