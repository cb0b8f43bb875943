//! Whatever goes wrong, the ledger holds no less than the bill.

use std::net::TcpListener;

use serde_json::json;

use crate::mock::http::Connection;
use crate::support::*;

#[test]
fn a_rejection_passes_through_and_costs_nothing() {
    let rig = Rig::new(1_000_000);
    for status in [307, 400, 401, 429, 500, 503, 529] {
        let answer = rig.post(MESSAGES, &status.to_string(), &request(MESSAGES, 100, true));
        assert_eq!((answer.status(), answer.header("retry-after")), (status, "7"));
        assert_eq!(answer.json(), json!({ "error": "theirs" }));
    }
    assert_eq!((rig.budget().spent, rig.budget().reserved), (0, 0));
}

#[test]
fn a_request_that_was_never_sent_costs_nothing() {
    let rig = Rig::new(1_000_000);
    // It is no TLS server, and holds the port so that nobody else answers there.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let meter = meter(&rig.ledger, &format!("https://user:hidden@{}", listener.local_addr().unwrap()));
    let mut connection = Connection::to(meter.address());
    connection.post(CHAT, &[], request(CHAT, 100, false).to_string().as_bytes());
    drop(listener.accept());
    let answer = connection.message().unwrap();
    assert!(answer.status() == 502 && !answer.text().contains("hidden"), "{}", answer.text());
    assert_eq!((rig.budget().spent, rig.budget().reserved), (0, 0));
}

#[test]
fn an_answer_with_no_known_bill_is_charged_its_reservation() {
    let rig = Rig::new(1_000_000);
    for path in PATHS {
        for (mode, is_streamed, status) in [
            ("502", false, 502),
            ("504", true, 504),
            ("524", false, 524),
            ("reset", false, 502),
            ("silent", false, 200),
            ("silent", true, 200),
        ] {
            assert_eq!(rig.post(path, mode, &request(path, 100, is_streamed)).status(), status);
            let call = rig.last_call();
            assert_eq!(call["estimated"], true, "{path} {mode}");
            for unit in ["usd_micros", "tokens"] {
                assert_eq!(call["debits"][unit], call["reserve"][unit], "{path} {mode}");
            }
        }
    }
    assert!(rig.spent() >= rig.mock.bill());
}

#[test]
fn a_broken_stream_breaks_for_the_caller_too_and_keeps_its_exact_input() {
    for path in PATHS {
        let rig = Rig::new(1_000_000);
        assert!(rig.begin(path, "break", &request(path, 100, true)).message().is_err());
        let call = rig.last_call();
        assert_eq!((&call["estimated"], &call["ref"]), (&json!(true), &json!("bill-1")));
        let expected = if path == MESSAGES { json!(rig.mock.bill()) } else { call["reserve"]["usd_micros"].clone() };
        assert_eq!(call["debits"]["usd_micros"], expected);
    }
}

#[test]
fn after_a_hang_up_the_meter_reads_on_for_the_true_bill() {
    for is_streamed in [false, true] {
        let rig = Rig::new(1_000_000);
        let connection = rig.begin(CHAT, "pause", &request(CHAT, 100, is_streamed));
        eventually("the request is forwarded", || rig.mock.bill() > 0);
        drop(connection);
        rig.mock.release();
        eventually("the call is settled", || rig.budget().reserved == 0);
        assert_eq!((rig.spent(), &rig.last_call()["estimated"]), (rig.mock.bill(), &json!(false)));
    }
}

#[test]
fn if_the_bill_does_not_come_soon_after_a_hang_up_the_reservation_is_charged() {
    let rig = Rig::new(1_000_000);
    let connections = [false, true].map(|is_streamed| rig.begin(CHAT, "pause", &request(CHAT, 100, is_streamed)));
    eventually("both are forwarded", || rig.mock.requests().len() == 2);
    let reserved = rig.budget().reserved;
    drop(connections);
    eventually("both are settled", || rig.budget().reserved == 0);
    assert_eq!(rig.budget().spent, reserved);
}

#[test]
fn a_meter_that_stops_settles_what_is_in_flight() {
    let rig = Rig::new(1_000_000);
    let meter = meter(&rig.ledger, &rig.mock.url());
    let mut connection = Connection::to(meter.address());
    connection.post(MESSAGES, &["x-mock: pause"], request(MESSAGES, 100, true).to_string().as_bytes());
    connection.head().unwrap();
    drop(meter);
    assert_eq!((rig.budget().reserved, rig.spent()), (0, rig.mock.bill()));
}

#[test]
fn a_bill_above_the_reservation_is_charged_in_full() {
    let rig = Rig::new(5000);
    assert_eq!(rig.post(CHAT, "over", &request(CHAT, 100, false)).status(), 200);
    assert!(rig.spent() == rig.mock.bill() && rig.spent() > 5000);
}
