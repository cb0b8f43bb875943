//! `exec`, with small scripts for agents.

use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Site, eventually};

pub(crate) const EXEC: &str = "turnledger exec g --reserve tokens=100";
pub(crate) const REPORT: &str = r#"echo '{"tokens": 60}' > "$TURNLEDGER_USAGE""#;

/// A Goal that may spend 300 tokens, and the script `./agent`.
pub(crate) fn site(agent: &str) -> Site {
    let site = Site::live();
    site.write("script", format!("#!/bin/sh\n{agent}\n"));
    site.ok("
        install -m 755 script agent
        turnledger budget set --budget night --unit tokens --limit 300
        turnledger goal open --goal g --objective 'Ship the parser' --budgets night
    ");
    site
}

/// Starts `exec`, and waits until its agent has written the file `started`.
pub(crate) fn start(site: &Site, flags: &str) -> Child {
    let exec = site.shell(&format!("exec {EXEC} {flags} -- ./agent")).stderr(Stdio::null()).spawn().unwrap();
    eventually("the agent starts", || site.read("started").ends_with('\n'));
    exec
}

/// Each Turn's settlement, outcome, tokens and whether those are an estimate.
pub(crate) fn turns(site: &Site) -> Value {
    let brief = |it: &Value| json!([it["settlement"], it["outcome"], it["debits"]["tokens"], it["estimated"]]);
    site.show("settlements")["turns"].as_array().unwrap().iter().map(brief).collect()
}

fn is_alive(site: &Site, pid: &str) -> bool {
    let state = if cfg!(target_os = "linux") {
        format!("cut -d' ' -f3 /proc/{pid}/stat")
    } else {
        format!("ps -o stat= -p {pid}")
    };
    site.run(&state).stdout.trim().starts_with(|state| state != 'Z')
}

#[test]
fn the_overnight_loop_stops_at_its_cap() {
    let site = site(&format!("head -n 1 \"$TURNLEDGER_BRIEFING\"; {REPORT}"));
    let ran = site.run(&format!("while {EXEC} -- ./agent; do :; done"));
    assert_eq!(ran.stdout, "Objective: Ship the parser\n".repeat(4), "{ran:?}");
    assert!(ran.stderr.contains("budget_exhausted"));
    assert_eq!(turns(&site), json!(vec![json!(["paid", "progress", 60, false]); 4]));
    assert_eq!(site.ok("ls -A tmp"), "");
}

#[test]
fn killed_in_a_turn_and_started_again_it_neither_loses_nor_doubles_a_charge() {
    let site = site(&format!("if [ ! -e started ]; then sleep 600 & echo $$ $! > started; wait; fi; {REPORT}"));
    let mut exec = start(&site, "--ttl 3s");
    exec.kill().and_then(|()| exec.wait()).unwrap();
    eventually("the agent and its child die", || {
        !site.read("started").split_whitespace().any(|pid| is_alive(&site, pid))
    });

    site.ok(&format!("while {EXEC} -- ./agent; do :; done"));
    let paid = json!(["paid", "progress", 60, false]);
    assert_eq!(turns(&site), json!([["expired", null, 100, true], paid, paid]));
    assert_eq!(site.show("budget --budget night")["spent"], 220);
    assert_eq!(site.ok("ls -A tmp"), "");
    site.ok("turnledger replay");
}

#[test]
fn a_live_turn_is_extended_and_a_second_exec_does_not_take_its_place() {
    let site = site(&format!("echo > started; until [ -e finish ]; do sleep 0.05; done; {REPORT}"));
    let mut exec = start(&site, "--ttl 6s");
    let second = site.run(&format!("{EXEC} -- ./agent"));
    assert!(second.status == 1 && second.stderr.contains("unsettled_turn"), "{second:?}");
    assert!(site.ok("turnledger log").contains("Extended Turn"));
    site.write("finish", "");
    assert!(exec.wait().unwrap().success());
    assert_eq!(turns(&site), json!([["paid", "progress", 60, false]]));
}

#[test]
fn a_hold_a_stop_or_a_signal_ends_the_command_politely_and_still_settles() {
    let endings = [
        "turnledger hold place --goal g --kind user --reason Enough",
        "turnledger goal stop --goal g",
        "turnledger run stop --goal g --run r --reason cancelled",
        "kill -INT $EXEC",
        "kill -TERM $EXEC",
    ];
    for ending in endings {
        let site = site(&format!(
            "end() {{ {REPORT}; exit 4; }}; trap end INT TERM; echo > started; while :; do sleep 0.05; done"
        ));
        site.ok("turnledger run start --goal g --run r --workspace w");
        let mut exec = start(&site, "");
        site.ok(&format!("EXEC={}; {ending}", exec.id()));
        assert_eq!(exec.wait().unwrap().code(), Some(1), "{ending}");
        assert_eq!(turns(&site), json!([["paid", "no_progress", 60, false]]), "{ending}");
    }
}

#[test]
fn a_command_that_will_not_end_is_killed() {
    let site = site("trap '' TERM; echo > started; sleep 600");
    let mut exec = start(&site, "--grace 100ms");
    site.ok("turnledger goal stop --goal g");
    assert_eq!(exec.wait().unwrap().code(), Some(1));
    assert_eq!(turns(&site), json!([["paid", "no_progress", 100, true]]));
}

#[test]
fn usage_that_cannot_be_used_is_charged_as_the_reservation() {
    for report in ["", "lots", "{}", r#"{"tokens": -1}"#, r#"{"tokens": 1, "turns": 1}"#] {
        let site = site(&format!("printf '{report}' > \"$TURNLEDGER_USAGE\""));
        site.ok(&format!("{EXEC} -- ./agent"));
        assert_eq!(turns(&site), json!([["paid", "progress", 100, true]]), "{report}");
    }
}

#[test]
fn usage_above_the_reservation_is_charged_whatever_else_the_file_holds() {
    let reports = [
        (r#"{"tokens": 899.2}"#, false),
        (r#"{"tokens": 900, "model": "m1"}"#, true),
        (r#"{"two words": 1, "tokens": 900}"#, true),
    ];
    for (report, estimated) in reports {
        let site = site(&format!("printf '{report}' > \"$TURNLEDGER_USAGE\""));
        site.ok("turnledger budget set --budget night --unit tokens --limit 1000");
        let said = site.run(&format!("{EXEC} -- ./agent")).stderr;
        assert!(said.contains("overran: it used 900 tokens, and had reserved 100."), "{said}");
        assert_eq!(said.contains("rounded up to 900"), !estimated, "{said}");
        assert_eq!(turns(&site), json!([["paid", "progress", 900, estimated]]), "{report}");
    }
}

#[test]
fn objects_add_up_however_they_are_laid_out_and_what_can_be_read_counts() {
    let reports = [
        (r#"{"tokens": 10}\n{"tokens": 20}\n"#, 30, false),
        (r#"\357\273\277{\r\n "tokens": 10\r\n}{"tokens": 0.5} {"tokens":\n0.5}\r\n\r\n"#, 11, false),
        (r#"{"tokens": 10}\n{"tok"#, 100, true),
        (r#"{"tokens": 10} "unknown""#, 100, true),
        (r#"{"tokens": 200}\nwarning: \377\n{"tokens": 300}"#, 500, true),
        (r#"{"tokens": 200, "us{"tokens": 300}{"tokens": 400,"#, 900, true),
    ];
    for (report, tokens, estimated) in reports {
        let site = site(&format!("printf '{report}' > \"$TURNLEDGER_USAGE\""));
        site.ok("turnledger budget set --budget night --unit tokens --limit 1000");
        site.ok(&format!("{EXEC} -- ./agent"));
        assert_eq!(turns(&site), json!([["paid", "progress", tokens, estimated]]), "{report}");
    }
}

#[test]
fn a_usage_file_that_is_no_file_is_not_waited_for() {
    for make in ["mkfifo", "mkdir", "ln -s /dev/zero"] {
        let site = site(&format!("{make} \"$TURNLEDGER_USAGE\""));
        site.ok(&format!("{EXEC} -- ./agent"));
        assert_eq!(turns(&site), json!([["paid", "progress", 100, true]]), "{make}");
    }
}

#[test]
fn only_a_unit_that_is_left_out_is_an_estimate() {
    let site = site(REPORT);
    site.ok(&format!("{EXEC} --reserve usd=0.0005 -- ./agent"));
    assert_eq!(turns(&site), json!([["paid", "progress", 60, true]]));
    assert_eq!(site.show("settlements")["estimated"], json!({ "usd_micros": 500 }));
}

#[test]
fn what_a_killed_command_last_reported_is_an_estimate() {
    let killed = site(&format!("{REPORT}; kill -KILL $$"));
    assert_eq!(killed.run(&format!("{EXEC} -- ./agent")).status, 1);
    assert_eq!(turns(&killed), json!([["paid", "no_progress", 60, true]]));

    let silent = site(&format!("{REPORT}; trap 'exit 0' TERM; echo > started; while :; do sleep 0.05; done"));
    let mut exec = start(&silent, "");
    silent.ok("turnledger goal stop --goal g");
    exec.wait().unwrap();
    assert_eq!(silent.show("settlements")["estimated"], json!({ "tokens": 60 }));
}

#[test]
fn dollars_in_the_usage_file_add_up_exactly() {
    let site =
        site(r#"echo '{"tokens":1,"usd":0.1}{"usd":0.2}{"usd":"4e-3"}{"usd":5e-7}{"usd":5e-7}' > "$TURNLEDGER_USAGE""#);
    site.ok(&format!("{EXEC} --reserve usd=0.50 -- ./agent"));
    let books = site.show("settlements");
    assert_eq!((&books["totals"]["usd_micros"], &books["estimated"]), (&json!(304_001), &json!({})));
}

#[test]
fn a_command_goes_on_while_the_budgets_cover_it_and_is_stopped_when_they_do_not() {
    let site = site(
        r#"echo '{"tokens": 250}' >> "$TURNLEDGER_USAGE"
        until turnledger --json show budget --budget night | grep -q '"reserved":250'; do sleep 0.05; done
        echo '{"tokens": 100}' >> "$TURNLEDGER_USAGE"; exec sleep 600"#,
    );
    let ran = site.run(&format!("{EXEC} -- ./agent"));
    assert_eq!(ran.status, 1);
    for said in ["350 tokens, which is more than its budgets can cover", "Budget night is 50 tokens over its limit"] {
        assert!(ran.stderr.contains(said), "{ran:?}");
    }
    assert_eq!(turns(&site), json!([["paid", "no_progress", 350, true]]));
}

#[test]
fn nothing_runs_unless_it_is_admitted_and_nothing_is_admitted_that_cannot_run() {
    let site = site("touch ran");
    assert_eq!(site.run("turnledger exec g -- ./agent").status, 1);
    assert_eq!(site.run(&format!("{EXEC} -- ./no-such-agent")).status, 2);
    assert!(!site.path("ran").exists());
    assert_eq!(turns(&site), json!([]));
    assert_eq!(site.show("budget --budget night")["reserved"], 0);
}

#[test]
fn arguments_pass_through_no_shell_and_a_failure_ends_the_loop() {
    let site = site("printf '%s|' \"$@\"; exit 75");
    let ran = site.run(&format!("{EXEC} -- ./agent '$HOME; x' --json"));
    assert_eq!((ran.status, &*ran.stdout), (1, "$HOME; x|--json|"));
    assert_eq!(turns(&site), json!([["paid", "no_progress", 100, true]]));
}

#[test]
fn the_command_acts_as_its_agent_and_a_picking_loop_ends_with_the_todos() {
    let site = site(&format!(
        r#"cd /; turnledger goal stop --goal g && exit 1
        turnledger todo complete --goal "$TURNLEDGER_GOAL" --todo "$TURNLEDGER_TODO" --evidence Done; {REPORT}"#
    ));
    site.ok("for todo in a b; do turnledger todo add --goal g --todo $todo --text Work; done");
    let ran = site.run(&format!("while {EXEC} --pick -- ./agent; do :; done"));
    assert!(ran.stderr.contains("nothing_to_run"), "{ran:?}");
    assert_eq!(site.show("card --goal g")["unfinished"], 0);
    assert_eq!(site.show("budget --budget night")["spent"], 120);
}

#[test]
fn stashing_the_work_tree_loses_no_charge() {
    let git = "git -c user.name=ada -c user.email=ada@example.com";
    let site = site(&format!("set -e; echo >> notes; {git} stash -qu; {git} stash pop -q; {REPORT}"));
    site.ok(&format!("git init -q; echo tmp > .gitignore; git add agent .gitignore; {git} commit -qm Start"));
    site.ok(&format!("for turn in 1 2 3; do {EXEC} -- ./agent; done; turnledger replay"));
    assert_eq!(turns(&site), json!(vec![json!(["paid", "progress", 60, false]); 3]));
}

#[test]
fn a_command_may_settle_its_own_turn() {
    let site = site("turnledger turn writeback --goal g --turn $TURNLEDGER_TURN --outcome progress --usage tokens=7");
    site.ok(&format!("{EXEC} -- ./agent"));
    assert_eq!(turns(&site), json!([["paid", "progress", 7, false]]));
}

#[test]
fn a_picked_lease_is_renewed_with_the_turn() {
    let site = site(
        r#"until turnledger log hard --json | grep -q lease.renew; do sleep 0.1; done
        turnledger todo complete --goal hard --todo a --epoch "$TURNLEDGER_EPOCH" --evidence Done"#,
    );
    site.ok("turnledger goal open --goal hard --objective x --leases hard");
    site.ok("turnledger todo add --goal hard --todo a --text Work");
    site.ok("turnledger exec hard --pick --ttl 6s -- ./agent");
    assert_eq!(site.show("todo --goal hard --todo a")["status"], "done");
}

#[test]
fn a_monitor_that_the_command_does_not_poll_is_settled_as_blocked() {
    let site = site(REPORT);
    site.ok("turnledger todo add --goal g --todo ci --text 'Watch CI' --class monitor --cadence 1h");
    let ran = site.run(&format!("{EXEC} --pick -- ./agent"));
    assert_eq!(ran.status, 1, "a loop would pick it again at once: {ran:?}");
    assert_eq!(turns(&site), json!([["blocked", "blocked", 60, false]]));
}
