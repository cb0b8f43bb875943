//! The card in every state that an owner can find a Goal in.

use std::collections::BTreeSet;

use serde_json::Value;
use turnledger::prelude::*;

use crate::support::Site;

/// Each case is a script in these words, on the Goal `parser`.
const WORDS: &str = r#"
    send() { turnledger "${@:2}" --by "$1" --goal parser; }
    owner() { send owner:ada "$@"; }
    host() { send host:runner "$@"; }
    agent() { send agent:coder "$@"; }
    auditor() { send auditor:critic "$@"; }
    at() { turnledger tick --at "${DAY}$1:00Z"; }
    open() { owner goal open --objective 'Parse the new config format' "$@"; }
    claim() {
        open --criteria '`cargo test` passes'
        agent completion claim --claim c1 --summary 'All the examples parse'
    }
    audit() { claim; auditor audit start --claim c1; }
    verdict() { auditor audit verdict --claim c1 --attempt 1 --report 'Ran the tests' --verdict "$@"; }
    metric() { open --kind loop --loop.direction min --loop.baseline 120 --loop.plateau 2; }
"#;

const CASES: &[(&str, &str)] = &[
    ("active and new", "open"),
    (
        "active with Todos",
        "turnledger budget set --budget day --unit tokens --limit 100000 --resets day
        open --budgets day
        agent todo add --todo lexer --text 'Write the lexer'
        agent todo add --todo grammar --text 'Write the grammar'
        agent todo wait --todo grammar --resume-when todo_done:lexer
        agent todo add --todo release --text 'Cut a release'
        agent todo defer --todo release --resume-when resume_at:2025-03-03T08:00:00Z --reason 'Not at a weekend'
        agent todo add --todo errors --text 'Give every error a line, a column and a hint that names the fix'
        send agent:helper lease acquire --todo errors
        agent todo add --todo ci --text 'Watch CI' --class monitor --cadence 30m
        agent turn admit --turn t0 --todo ci --reserve tokens=10
        agent monitor poll --turn t0 --hash green --material --usage tokens=10
        agent todo add --todo key --text 'Renew the signing key' --class user_action
        agent turn admit --turn t1 --todo lexer --reserve tokens=8000
        at 09:04",
    ),
    ("active with a quiet Turn", "open; agent turn admit --turn t1; at 09:30"),
    ("active behind a gate", "open; agent todo add --todo ok --class user_gate --text \"Drop the old format's reader?\""),
    (
        "active with no budget left",
        "turnledger budget set --budget total --unit tokens --limit 5000; open --budgets total
        agent turn admit --turn t1 --reserve tokens=5000
        agent turn writeback --turn t1 --outcome progress --usage tokens=6200",
    ),
    (
        "active until the budget resets",
        "turnledger budget set --budget day --unit turns --limit 1 --resets day; open --budgets day
        agent turn admit --turn t1; agent turn writeback --turn t1 --outcome progress --usage '{}'",
    ),
    (
        "active with a broken wait",
        "open; agent todo add --todo a --text 'Port the tests'; agent todo add --todo b --text 'Delete the old tests'
        agent todo wait --todo b --resume-when todo_done:a; owner todo cancel --todo a --reason 'Not needed'
        agent contract propose --proposal p1 --objective 'Parse both formats'",
    ),
    (
        "active with a stopped Run",
        "open; host run start --run r1 --workspace repo --steps 1 --budgets tokens=9000
        agent turn admit --turn t1 --reserve tokens=8000
        agent turn writeback --turn t1 --outcome progress --usage tokens=5200
        host run stop --run r1 --reason max_iterations",
    ),
    ("queued", "turnledger goal open --goal first --objective 'Go first' --queue q; open --queue q"),
    ("stopped by the owner", "open; owner goal stop --reason 'We keep the old format'"),
    ("stopped on a plateau", "metric; for n in 90 95 91; do host loop measure --exit-code 0 --stdout $n; done"),
    ("completed", "audit; verdict approved"),
    ("user hold", "open; owner hold place --kind user --reason 'Back on Monday'; at 11:30"),
    ("supervisor hold", "open; host hold place --kind supervisor --reason 'Release freeze'"),
    ("load hold", "open; host host attach --cold"),
    ("decision hold", "open; agent hold place --kind decision --reason 'Should tabs be an error?'"),
    ("permission hold", "open; agent hold place --kind permission --reason 'May I add a dependency?'"),
    ("manual action hold", "open; agent hold place --kind manual_action --reason 'Log in to the registry'"),
    ("deterministic hold", "open; host provider fail --model large --class deterministic --cause '400: unknown tool'"),
    (
        "blockers hold",
        "open --kind project --criteria 'It is published'
        agent requirement block --criterion 1 --kind external --reason 'No token' --summary 'The registry wants a token' \
            --owner ops --next-action 'Issue a token' --expected-result 'Publishing works' --why-blocked 'Only ops can'",
    ),
    ("scheduled wait", "open; host host attach --cold false; agent wait schedule --until ${DAY}10:00:00Z --reason 'CI is running'"),
    (
        "scheduled wait with no host",
        "open; host host attach --cold false; agent wait schedule --until ${DAY}10:00:00Z --reason 'CI is running'; at 09:30",
    ),
    (
        "scheduled wait overdue",
        "open; host host attach --cold false; agent wait schedule --until ${DAY}10:00:00Z --reason 'CI is running'; at 10:30",
    ),
    (
        "background wait",
        "open; host host attach --cold false; agent worker start --worker fuzz
        agent wait background --workers fuzz --reason 'The fuzzer is running'",
    ),
    ("recovery wait", "open; host provider fail --model large --class rate_limit --cause '429: slow down' --reset-at ${DAY}09:20:00Z"),
    ("measurement wait", "metric; host loop measure --exit-code 127 --stderr 'hyperfine: not found'"),
    ("audit awaiting dispatch", "claim"),
    ("audit running", "audit"),
    ("audit waiting on a tool", "audit; auditor audit progress --claim c1 --attempt 1 --tool 'cargo test' --timeout 20m"),
    ("audit retry scheduled", "audit; auditor audit fail --claim c1 --attempt 1 --class auth --cause '401 from the provider'"),
    ("audit held", "claim; owner hold place --kind user --reason 'I want to look first'"),
    ("audit stopped", "claim; owner goal stop"),
    ("audit approved under a hold", "audit; owner hold place --kind user --reason 'I want to look first'; verdict approved"),
    ("audit rejected", "audit; verdict rejected --fixes 'Handle an empty file'"),
];

