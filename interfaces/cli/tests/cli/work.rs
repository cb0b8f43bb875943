//! `work`, with shell scripts for agents and judges, and a mock for the provider.

use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use turnledger::prelude::Ledger;

use crate::mock::Mock;
use crate::support::{Ran, Site, eventually};

const RESERVING: &str = "turnledger work g --objective 'Ship it' --usd 1 --reserve usd=0.10";
const METERING: &str = "turnledger work g --objective 'Ship it' --price m=3/15";
/// Every agent keeps its briefing, and has its Todo's text in `$todo`. `ask CAP [CURL'S FLAGS]` makes a call.
const PRELUDE: &str = r#"#!/bin/bash
briefing=$(cat); echo "$briefing" >> briefings; todo=$(sed -n 's/^This Turn is for Todo [^ ]* //p' <<<"$briefing")
ask() { curl -sf -o /dev/null "$OPENAI_BASE_URL/chat/completions" -H "authorization: Bearer $OPENAI_API_KEY" \
    -d "{\"model\":\"${MODEL:-m}\",\"max_tokens\":$1}" "${@:2}"; }
[ -z "$TURNLEDGER_USAGE" ] || echo '{"usd": 0.01}' > "$TURNLEDGER_USAGE"
"#;

struct Night {
    site: Site,
    mock: Mock,
}

/// A `work` in the background, which is killed with its test.
struct Background(Child);

impl Drop for Background {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

impl Night {
    fn new(agent: &str) -> Self {
        let night = Self { site: Site::live(), mock: Mock::start() };
        night.site.write("TODO.md", "- [ ] lexer\n- [ ] parser\n");
        night.program("agent", agent);
        night
    }

    fn program(&self, name: &str, script: &str) {
        self.site.write("script", format!("{PRELUDE}{script}\n"));
        self.site.ok(&format!("install -m 755 script {name}"));
    }

    fn script(&self, work: &str, flags: &str) -> String {
        let url = self.mock.url();
        format!(
            "export OPENAI_BASE_URL={url}/v1 ANTHROPIC_BASE_URL={url} OPENAI_API_KEY=dummy-key; exec {work} {flags} -- ./agent"
        )
    }

    #[track_caller]
    fn work(&self, work: &str, flags: &str, status: i32) -> Ran {
        let ran = self.site.run(&self.script(work, flags));
        assert_eq!(ran.status, status, "{}{}", ran.stderr, ran.stdout);
        ran
    }

