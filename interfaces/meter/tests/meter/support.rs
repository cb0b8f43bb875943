//! A ledger, a mock provider, and a meter between them.

#![allow(dead_code, reason = "the benchmark uses only a part")]

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use turnledger::prelude::*;
use turnledger_meter::Prices;
use turnledger_meter::proxy::{Access, Credentials, Denial, Meter, Notice, Pass, Payer, Upstreams};

use crate::mock::Mock;
use crate::mock::http::{Connection, Message};

pub(crate) const CHAT: &str = "/v1/chat/completions";
pub(crate) const RESPONSES: &str = "/v1/responses";
pub(crate) const MESSAGES: &str = "/v1/messages";
pub(crate) const PATHS: [&str; 3] = [CHAT, RESPONSES, MESSAGES];

pub(crate) struct Rig {
    pub(crate) meter: Meter,
    pub(crate) mock: Mock,
    pub(crate) ledger: Ledger,
    _folder: TempDir,
}

struct Anyone(Payer);

impl Access for Anyone {
    fn pass(&self, _: &Credentials<'_>) -> Result<Pass, Denial> {
        Ok(Pass { payer: self.0.clone(), keys: None })
    }

    fn notice(&self, _: Notice<'_>) {}
}

impl Rig {
    /// With a budget of so many micro-dollars.
    pub(crate) fn new(limit: u64) -> Self {
        Self::with(BudgetSet::new("cap", "usd_micros", limit))
    }

    /// With Goal `g` under this budget, which is called `cap`.
    pub(crate) fn with(budget: BudgetSet) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger::init(folder.path()).unwrap().acting_as("owner:o");
        ledger.execute(budget).unwrap();
        ledger.execute(GoalOpen::new("g", "Answer").budgets(["cap"])).unwrap();
        let mock = Mock::start();
        Self { meter: meter(&ledger, &mock.url()), mock, ledger, _folder: folder }
    }

    /// Sends a request, and leaves its answer unread.
    pub(crate) fn begin(&self, path: &str, mode: &str, body: &Value) -> Connection {
        let mut connection = Connection::to(self.meter.address());
        connection.post(path, &[&format!("x-mock: {mode}")], body.to_string().as_bytes());
        connection
    }

    pub(crate) fn post(&self, path: &str, mode: &str, body: &Value) -> Message {
        self.begin(path, mode, body).message().unwrap()
    }

    pub(crate) fn budget(&self) -> BudgetBalance {
        self.ledger.view(BudgetView::new("cap")).unwrap()
    }

    pub(crate) fn spent(&self) -> u64 {
        self.budget().spent.try_into().unwrap()
    }

    /// Every record, as JSON.
    pub(crate) fn records(&self) -> Vec<Value> {
        let entry = |seq| serde_json::to_value(self.ledger.entry(seq).unwrap().exported()).unwrap();
        (1..=self.ledger.head().unwrap().seq).map(entry).collect()
    }

    /// The view of the call that was admitted last.
    pub(crate) fn last_call(&self) -> Value {
        let events = (1..=self.ledger.head().unwrap().seq)
            .flat_map(|seq| self.ledger.entry(seq).unwrap().record.events().to_vec());
        let mut calls = events.filter_map(|event| match event {
            Event::TurnAdmitted(admitted) => Some(admitted.turn),
            _ => None,
        });
        serde_json::to_value(self.ledger.view(TurnView::new("g", calls.next_back().unwrap())).unwrap()).unwrap()
    }
}

/// A meter for Goal `g`. The model `m` costs what the mock bills, and `local` nothing.
pub(crate) fn meter(ledger: &Ledger, upstream: &str) -> Meter {
    let prices = Prices::bundled().with(["m=3/15", "local=0/0"].map(|price| price.parse().unwrap()));
    let upstreams =
        Upstreams::new(|name| Some(format!("{upstream}{}", if name.starts_with("OPENAI") { "/v1" } else { "" })));
    let access = Anyone(Payer::on_goal(ledger, &"g".into(), None, Span::minutes(5)));
    Meter::start(([127, 0, 0, 1], 0).into(), prices, upstreams.unwrap(), Arc::new(access)).unwrap()
}

/// A short request to the model `m`.
pub(crate) fn request(path: &str, cap: u64, is_streamed: bool) -> Value {
    let messages = json!([{ "role": "user", "content": "Say something private." }]);
    match path {
        RESPONSES => json!({ "model": "m", "input": messages, "max_output_tokens": cap, "stream": is_streamed }),
        _ => json!({ "model": "m", "messages": messages, "max_tokens": cap, "stream": is_streamed }),
    }
}

/// A request with these fields over its own.
pub(crate) fn with(mut request: Value, fields: Value) -> Value {
    request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    request
}

pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "this never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
