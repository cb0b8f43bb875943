//! A `postgres://` URL as the place.

use std::fs;

use turnledger::testing::new_database_place;

use crate::support::Site;

#[test]
fn a_day_of_commands_works_and_prints_no_password() {
    let (Some(url), site) = (new_database_place(), Site::empty()) else { return };
    let lines = r#"
        $T status
        $T init
        $T init
        $T budget set --budget night --unit tokens --limit 150
        $T goal open --goal g --objective Ship --budgets night
        GIVEN=$URL $T exec g --reserve tokens=100 -- sh -c 'cd /; TURNLEDGER=$GIVEN turnledger todo add --goal g --todo w --text Test'
        $T turn admit --goal g --reserve tokens=100
        $T status g
        $T log
        $T verify
        turnledger replay "$URL"
        turnledger --json audit journal "$URL"
        $T export | $T restore -"#;
    let mut printed = String::new();
    let mut status = |line: &str| {
        let ran = site.run(&format!("URL='{url}'; T=\"turnledger --ledger $URL\"; {line}"));
        printed += &(ran.stdout + &ran.stderr);
        ran.status
    };
    let statuses: Vec<_> = lines.trim().lines().map(&mut status).collect();
    assert_eq!(statuses, [2, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 2], "{printed}");
    assert!(printed.contains("no ledger at postgres") && printed.contains("todo.add"), "{printed}");
    let password = url.split_once('@').and_then(|(login, _)| login.splitn(3, ':').nth(2));
    assert!(password.is_none_or(|password| !printed.contains(&format!(":{password}@"))), "{printed}");
}

#[test]
fn exec_tells_its_command_no_password() {
    let (Some(url), site) = (new_database_place(), Site::empty()) else { return };
    let told = site.ok(&format!(
        "export TURNLEDGER='{url}' PGPASSWORD=hunter
        {{ turnledger init; turnledger goal open --goal g --objective Ship; }} >/dev/null
        turnledger exec g -- sh -c 'echo \"$TURNLEDGER ${{PGPASSWORD-unset}}\"'"
    ));
    assert_eq!(told, format!("{} unset\n", turnledger::place::without_password(url).display()));
}

#[test]
fn the_manual_moves_a_ledger_in_and_out() {
    let Some(url) = new_database_place() else { return };
    let mut blocks = include_str!("../../../../docs/postgres.md").split("```");
    let site = Site::live();
    let script = blocks.find_map(|it| it.strip_prefix("sh\nturnledger")).unwrap();
    site.ok(&format!("URL='{url}'; turnledger goal open --goal g --objective Ship; turnledger{script}"));
    assert_eq!(site.ok("turnledger --ledger .turnledger-copy export"), site.ok("turnledger export"));
}

#[test]
fn a_url_in_the_wrong_place_or_form_makes_no_folder_and_shows_no_password() {
    let site = Site::empty();
    for line in [
        "turnledger postgres://app:hunter@db.invalid/db status",
        "turnledger --json init postgres://app:hunter@db.invalid/db",
        "turnledger init --clock=postgres://app:hunter@db.invalid/db",
        "turnledger restore postgres://app:hunter@db.invalid/db",
        "turnledger --ledger postgres:/app:hunter@db.invalid/db init",
        "TURNLEDGER=mysql://app:hunter@db.invalid/db turnledger --json init",
    ] {
        let ran = site.run(line);
        assert!(ran.status == 2 && !format!("{ran:?}").contains("hunter"), "{line}: {ran:?}");
    }
    assert_eq!(fs::read_dir(site.path("")).unwrap().count(), 1);
}