    fn start(&self, work: &str, flags: &str) -> Background {
        let mut shell = self.site.shell(&self.script(work, flags));
        Background(shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn todos(&self) -> Vec<Value> {
        self.site.show("todos --goal g --closed")["todos"].as_array().unwrap().clone()
    }

    fn statuses(&self) -> Vec<String> {
        self.todos().iter().map(|todo| todo["status"].as_str().unwrap().into()).collect()
    }

    fn card(&self) -> Value {
        self.site.show("card --goal g")
    }

    fn spent(&self) -> u64 {
        self.site.show("budget --budget g")["spent"].as_u64().unwrap()
    }
}

#[test]
fn a_checklist_is_worked_once_and_running_again_changes_nothing() {
    let night = Night::new("echo $todo >> done");
    let list = "\u{feff}# Plan\r\n- [x] old\r\n- [ ] lexer\r\n  - [ ] tests\r\n* [ ] parser\r\n  - [ ] tests\r\n\
                - [ ] lexer\r\n\r\n```\r\n- [ ] an example\r\n```\r\n";
    night.site.write("TODO.md", list);
    let flags = r#"--todos TODO.md --check 'test -z "$OPENAI_API_KEY" && grep -q parser done'"#;
    let ran = night.work(RESERVING, flags, 0);
    assert_eq!(night.site.read("done"), "lexer\ntests\nparser\ntests (under: parser)\n");
    assert!(ran.stdout.contains("done     $0.01  lexer") && ran.stdout.contains("It used $0.04"), "{ran:?}");
    assert!(night.site.ok("turnledger why g").contains("done     $0.01  lexer"));

    let seq = night.card()["seq"].take();
    night.site.write("TODO.md", list.replace('\r', ""));
    assert!(!night.work(RESERVING, flags, 0).stderr.contains("new item"));
    assert_eq!(night.card()["seq"], seq);
}

#[test]
fn a_stuck_todo_goes_to_the_owner_and_the_others_go_on() {
    let night =
        Night::new("[ $todo = parser ] || [ -e helped ] || { echo \"No linker for $OPENAI_API_KEY\" >&2; exit 1; }");
    let ran = night.work(RESERVING, "--todos TODO.md --check true", 1);
    assert_eq!(night.statuses(), ["open", "done", "open"]);
    assert_eq!(night.spent(), 40_000);
    assert!(night.site.read("briefings").contains("No linker for [redacted]"));
    let help = night.card()["notices"][0].as_str().unwrap().to_owned();
    assert!(ran.stdout.contains(&format!("--todo {help}")), "{ran:?}");

    night.work(RESERVING, "--todos TODO.md --check true", 1);
    assert_eq!(night.spent(), 40_000);
    night.site.ok(&format!("touch helped; turnledger todo complete --goal g --todo {help} --evidence Installed"));
    night.work(RESERVING, "--todos TODO.md --check true", 0);
}

#[test]
fn a_false_claim_becomes_a_todo_with_the_fixes() {
    let night = Night::new(r#"case $briefing in *"3 tests fail"*) touch mended;; esac"#);
    night.work(RESERVING, "--check 'test -e mended || { echo 3 tests fail; exit 1; }'", 0);
    let todos = night.todos();
    assert_eq!((todos.len(), &todos[0]["text"]), (2, &json!("Ship it")));
    assert!(todos[1]["text"].as_str().unwrap().contains("3 tests fail"));
}

#[test]
fn a_judge_that_does_not_run_or_does_not_say_gives_no_verdict() {
    let night = Night::new("");
    assert!(night.work(RESERVING, "", 1).stdout.contains("awaits a judge"));
    night.work(RESERVING, "--check no-such-program", 1);
    let audit = night.card()["audit"].take();
    assert_eq!((&audit["class"], &audit["failures"]), (&json!("launch"), &json!(1)));

    night.site.ok("turnledger resume g");
    let _work = night.start(RESERVING, "--auditor cat");
    eventually("the auditor has failed", || night.card()["audit"]["class"] == "no_verdict");
    assert_eq!((night.card()["status"].take(), night.todos().len()), (json!("auditing"), 1));
}

#[test]
fn an_auditor_has_its_own_name_and_its_calls_are_metered() {
    let night = Night::new("ask 100");
    night.program(
        "judge",
        "ask 200; if [ -e seen ]; then echo '**APPROVED**'; else touch seen; printf -- '- Add docs\\nREJECTED\\n'; fi",
    );
    night.work(METERING, "--usd 1 --auditor ./judge", 0);
    assert!(night.todos()[1]["text"].as_str().unwrap().ends_with("- Add docs"));
    assert_eq!(night.site.show("archive --goal g")["verdict"]["auditor"], "auditor:judge");
    assert_eq!((night.mock.requests().len(), night.spent()), (4, night.mock.bill()));
}

#[test]
fn an_outage_is_waited_out_and_is_no_attempt() {
    let night = Night::new("echo >> tries; [ $(wc -l < tries) -gt 4 ] && ask 100 || { ask 100 -H 'x-mock: 503'; }");
    let mut work = night.start(METERING, "--usd 1 --check true");
    for failures in 1..=4 {
        let has_failed = |card: Ran| card.stdout.contains(&format!("\"steps\":{failures}"));
        eventually("the provider has failed", || {
            has_failed(night.site.run("turnledger --json show card --goal g"))
                || night.site.read("tries").len() > failures
        });
        night.site.run("turnledger resume g");
    }
    assert!(work.0.wait().unwrap().success());
    let log = night.site.ok("turnledger export");
    assert_eq!(log.matches(r#""type":"provider.failed""#).count(), 4);
    assert!(log.contains("provider.recovered") && !log.contains("no_progress"));
    assert_eq!(night.spent(), night.mock.bill());
}

#[test]
fn a_metered_night_ends_at_its_cap_and_goes_on_after_a_grant() {
    let night = Night::new("ask 2000; ask 2000; ask 2000; exit 0");
    let flags = "--usd 0.10 --todos TODO.md --check true";
    let ran = night.work(METERING, flags, 1);
    assert!(ran.stdout.contains("Budget g has"), "{ran:?}");
    assert_eq!(night.statuses(), ["done", "open"]);
    assert_eq!(night.todos()[1]["attempts"], 0);
    assert!(night.spent() == night.mock.bill() && night.spent() <= 100_000);

    let briefings = night.site.read("briefings");
    night.work(METERING, &flags.replace("0.10", "5"), 1);
    assert_eq!(night.site.read("briefings"), briefings);
    let mut work = night.start(METERING, &format!("{flags} --wait"));
    night.site.ok("turnledger budget grant --budget g --usd 1 --reason More");
    assert!(work.0.wait().unwrap().success());
    assert_eq!(night.spent(), night.mock.bill());
}

#[test]
fn a_reservation_that_no_longer_fits_is_the_owners_need() {
    let night = Night::new("");
    night.work("turnledger work g --objective x --usd 0.105 --reserve usd=0.10", "--todos TODO.md --check true", 1);
    assert_eq!(night.statuses(), ["done", "open"]);
    assert_eq!(night.site.show("agenda")["needs_owner"][0]["kind"], "budget");
}

#[test]
fn what_the_meter_cannot_cap_stops_the_night() {
    let night = Night::new("rm $TURNLEDGER_USAGE; [ -z $MODEL ] || ask 100");
    assert!(night.work(METERING, "--usd 1 --todos TODO.md", 1).stdout.contains("no call through the meter"));
    let ran = night.work(&format!("env MODEL=unheard-of {METERING}"), "", 1);
    assert!(ran.stdout.contains("has no price"), "{ran:?}");
    assert_eq!((night.statuses(), night.todos()[1]["attempts"].take()), (vec!["done".into(), "open".into()], json!(0)));
}

#[test]
fn a_gate_stops_the_night_until_it_is_approved() {
    let night = Night::new("echo $todo >> done");
    night.site.ok("turnledger goal open --goal g --objective 'Ship it' --leases hard
        turnledger todo add --goal g --todo build --text build
        turnledger todo add --goal g --todo ok --text 'Ship?' --class user_gate --after build
        turnledger todo add --goal g --todo ship --text ship --after ok --priority 0");
    assert!(night.work(RESERVING, "--check true", 1).stdout.contains("Approve or reject gate ok"));
    let mut work = night.start(RESERVING, "--check true --wait");
    assert_eq!(night.site.read("done"), "build\n");
    night.site.ok("turnledger todo complete --goal g --todo ok --evidence Yes");
    assert!(work.0.wait().unwrap().success());
    assert_eq!(night.site.read("done"), "build\nship\n");
}

#[test]
fn an_agents_question_completes_nothing_and_its_answer_is_briefed() {
    let night = Night::new(
        r#"case $briefing in *"answered: Spaces"*) ;; *) turnledger hold place --goal g --kind decision --reason 'Tabs?';; esac"#,
    );
    night.work(RESERVING, "--check true", 1);
    assert_eq!((night.statuses(), night.todos()[0]["attempts"].take()), (vec!["open".into()], json!(0)));
    night.site.ok("turnledger resume g --answer Spaces");
    night.work(RESERVING, "--check true", 0);
}

#[test]
fn only_a_validator_that_the_arguments_gave_is_run() {
    let night = Night::new(r#"case $briefing in *"The validator exited with 1"*) touch good;; esac"#);
    night.site.ok("turnledger goal open --goal g --objective 'Ship it'
        turnledger todo add --goal g --todo a --text a --validator 'touch ran'
        turnledger todo add --goal g --todo b --text b --validator 'test -e good'");
    night.work(RESERVING, "--validator 'test -e good' --check true", 1);
    assert_eq!(night.statuses(), ["open", "done", "open"]);
    assert!(!night.site.path("ran").exists());
    assert_eq!(night.spent(), 20_000);
}

#[test]
fn a_loop_is_measured_after_each_try_until_it_stops_improving() {
    let night = Night::new("n=$(cat size); echo $((n > 8 ? n - 1 : n)) > size");
    night.site.write("size", "10\n");
    night.work(RESERVING, "--measure 'cat size' --direction min --plateau 2", 1);
    let card = night.card();
    assert_eq!((&card["stop_reason"], &card["loop"]["best"]), (&json!("plateau"), &json!(8.0)));
    assert_eq!((&card["loop"]["iteration"], night.todos().len()), (&json!(4), 4));
}

#[test]
fn agents_work_side_by_side() {
    // Neither can end before the other has begun.
    let night = Night::new("touch $todo; until [ -e lexer -a -e parser ]; do sleep 0.05; done; ask 100");
    night.work(METERING, "--usd 1 --todos TODO.md --agents 2 --timeout 1m --check true", 0);
    assert_eq!((night.mock.requests().len(), night.spent()), (2, night.mock.bill()));
}

#[test]
fn each_agent_gets_what_is_assigned_to_it() {
    let night = Night::new("echo $TURNLEDGER_BY > by");
    night.site.ok("turnledger goal open --goal g --objective 'Ship it'
        turnledger todo add --goal g --todo a --text a --assignee agent:coder-2");
    assert!(night.work(RESERVING, "--check true", 1).stdout.contains("assigned to someone else"));
    night.work(RESERVING, "--agent agent:coder --agents 2 --check true", 0);
    assert_eq!(night.site.read("by"), "agent:coder-2\n");
}

#[test]
fn a_turn_that_passes_a_cap_of_its_own_is_not_started_again() {
    let night = Night::new(r#"echo '{"usd": 0.3}' > $TURNLEDGER_USAGE; sleep 600"#);
    night.site.ok("turnledger budget set --budget each --usd 0.2 --each turn");
    assert!(night.work(RESERVING, "--budgets each", 1).stdout.contains("can cover"));
    assert_eq!(night.spent(), 300_000);
}

#[test]
fn an_interruption_ends_the_agents_and_is_no_attempt() {
    let night = Night::new("touch $todo; sleep 600");
    let mut work = night.start(RESERVING, "--todos TODO.md --agents 2");
    eventually("both have begun", || night.site.path("lexer").exists() && night.site.path("parser").exists());
    night.site.ok(&format!("kill {}", work.0.id()));
    assert_eq!(work.0.wait().unwrap().code(), Some(1));
    assert!(night.todos().iter().all(|todo| todo["attempts"] == 0 && todo["turn"].is_null()));
}

#[test]
fn a_monitor_is_polled_and_a_deferred_todo_is_reopened() {
    let night = Night::new("echo $todo");
    night.site.ok("turnledger goal open --goal g --objective 'Ship it'
        turnledger todo add --goal g --todo ci --text ci --class monitor --cadence 1h
        turnledger todo add --goal g --todo a --text a; turnledger todo add --goal g --todo b --text b
        turnledger todo wait --goal g --todo a --resume-when monitor_changed:ci
        turnledger todo defer --goal g --todo b --resume-when todo_done:a --reason Later");
    night.work(RESERVING, "--check true", 0);
    assert_eq!(night.spent(), 30_000);
}

#[test]
fn a_run_of_some_steps_is_taken_up_with_its_note() {
    let night = Night::new("");
    for _ in 0..2 {
        night.work(RESERVING, "--todos TODO.md --steps 1 --check true", 1);
        assert_eq!(night.statuses(), ["done", "open"]);
    }
    night.site.ok("turnledger continue g; rm briefings");
    night.work(RESERVING, "--todos TODO.md --steps 1 --check true", 0);
    let briefing = night.site.read("briefings");
    assert!(briefing.split_once("Landed, so do not do it again").unwrap().1.contains("lexer"), "{briefing}");
}

#[test]
fn an_agent_that_hangs_has_used_an_attempt() {
    let night = Night::new(r#"case $briefing in *"longer than --timeout"*) ;; *) sleep 600;; esac"#);
    night.work(RESERVING, "--timeout 3s --check true", 0);
}

#[test]
fn bad_arguments_write_nothing() {
    let site = Site::live();
    site.write("notes.md", "No list here.\n");
    site.write("slip.md", "- [ ] One\n-[ ] Two\n");
    for (arguments, said) in [
        ("--objective x -- true", "no budget would cap"),
        ("--usd 1 -- true", "needs --objective"),
        ("--objective x --usd 1 --todos notes.md -- true", "no checklist items"),
        ("--objective x --usd 1 --todos slip.md -- true", "line 2 of slip.md"),
        ("--objective x --usd 1 --check '' -- true", "must not be blank"),
        ("--objective x --usd 1 --notify ftp://x -- true", "no http or https URL"),
        ("--objective x --usd 1 --measure true -- true", "needs --direction"),
        ("--objective x --usd 1 -- sh -c {briefing}", "would be run as a script"),
        ("--objective x --usd 1 -- env A=b /bin/bash -euo pipefail -lc -- {briefing}", "would be run as a script"),
    ] {
        let ran = site.run(&format!("turnledger work g {arguments}"));
        assert!(ran.status == 2 && ran.stderr.contains(said), "{arguments}: {ran:?}");
    }
    assert_eq!(site.ok("turnledger --json log").lines().count(), 1);

    site.ok(r#"turnledger work g --objective '$(touch ran)' --uncapped --check true -- sh -c 'echo "$1" > got' sh {briefing}"#);
    assert!(site.read("got").starts_with("Objective: $(touch ran)") && !site.path("ran").exists());
}

/// Kills a night when it has written so many records, and runs it again. Says whether it was still going.
fn kill_after(records: u64) -> bool {
    let night = Night::new(r#"ask 100; case $todo in Mend*) touch mended;; esac"#);
    let flags = "--usd 1 --todos TODO.md --steps 50 --ttl 3s --check 'test -e mended'";
    let ledger = Ledger::open(night.site.path(".turnledger")).unwrap();
    let mut work = night.start(METERING, flags);
    let mut news = ledger.subscribe(1 + records);
    while news.next_within(Duration::from_millis(50)).unwrap().is_none() {
        if work.0.try_wait().unwrap().is_some() {
            return false;
        }
    }
    drop(work);
    night.work(METERING, flags, 0);

    assert_eq!(night.statuses(), ["done"; 3], "killed after {records}");
    eventually("all is settled", || night.site.show("budget --budget g")["reserved"] == 0);
    let books = night.site.show("settlements");
    let estimated = books["estimated"]["usd_micros"].as_u64().unwrap_or(0);
    assert_eq!(
        (&books["totals"]["usd_micros"], &night.card()["budgets"][0]["limit"]),
        (&json!(night.spent()), &json!(1_000_000))
    );
    assert!(
        (night.spent() - estimated..=night.spent()).contains(&night.mock.bill()),
        "killed after {records}: {books}"
    );
    night.site.ok("turnledger replay");
    true
}

#[test]
fn a_kill_after_any_record_loses_nothing_and_doubles_nothing() {
    const THREADS: u64 = 4;
    let kills: usize = thread::scope(|scope| {
        let kill_from = |first: u64| {
            scope.spawn(move || (first..).step_by(THREADS as usize).take_while(|at| kill_after(*at)).count())
        };
        (1..=THREADS).map(kill_from).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).sum()
    });
    assert!(kills >= 30, "{kills}");
}
