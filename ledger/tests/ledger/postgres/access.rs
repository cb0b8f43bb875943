//! Passwords, privileges and TLS.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use turnledger::journal::Journal;
use turnledger::prelude::*;

use super::server::Server;
use crate::common::{paid_turn, with_a_budget};

/// The manual's SQL that starts with this comment.
fn from_the_manual(comment: &str) -> Result<&'static str> {
    let mut blocks = include_str!("../../../../docs/postgres.md").split("```");
    blocks.find_map(|block| block.strip_prefix("sql\n").filter(|sql| sql.starts_with(comment))).context("no such SQL")
}

fn url_for(server: &Server, login: &str) -> String {
    format!("postgresql://{login}@{}", server.url.rsplit('@').next().unwrap_or_default())
}

#[test]
fn the_privileges_in_the_manual_are_enough() -> Result<()> {
    let server = need!(Server::own());
    server.sql("SET password_encryption = 'scram-sha-256'; CREATE ROLE orchestrator LOGIN PASSWORD 'a/b@c''d\\ e'")?;
    server.sql("CREATE ROLE ledger_owner LOGIN PASSWORD 'o'; CREATE ROLE auditor LOGIN PASSWORD 'a'")?;
    let [owner, writer, reader] =
        ["ledger_owner:o", "orchestrator:a%2Fb%40c'd\\%20e", "auditor:a"].map(|login| url_for(&server, login));
    assert!(Ledger::init(&owner).unwrap_err().to_string().contains("permission denied"));
    server.sql(from_the_manual("-- The owner")?)?;
    Ledger::init(&owner)?;
    server.sql(from_the_manual("-- A writer")?)?;

    with_a_budget(Ledger::init(&writer)?, 1 << 40)?.batch((0..300).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
    assert!(Journal::open(&reader)?.snapshot_digest(603)?.is_some());
    let auditor = Ledger::open(&reader)?.acting_as("owner:o");
    assert!(auditor.send(Tick::new()).unwrap_err().to_string().contains("permission denied"));
    assert_eq!(auditor.view(BudgetView::new("b"))?.spent, 2100);

    let error = Ledger::open(url_for(&server, "auditor:hunter")).unwrap_err().to_string();
    assert!(error.contains("password authentication failed") && !error.contains("hunter"), "{error}");

    Ledger::init(format!("{owner}?ledger=acme"))?;
    server.sql(from_the_manual("-- Remove")?)?;
    assert!(matches!(Ledger::open(format!("{owner}?ledger=acme")), Err(Error::NoLedger(_))));
    assert_eq!(server.sql("SELECT DISTINCT ledger FROM turnledger.pages")?.len(), 1);
    Ok(())
}

/// Makes `NAME.crt` and `NAME.key` for localhost, signed by `root` or else by itself.
fn certify(server: &Server, name: &str, root: Option<&str>) -> Result<()> {
    let signing = root.map(|root| format!("-CA {root}.crt -CAkey {root}.key -addext basicConstraints=CA:FALSE"));
    certify_with(server, name, &signing.unwrap_or_default())
}

fn certify_with(server: &Server, name: &str, options: &str) -> Result<()> {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name} \
         -addext subjectAltName=DNS:localhost -keyout {name}.key -out {name}.crt {options}"
    );
    let output = Command::new("openssl").args(arguments.split_whitespace()).current_dir(server.folder()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// Restarts the server with that certificate, and those rules for who may connect.
fn serve(server: &Server, name: &str, rules: &str) -> Result<()> {
    let settings = format!("ssl = on\nssl_cert_file = '../{name}.crt'\nssl_key_file = '../{name}.key'\n");
    server.restart(|| {
        fs::write(server.folder().join("data/postgresql.auto.conf"), settings + "ssl_ca_file = '../root.crt'\n")?;
        Ok(fs::write(server.folder().join("data/pg_hba.conf"), rules)?)
    })
}

#[test]
fn each_sslmode_checks_what_it_does_in_libpq() -> Result<()> {
    let server = need!(Server::own());
    Ledger::init(&server.url)?;
    for (name, root) in [("root", None), ("other", None), ("server", Some("root")), ("postgres", Some("root"))] {
        certify(&server, name, root)?;
    }
    let expect = |cases: &[(&str, &str, &str)]| {
        for (host, query, expected) in cases {
            let query = query.replace('~', &server.folder().to_string_lossy());
            let url = format!("{}?hostaddr=127.0.0.1&{query}", server.url.replace("127.0.0.1", host));
            let outcome = Ledger::open(url).map_or_else(|error| error.to_string(), |_| "opens".into());
            assert!(outcome.contains(expected), "{host} {query}: {outcome}");
        }
    };
    expect(&[("localhost", "sslmode=require", "does not support TLS"), ("localhost", "sslmode=prefer", "opens")]);

    serve(&server, "server", "hostssl all all 127.0.0.1/32 md5")?;
    expect(&[
        ("localhost", "sslmode=disable", "no encryption"),
        ("localhost", "sslmode=allow", "opens"),
        ("localhost", "", "opens"),
        ("localhost", "sslmode=require", "opens"),
        ("localhost", "sslmode=require&sslrootcert=~/other.crt", "UnknownIssuer"),
        ("localhost", "sslmode=verify-ca&sslrootcert=~/other.crt", "UnknownIssuer"),
        ("localhost", "sslrootcert=~/other.crt", "UnknownIssuer"),
        ("localhost", "sslrootcert=system", "UnknownIssuer"),
        ("localhost", "sslmode=verify-full&sslrootcert=~/root.key", "not a file of PEM certificates"),
        ("localhost", "sslmode=verify-full&sslrootcert=~/root.crt", "opens"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=~/root.crt", "not valid for name"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=~/root.crt", "opens"),
    ]);

    serve(&server, "other", "hostssl all all 127.0.0.1/32 cert")?;
    let identity = "sslcert=~/postgres.crt&sslkey=~/postgres.key&sslmode=verify-full";
    expect(&[
        ("localhost", "sslmode=require", "requires a valid client certificate"),
        ("localhost", &format!("{identity}&sslrootcert=~/other.crt"), "opens"),
        ("127.0.0.1", &format!("{identity}&sslrootcert=~/other.crt"), "not valid for name"),
        ("localhost", &format!("{identity}&sslrootcert=~/root.crt"), "invalid peer certificate"),
    ]);
    Ok(())
}

#[test]
fn a_pinned_certificate_is_forgiven_only_for_being_its_own_authority() -> Result<()> {
    let server = need!(Server::own());
    Ledger::init(&server.url)?;
    certify(&server, "root", None)?;
    let barred = "-addext basicConstraints=CA:FALSE -addext nameConstraints=excluded;DNS:localhost";
    certify_with(&server, "barred", barred)?;
    serve(&server, "barred", "hostssl all all 127.0.0.1/32 md5")?;
    let url = server.url.replace("127.0.0.1", "localhost");
    let root = server.folder().join("barred.crt");
    let pinned = format!("{url}?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={}", root.display());
    let error = Ledger::open(pinned).unwrap_err().to_string();
    assert!(error.contains("NameConstraintViolation"), "{error}");
    Ok(())
}

#[test]
fn a_certificate_that_fails_its_check_brings_no_advice_to_check_less() -> Result<()> {
    let server = need!(Server::own());
    certify(&server, "root", None)?;
    certify(&server, "server", Some("root"))?;
    serve(&server, "server", "hostssl all all 127.0.0.1/32 md5")?;
    // This machine, in a spelling that gets the default for other machines.
    let error = Ledger::open(server.url.replace("127.0.0.1", "LOCALHOST")).unwrap_err().to_string();
    assert!(error.contains("sslrootcert") && !error.contains("sslmode"), "{error}");
    Ok(())
}
