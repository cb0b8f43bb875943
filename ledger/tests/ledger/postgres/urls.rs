//! URLs that are wrong, and what is said of them.

use std::net::TcpListener;

use anyhow::Result;
use turnledger::journal::Journal;
use turnledger::place::without_password;
use turnledger::prelude::*;

#[test]
fn a_wrong_url_is_refused_before_anything_is_tried_and_shows_no_part_of_a_password() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let cases = [
        ("mysql://app:hunter@HOST/db", "must start with postgres://"),
        ("postgres:/app:hunter@HOST/db", "must start with postgres://"),
        ("host=HOST password=hunter", "must start with postgres://"),
        ("postgres://app:12/hunter@HOST/db", "%2F"),
        ("postgres://app:hunter?hunter@HOST/db", "%3F"),
        ("postgres://HOST/db?password=hunter@hunter", "%40"),
        ("postgres://HOST/db&password=hunter", "after a ?"),
        ("postgres://app:hunter/db", "port"),
        ("postgres://app:%FFhunter@HOST/db", "escape"),
        ("postgres://HOST/db?password=hunter&hunter=hunter", "what follows the password"),
        ("postgres://HOST/db?password=hunter&hunter", "no ="),
        ("postgres://app:hunter@HOST/db?ledgr=acme", "ledgr is none of"),
        ("postgres://app:hunter@HOST/db?ledger=a&ledger=b", "twice"),
        ("postgres://app:hunter@HOST/db?ledger=", "1 to 200 bytes"),
        ("postgres://app:hunter@HOST/db?stall_timeout=0", "1 to 3600"),
        ("postgres://app:hunter@HOST/db?connect_timeout=soon", "connect_timeout"),
        ("postgres://app:hunter@HOST/db?sslmode=verify_full", "sslmode must be"),
        ("postgres://app:hunter@HOST/db?sslmode=require&sslrootcert=system", "verify-full"),
        ("postgres://app:hunter@HOST/db?sslmode=require&sslrootcert=no/such/file", "no/such/file"),
    ];
    for (url, hint) in cases {
        let url = url.replace("HOST", &listener.local_addr()?.to_string());
        for error in
            [Ledger::init(&url).unwrap_err(), Ledger::open(&url).unwrap_err(), Journal::open(&url).unwrap_err()]
        {
            assert!(matches!(&error, Error::BadPlace(problem) if problem.contains(hint)), "{url}: {error}");
            assert!(!format!("{error:?} {:?}", without_password(&url)).contains("hunter"), "{url}: {error}");
        }
    }
    listener.set_nonblocking(true)?;
    assert!(listener.accept().is_err());
    Ok(())
}

#[test]
fn a_server_that_never_answers_is_given_up_on() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let error = Ledger::open(format!("postgres://app:hunter@{address}/db?connect_timeout=1")).unwrap_err();
    let Error::Storage(error) = error else { panic!("{error}") };
    assert_eq!(error.to_string(), format!("postgres://app@{address}/db?connect_timeout=1: no answer within 1 s"));
    assert_eq!(error.kind(), std::io::ErrorKind::TimedOut);
    Ok(())
}
