//! `TURNLEDGER_LOG`.

use crate::support::Site;

const WORK: &str = r#"
    cd src
    turnledger goal open --goal g --objective 'Feed the zebra'
    turnledger exec g -- true zebra
    echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"zebra","version":"1"}}}' |
        turnledger mcp --by agent:a
"#;

fn errors_at(level: &str) -> String {
    let site = Site::live();
    let ran = site.run(&format!("mkdir src; export TURNLEDGER_LOG={level}{WORK}"));
    assert_eq!(ran.status, 0, "{ran:?}");
    assert!(!ran.stdout.contains("DEBUG"), "{ran:?}");
    ran.stderr
}

#[test]
fn the_log_shows_events_and_no_users_text() {
    let log = errors_at("trace");
    assert!(log.contains("DEBUG turnledger::options: using the ledger of a folder above"), "{log}");
    assert!(!log.contains("zebra"), "{log}");
}

#[test]
fn the_log_is_off_unless_it_is_asked_for() {
    assert!(!errors_at("").contains("turnledger::"));
}

#[test]
fn an_unknown_level_is_a_mistake() {
    let ran = Site::empty().run("TURNLEDGER_LOG=loud turnledger init");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("TURNLEDGER_LOG must be"), "{ran:?}");
}
