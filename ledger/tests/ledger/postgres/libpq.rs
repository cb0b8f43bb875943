//! Variables, service files, password files and parameters that people have set up for `psql`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use turnledger::prelude::*;

use super::server::{Server, unique_name};

const PLACE: &str = "TURNLEDGER_TEST_PLACE";

/// Not a test: it is the process that [`init`] starts, since a thread cannot have variables of its own.
#[test]
#[ignore = "another test runs it"]
fn child() {
    if let Ok(place) = std::env::var(PLACE) {
        let outcome = Ledger::init(place).map_or_else(|error| error.to_string(), |_| "made".into());
        println!("\noutcome: {outcome}");
    }
}

/// What `init` says in a process that has only this home and these variables, and whose default server is `server`.
fn init(server: &Server, home: &Path, place: &str, variables: &[(&str, &str)]) -> Result<String> {
    let (host, port) = server.address().split_once(':').context("no port")?;
    let output = Command::new(std::env::current_exe()?)
        .args(["--exact", "postgres::libpq::child", "--ignored", "--nocapture"])
        .env_clear()
        .env("HOME", home)
        .env("PGSYSCONFDIR", home)
        .envs([(PLACE, place), ("PGHOST", host), ("PGPORT", port), ("PGUSER", "postgres")])
        .envs(variables.iter().copied())
        .output()?;
    let output = String::from_utf8(output.stdout)?;
    output.lines().find_map(|line| line.strip_prefix("outcome: ")).map(String::from).context(output.clone())
}

#[test]
fn a_service_picks_the_database_after_the_url_and_before_the_variables() -> Result<()> {
    let server = need!(Server::own());
    let home = tempfile::tempdir()?;
    server.sql("CREATE DATABASE agents")?;
    let own = "\u{feff}[first]\r\ndbname=agents\r\n\r\n# Ours\r\n[own]\r\n  dbname=agents \r\ndbname=later\r\n\
        [typo]\r\ndbname agents\r\n[nested]\r\nservice=own\r\n";
    fs::write(home.path().join(".pg_service.conf"), own)?;
    fs::write(home.path().join("pg_service.conf"), "[own]\ndbname=postgres\n[system]\ndbname=agents\n")?;
    let run = |database: &str, query: &str, variables: &[(&str, &str)]| {
        let name = unique_name();
        let variables = [variables, &[("PGPASSWORD", server.password()), ("PGDATABASE", "postgres")]].concat();
        let outcome = init(&server, home.path(), &format!("postgres:///{database}?ledger={name}&{query}"), &variables)?;
        let agents =
            server.url.replace(&format!("{}/postgres", server.address()), &format!("{}/agents", server.address()));
        let is_in_agents = Ledger::open(format!("{agents}?ledger={name}")).is_ok();
        anyhow::Ok(if is_in_agents { "in agents".into() } else { outcome })
    };
    for service in ["first", "own", "system"] {
        assert_eq!(run("", "", &[("PGSERVICE", service)])?, "in agents", "{service}");
    }
    assert_eq!(run("", "service=own", &[("PGSERVICE", "typo")])?, "in agents");
    assert_eq!(run("postgres", "service=own", &[])?, "made");
    for (variables, hint) in [
        (&[("PGSERVICE", "absent")][..], "no service file defines"),
        (&[("PGSERVICE", "typo")], "line 9"),
        (&[("PGSERVICE", "nested")], "line 11"),
        (&[("PGSERVICE", "system"), ("PGSERVICEFILE", "no/such/file")], "no/such/file"),
        (&[("PGTARGETSESSIONATTRS", "standby")], "not a standby"),
        (&[("PGOPTIONS", "-c default_transaction_read_only=on")], "does not allow writes"),
        (&[("PGGSSENCMODE", "require")], "gssencmode"),
        (&[("PGREQUIREAUTH", "scram-sha-256")], "PGREQUIREAUTH"),
    ] {
        let outcome = run("", "", variables)?;
        assert!(outcome.contains(hint), "{variables:?}: {outcome}");
    }
    Ok(())
}

#[test]
fn the_first_line_that_fits_in_a_private_password_file_gives_the_password() -> Result<()> {
    let server = need!(Server::own());
    let home = tempfile::tempdir()?;
    server.sql(r"CREATE ROLE app SUPERUSER LOGIN PASSWORD 'a:b\c '")?;
    let file = home.path().join(".pgpass");
    let lines = format!(
        "\u{feff}#*:*:*:*:wrong\r\n\r\n*:1:*:*:wrong\r\n*:*:other:*:wrong\r\n\\*:*:*:*:wrong\r\n*:*:*:other:wrong\r\n\
        {}:postgres:app:a\\:b\\\\c :ignored\r\n*:*:*:*:wrong\r\n",
        server.address()
    );
    fs::write(&file, lines)?;
    let place = "postgres://app@/postgres";

    fs::set_permissions(&file, Permissions::from_mode(0o640))?;
    let outcome = init(&server, home.path(), place, &[])?;
    assert!(outcome.contains("chmod 600"), "{outcome}");

    fs::set_permissions(&file, Permissions::from_mode(0o600))?;
    assert_eq!(init(&server, home.path(), place, &[])?, "made");
    assert!(init(&server, home.path(), place, &[("PGPASSWORD", "wrong")])?.contains("authentication failed"));
    assert_eq!(init(&server, server.folder(), place, &[("PGPASSFILE", &file.to_string_lossy())])?, "made");
    Ok(())
}

#[test]
fn parameters_that_change_nothing_of_what_is_promised_are_accepted() -> Result<()> {
    let place = need!(Server::shared()).place();
    Ledger::init(&place)?;
    for parameters in [
        "target_session_attrs=primary",
        "target_session_attrs=prefer-standby",
        "gssencmode=disable",
        "gssencmode=prefer&krbsrvname=postgres",
        "keepalives_count=3&keepalives_idle=0&tcp_user_timeout=60000",
        "client_encoding=LATIN1&fallback_application_name=app",
        "connect_timeout=0",
        "load_balance_hosts=random",
        "sslsni=0&sslcompression=0&ssl_min_protocol_version=TLSv1.3",
    ] {
        Ledger::open(format!("{place}&{parameters}")).context(parameters)?;
    }
    Ok(())
}