#[test]
fn every_state_has_a_card_whose_command_runs() {
    let mut cards = Vec::new();
    for (name, script) in CASES {
        let site = Site::manual();
        site.ok(&format!("{WORDS}\n{script}"));
        let text = site.ok("turnledger status parser");
        let card = site.show("card --goal parser");
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(name.replace(' ', "_"), text) });
        if card["next"]["role"] == "owner" {
            site.ok(&printed_command(&text));
        }
        cards.push(card);
    }
    assert_covers(&cards, "/status", Status::ALL);
    assert_covers(&cards, "/holds/0", HoldKind::ALL);
    assert_covers(&cards, "/wait/kind", WaitKind::ALL);
    assert_covers(&cards, "/audit/state", AuditState::ALL);
}

fn printed_command(card: &str) -> String {
    let joined = card.replace("\\\n", "");
    joined.lines().find(|line| line.trim_start().starts_with("turnledger ")).expect(card).into()
}

fn assert_covers(cards: &[Value], pointer: &str, all: &[impl ToString]) {
    let seen: BTreeSet<_> = cards.iter().filter_map(|card| Some(card.pointer(pointer)?.as_str()?.to_owned())).collect();
    assert_eq!(seen, all.iter().map(ToString::to_string).collect(), "{pointer}");
}
