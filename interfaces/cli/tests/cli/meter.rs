//! `exec --meter`, `serve --meter` and `prices`, with `curl` for an agent and a mock for the provider.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::mock::Mock;
use crate::mock::http::Connection;
use crate::support::{Ran, Site, eventually};

const EXEC: &str = "turnledger exec g --meter --price m=3/15";
/// `chat CAP [CURL'S FLAGS]` and `messages …` print the status of one request.
const CLIENT: &str = r#"#!/bin/bash
post() { curl -s -o answer -w '%{http_code}\n' "$1" -d "{\"model\":\"${MODEL:-m}\",\"max_tokens\":$2}" "${@:3}"; }
chat() { post "$OPENAI_BASE_URL/chat/completions" "$@" -H "authorization: Bearer ${OPENAI_API_KEY:-own}"; }
messages() { post "$ANTHROPIC_BASE_URL/v1/messages" "$@" -H "x-api-key: ${ANTHROPIC_API_KEY:-own}"; }
"#;

/// A Goal that may spend ten cents, and the script `./agent`.
struct Bench {
    site: Site,
    mock: Mock,
}

impl Bench {
    fn new(agent: &str) -> Self {
        let site = Site::live();
        site.write("script", format!("{CLIENT}{agent}\n"));
        site.ok("
            install -m 755 script agent
            turnledger budget set --budget cash --unit usd_micros --limit 100000
            turnledger goal open --goal g --objective 'Ship it' --budgets cash
        ");
        Self { site, mock: Mock::start() }
    }

    /// A script whose providers are both the mock. Only OpenAI's key is set.
    fn script(&self, script: &str) -> String {
        let url = self.mock.url();
        format!("export OPENAI_BASE_URL={url}/v1 ANTHROPIC_BASE_URL={url} OPENAI_API_KEY=sk-dummy; {script}")
    }

    fn run(&self, script: &str) -> Ran {
        self.site.run(&self.script(script))
    }

    fn exec(&self, flags: &str) -> Ran {
        self.run(&format!("{EXEC} {flags} -- ./agent"))
    }

    fn spent(&self) -> Value {
        self.site.show("budget --budget cash")["spent"].take()
    }
}

#[test]
fn a_loop_stops_at_its_cap_though_the_agent_ignores_refusals() {
    let bench = Bench::new("chat 2000; messages 2000; chat 9000; messages 9000; chat 9000; exit 0");
    let ran = bench.run(&format!("while {EXEC} -- ./agent; do :; done"));
    assert_eq!(ran.stdout, "200\n200\n200\n402\n400\n", "{ran:?}");
    assert_eq!(ran.stderr.matches("call refused: Budget cash has").count(), 1, "{ran:?}");
    assert!(ran.stderr.contains("was lowered to") && ran.stderr.contains("3 calls cost "), "{ran:?}");
    assert!((99_000..=100_000).contains(&bench.mock.bill()));
    assert_eq!(bench.spent(), bench.mock.bill());
    assert_eq!(bench.site.show("settlements")["estimated"], json!({}));
    bench.site.ok("turnledger verify; turnledger replay");
}

#[test]
fn the_key_stays_with_the_meter_and_an_own_login_passes() {
    let bench = Bench::new(
        r#"env > seen; chat 9; messages 9
        OPENAI_API_KEY=guess chat 9; ANTHROPIC_BASE_URL=${ANTHROPIC_BASE_URL%/*}/guess messages 9"#,
    );
    let ran = bench.exec("");
    assert_eq!((ran.status, &*ran.stdout), (0, "200\n200\n401\n401\n"), "{ran:?}");
    let [chat, messages] = &bench.mock.requests()[..] else { panic!("two are forwarded") };
    assert_eq!((chat.header("authorization"), messages.header("x-api-key")), ("Bearer sk-dummy", "own"));
    assert_eq!(messages.start, "POST /v1/messages HTTP/1.1");
    assert!(bench.site.read("seen").contains("OPENAI_API_KEY=tlm_"));
    assert!(!(bench.site.read("seen") + &ran.stderr + &bench.site.ok("turnledger export")).contains("sk-dummy"));
}

#[test]
fn an_error_that_quotes_the_key_loses_it() {
    let bench = Bench::new("chat 9 -H 'x-mock: 401'");
    assert_eq!(bench.exec("").stdout, "401\n");
    assert_eq!(bench.site.read("answer"), r#"{"error":"theirsBearer [key]"}"#);
}

#[test]
fn nothing_is_charged_twice() {
    let bench =
        Bench::new(r#"chat 9; echo '{"usd_micros": 5000, "usd": 1, "tokens": 9, "files": 2}' > "$TURNLEDGER_USAGE""#);
    for flags in ["--reserve usd_micros=5", "--reserve output_tokens=5", "--labels model=x"] {
        assert_eq!(bench.exec(flags).status, 2, "{flags}");
    }
    let turn = bench.site.json(&bench.script(&format!("{EXEC} --json -- ./agent | tail -n +2")));
    assert_eq!(turn["result"]["debits"], json!({ "files": 2, "turns": 1 }));
    assert_eq!(bench.spent(), bench.mock.bill());
}

#[test]
fn a_command_that_goes_round_the_meter_ends_the_loop_unless_it_reports() {
    let bench = Bench::new(r#"[ -z "$REPORT" ] || echo '{"usd_micros": 70}' > "$TURNLEDGER_USAGE""#);
    let ran = bench.exec("");
    assert!(ran.status == 1 && ran.stderr.contains("made no call through the meter"), "{ran:?}");
    assert_eq!(bench.run(&format!("REPORT=1 {EXEC} -- ./agent")).status, 0);
    assert_eq!(bench.spent(), 70);
}

#[test]
fn nothing_starts_on_a_budget_that_is_used_up() {
    let bench = Bench::new("echo started");
    bench.site.ok("turnledger budget set --budget cash --unit usd_micros --limit 0");
    let ran = bench.exec("");
    assert!(ran.status == 1 && ran.stdout.is_empty() && ran.stderr.contains("budget_exhausted"), "{ran:?}");
    assert!(bench.run("turnledger exec g -- ./agent").stderr.contains("exec --meter"));
}

#[test]
fn a_refusal_that_time_will_mend_exits_75() {
    let bench = Bench::new("chat 300; chat 300");
    bench.site.ok("turnledger budget set --budget hour --unit output_tokens --limit 400 --window 1h --all-goals");
    assert_eq!(bench.exec("").status, 75);
}

#[test]
fn a_hold_refuses_the_next_call() {
    let bench = Bench::new(
        "trap '' TERM; chat 9; turnledger hold place --by owner:ada --goal g --kind user --reason Stop >&2; chat 9",
    );
    let ran = bench.exec("--grace 1m");
    assert!(ran.status == 1 && ran.stdout == "200\n400\n" && ran.stderr.contains("[held]"), "{ran:?}");
}

#[test]
fn a_wrong_bound_is_told() {
    let bench = Bench::new("chat 100 -H 'x-mock: over'");
    assert!(bench.exec("").stderr.contains("bound was wrong"));
    assert_eq!(bench.spent(), bench.mock.bill());
}

#[test]
fn the_call_of_a_killed_meter_expires_charged_its_reservation() {
    let bench = Bench::new("chat 1000 -H 'x-mock: pause'");
    let mut exec = bench.site.shell(&bench.script(&format!("exec {EXEC} --ttl 5s -- ./agent"))).spawn().unwrap();
    eventually("the request is forwarded", || bench.mock.bill() > 0);
    exec.kill().unwrap();
    exec.wait().unwrap();
    eventually("the call expires", || bench.spent().as_u64() >= Some(bench.mock.bill()));
}

#[test]
fn the_command_that_a_refusal_names_gives_a_model_its_price() {
    let bench = Bench::new("MODEL=novel chat 9");
    let ran = bench.exec("");
    assert!(ran.status == 1 && ran.stderr.contains("turnledger prices set novel=IN/OUT"), "{ran:?}");
    assert_eq!(bench.site.run("turnledger --by agent:a prices set novel=0/0").status, 2);
    bench.site.ok("turnledger prices set novel=3/15");
    assert_eq!(bench.exec("").status, 0);
    assert_eq!(bench.spent(), bench.mock.bill());
}

#[test]
fn a_newer_table_comes_from_a_url_or_a_file() {
    let bench = Bench::new("");
    let table = |rate: u64| {
        let model = json!({ "id": "a", "match": { "equals": "a" }, "prices": { "input_mtok": rate } });
        json!([{ "id": "p", "name": "P", "api_pattern": "p", "model_match": { "equals": "a" }, "models": [model] }])
    };
    bench.mock.answer_with(&[], table(1).to_string());
    bench.site.write("table.json", table(2).to_string());
    for (source, rate) in [(bench.mock.url(), 1.0), ("table.json".into(), 2.0)] {
        bench.site.ok(&format!("turnledger prices update {source}"));
        assert_eq!(bench.site.json("turnledger --json prices show a")["price"]["input"], rate);
    }
}

#[test]
fn codex_and_pi_are_given_the_meter_in_their_arguments() {
    let bench = Bench::new(r#"printf '%s\n' "$@"; [ "$1" != --extension ] || cat "$2""#);
    bench.site.ok("cp agent codex; cp agent pi");
    let codex = bench.run(&format!("{EXEC} -- ./codex exec hi")).stdout;
    assert!(codex.contains(r#"base_url="http://127.0.0.1:"#) && codex.ends_with("exec\nhi\n"), "{codex}");
    assert!(bench.run(&format!("{EXEC} -- ./pi -p hi")).stdout.contains("registerProvider"));
    let in_script = bench.run(&format!("PATH=$PATH:$PWD {EXEC} -- sh -c 'codex exec \"a b\"'")).stdout;
    assert!(in_script.contains(r#"{name="Turnledger",base_url="#) && in_script.ends_with("exec\na b\n"), "{in_script}");
    assert_eq!(bench.site.ok("ls tmp"), "");
}

/// `serve --meter`, until it is dropped.
struct Served {
    server: Child,
    said: Value,
}

impl Served {
    fn start(bench: &Bench) -> Self {
        let serve = "exec turnledger --json serve --listen 127.0.0.1:0 --meter 127.0.0.1:0 --price m=3/15";
        let mut server = bench.site.shell(&bench.script(serve)).stdout(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, said: serde_json::from_str(&said).unwrap() }
    }

    /// Begins a request to its `meter` or its `url`.
    fn post(&self, to: &str, path: &str, token: &str, headers: &[&str], body: &Value) -> Connection {
        let mut connection = Connection::to(self.said[to].as_str().unwrap()["http://".len()..].parse().unwrap());
        let key = format!("authorization: Bearer {}", token.trim());
        connection.post(path, &[&[&*key], headers].concat(), body.to_string().as_bytes());
        connection
    }

    fn chat(&self, token: &str, headers: &[&str]) -> Connection {
        self.post("meter", "/v1/chat/completions", token, headers, &json!({ "model": "m", "max_tokens": 300 }))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
fn a_token_is_the_api_key_and_gives_the_goal_and_labels() {
    let bench = Bench::new("");
    let Bench { site, mock } = &bench;
    site.ok("turnledger budget set --budget each --unit output_tokens --limit 300 --each label:customer --all-goals");
    let token = |flags: &str| site.ok(&format!("turnledger token create {flags}"));
    let [acme, zeta] = ["acme", "zeta"].map(|it| token(&format!("agent:shop --goals g --labels customer={it}")));
    let served = Served::start(&bench);
    let status = |token: &str, headers: &[&str]| served.chat(token, headers).message().unwrap().status();

    for stranger in ["tlk_guess".into(), token("agent:any --all-goals"), token("reader:r --goals g")] {
        assert_eq!(status(&stranger, &[]), 401);
    }
    for labels in ["customer=zeta", "model=cheap", "bare"] {
        assert_eq!(status(&acme, &[&format!("turnledger-labels: {labels}")]), 400);
    }
    assert_eq!(status(&acme, &["turnledger-labels: feature=search, user=17"]), 200);
    let forwarded = mock.last_request();
    assert_eq!((forwarded.header("authorization"), forwarded.header("turnledger-labels")), ("Bearer sk-dummy", ""));
    assert_eq!((status(&acme, &[]), status(&zeta, &[])), (400, 200));

    let call = &site.show("settlements")["turns"][0];
    assert_eq!(call["labels"], json!({ "customer": "acme", "feature": "search", "model": "m", "user": "17" }));
    assert_eq!((&call["agent"], bench.spent()), (&json!("agent:shop"), json!(mock.bill())));
    site.ok(&format!("turnledger token revoke {zeta}"));
    assert_eq!(status(&zeta, &[]), 401);
}

#[test]
fn a_bearer_cannot_settle_its_own_call() {
    let bench = Bench::new("");
    let token = bench.site.ok("turnledger token create agent:shop --goals g");
    let served = Served::start(&bench);
    let mut call = served.chat(&token, &["x-mock: pause"]);
    eventually("the request is forwarded", || bench.mock.bill() > 0);
    let id = bench.site.ok("turnledger export | grep -o 'meter:[0-9a-f]*-0' | head -n 1");
    let spend =
        json!({ "op": "turn.spend", "goal": "g", "turn": id.trim(), "usage": { "usd_micros": 0, "tokens": 0 } });
    assert_eq!(served.post("url", "/v1/commands", &token, &[], &spend).message().unwrap().status(), 403);
    bench.mock.release();
    assert_eq!(call.message().unwrap().status(), 200);
    assert_eq!(bench.spent(), bench.mock.bill());
}
