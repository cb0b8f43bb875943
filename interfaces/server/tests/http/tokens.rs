//! The file of tokens.

use std::os::unix::fs::PermissionsExt;
use std::{fs, thread};

use turnledger::prelude::LedgerId;
use turnledger_server::{Scope, TokenFile};

use crate::support::Served;

const LEDGER: LedgerId = LedgerId([1; 16]);

#[test]
fn a_secret_is_not_stored_and_only_the_user_can_read_what_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tokens");
    let (token, secret) = TokenFile::new(&path, LEDGER).create("agent:a".into(), Scope::all_goals()).unwrap();
    let stored = fs::read_to_string(&path).unwrap();
    assert!(stored.contains(&token.id) && !stored.contains(&secret[4..20]));
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_token_is_revoked_by_its_id_its_secret_or_its_actor() {
    let folder = tempfile::tempdir().unwrap();
    let file = TokenFile::new(folder.path().join("tokens"), LEDGER);
    let made = ["agent:a", "agent:a", "agent:b", "agent:b", "agent:c"]
        .map(|it| file.create(it.into(), Scope::all_goals()).unwrap());
    let revoked = [&made[0].0.id, &made[1].1, "agent:b", "agent", ""].map(|which| file.revoke(which).unwrap().len());
    assert_eq!(revoked, [1, 1, 2, 0, 0]);
    assert_eq!(file.list().unwrap(), [made[4].0.clone()]);
    assert!(file.create("nobody".into(), Scope::all_goals()).is_err());
}

#[test]
fn a_token_opens_no_other_ledger_that_shares_its_file() {
    let served = Served::new();
    let (own, other) = (served.client("owner:ada"), TokenFile::new(served.folder.path().join("tokens"), LEDGER));
    let (_, secret) = other.create("owner:ada".into(), Scope::all_goals()).unwrap();
    assert_eq!(served.bearer(&secret).get("/v1/head").status, 401);
    assert_eq!(other.revoke("owner:ada").unwrap().len(), 1);
    assert_eq!(own.get("/v1/head").status, 200);
}

#[test]
fn editors_at_once_lose_no_change() {
    let folder = tempfile::tempdir().unwrap();
    let file = TokenFile::new(folder.path().join("tokens"), LEDGER);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let (passing, _) = file.create("agent:passing".into(), Scope::all_goals()).unwrap();
                file.create("agent:lasting".into(), Scope::all_goals()).unwrap();
                file.revoke(&passing.id).unwrap();
            });
        }
    });
    let actors: Vec<_> = file.list().unwrap().into_iter().map(|token| token.actor).collect();
    assert_eq!(actors, ["agent:lasting"; 8]);
}

#[test]
fn a_file_of_something_else_is_left_alone_and_not_quoted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes");
    fs::write(&path, "\n\"hunter2\"\n").unwrap();
    let error = TokenFile::new(&path, LEDGER).create("agent:a".into(), Scope::all_goals()).unwrap_err().to_string();
    assert!(error.ends_with("line 2 is not a token"), "{error}");
    assert_eq!(fs::read_to_string(&path).unwrap(), "\n\"hunter2\"\n");
}
