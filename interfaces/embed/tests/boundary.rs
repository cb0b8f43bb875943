//! Whatever a call meets, it gives an answer, and the connection goes on working.

use serde_json::Value;
use turnledger_embed::{Answer, Call, Connection};

/// The code of a call's failure. Its wait, if it has one, panics.
fn failure(connection: &Connection, method: &str, argument: &str) -> Option<Value> {
    let call = Call { method, argument, actor: Some("owner:me") };
    let Answer::Failure(failure) = connection.call(call, &mut || panic!("on purpose")) else { return None };
    Some(serde_json::to_value(failure).unwrap()["code"].take())
}

#[test]
fn a_panic_is_a_failure_of_that_call_alone() {
    let connection = Connection::default();
    assert_eq!(failure(&connection, "in_memory", "{}"), None);
    assert_eq!(failure(&connection, "records", r#"{"start": 2}"#), Some("internal".into()));
    assert_eq!(failure(&connection, "send", r#"{"op": "tick"}"#), None);
}

#[test]
fn an_argument_that_makes_no_sense_is_invalid() {
    let connection = Connection::default();
    assert_eq!(failure(&connection, "in_memory", "{}"), None);
    for method in ["send", "preview", "view", "batch", "records", "agenda", "export", "turn.begin", "turn.end", "none"]
    {
        for argument in ["", "7", "[7]", r#"{"id": -1, "start": -1}"#] {
            assert_eq!(failure(&connection, method, argument), Some("invalid".into()), "{method} {argument}");
        }
    }
}
