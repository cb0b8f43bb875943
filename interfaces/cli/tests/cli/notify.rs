//! `--notify`, to a webhook and to a program of the test's own.

use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;

use serde_json::Value;

use crate::mock::http::Connection;
use crate::support::{Site, json_lines};

/// A webhook that fails its first request. It gives its URL, and every body that it gets.
fn webhook() -> (String, mpsc::Receiver<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/hook-secret", listener.local_addr().unwrap());
    let (heard, bodies) = mpsc::channel();
    thread::spawn(move || {
        for (number, stream) in listener.incoming().enumerate() {
            let mut connection = Connection::new(stream.unwrap());
            heard.send(connection.message().unwrap().json()).unwrap();
            let status = if number == 0 { "HTTP/1.1 500 No" } else { "HTTP/1.1 200 OK" };
            connection.send(status, &["connection: close"], b"").unwrap();
        }
    });
    (url, bodies)
}

#[test]
fn a_webhook_hears_of_a_need_until_it_takes_it_and_always_under_one_id() {
    let site = Site::live();
    let (url, bodies) = webhook();
    site.ok("turnledger goal open --goal g --objective x
        turnledger todo add --goal g --todo ok --class user_gate --text '<!channel> Ship & go?'");
    let work = format!("turnledger work g --usd 1 --reserve usd=0.90 --check true --notify {url} -- true");
    for _ in 0..2 {
        let ran = site.run(&work);
        assert!(ran.status == 1 && !ran.stderr.contains("hook-secret"), "{ran:?}");
    }
    let heard: Vec<Value> = bodies.try_iter().collect();
    assert!(heard.len() == 3 && heard.iter().all(|body| *body == heard[0]), "{heard:?}");
    assert_eq!(heard[0]["text"], "Goal g needs you (gate ok): &lt;!channel&gt; Ship &amp; go?");

    site.ok(&format!("turnledger todo complete --goal g --todo ok --evidence Yes; {work}"));
    assert_eq!(bodies.try_iter().last().unwrap()["kind"], "completion");
}

#[test]
fn serve_tells_a_program_of_needs_and_warnings_and_of_what_was_completed_while_it_was_down() {
    let site = Site::live();
    site.ok(r#"
        serve() { turnledger serve --listen 127.0.0.1:0 --notify 'cat >> told' > /dev/null & }
        await() { for _ in $(seq 1200); do [ "$(grep -c "$1" told)" = "$2" ] && return; sleep 0.05; done; exit 1; }
        trap 'kill $(jobs -p); wait' EXIT
        touch told
        turnledger budget set --budget b --unit tokens --limit 10
        turnledger goal open --goal g --objective x --budgets b
        serve
        turnledger hold place --goal g --kind user --reason Lunch; await Lunch 1
        turnledger resume g; turnledger hold place --goal g --kind user --reason Lunch; await Lunch 2
        turnledger resume g
        turnledger exec g --reserve tokens=9 -- true; await warning 1
        kill $!; wait
        turnledger work g --reserve tokens=1 --check true -- true
        serve
        await completion 1
    "#);
    let told = json_lines(&site.read("told"));
    assert_ne!(told[0]["id"], told[1]["id"]);
    assert_eq!(told[2]["text"], "Budget b has spent 9 of 10 tokens.");
}
