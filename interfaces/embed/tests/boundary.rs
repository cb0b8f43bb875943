//! Whatever a call meets, it gives an answer, and the connection goes on working.

use serde_json::{Value, json};
use turnledger_embed::{Answer, AnswerQueue, Call, Connection};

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

#[test]
fn an_awaited_command_does_not_wait_for_an_earlier_long_view() {
    let folder = tempfile::tempdir().unwrap();
    let connection = Connection::default();
    assert_eq!(failure(&connection, "init", &json!({ "place": folder.path() }).to_string()), None);
    let mut commands = vec![json!({ "op": "goal.open", "goal": "g", "objective": "Ship it" })];
    commands.resize(20_002, json!({ "op": "turn.admit", "goal": "g", "by": "host:h" }));
    assert_eq!(failure(&connection, "batch", &Value::from(commands).to_string()), None);

    // The view reads 20,000 Turns, and is given first. Sharing its turn, the command could never be answered first.
    let overtakes = || {
        let queue = AnswerQueue::new(|| ());
        let submit = |method, argument, ticket| {
            connection.submit(Call { method, argument, actor: Some("owner:me") }, &queue, ticket);
        };
        submit("view", r#"{"view": "settlements"}"#, 1);
        submit("send", r#"{"op": "tick"}"#, 2);
        let mut tickets = Vec::new();
        while tickets.len() < 2 {
            tickets.extend(queue.take().into_iter().map(|(ticket, _)| ticket));
            std::thread::yield_now();
        }
        tickets == [2, 1]
    };
    assert!((0..10).any(|_| overtakes()));
}
