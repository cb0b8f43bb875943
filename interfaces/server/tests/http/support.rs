//! A server on a port of its own, and a client plain enough to misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
use turnledger::prelude::*;
use turnledger_server::{Scope, Server, Settings, Stopper, TokenFile};

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Served {
    pub(crate) ledger: Ledger,
    pub(crate) tokens: TokenFile,
    pub(crate) folder: TempDir,
    pub(crate) link: String,
    address: SocketAddr,
    stopper: Stopper,
    running: Option<JoinHandle<turnledger_server::Result<()>>>,
}

impl Served {
    /// A ledger in memory with the Goal `g`, which has 100 tokens to spend.
    pub(crate) fn new() -> Self {
        Self::with(Ledger::in_memory(), Settings::default())
    }

    pub(crate) fn with(ledger: Ledger, settings: Settings) -> Self {
        let (folder, ledger) = (tempfile::tempdir().unwrap(), ledger.acting_as("owner:ada"));
        ledger.send(BudgetSet::new("b", "tokens", 100)).unwrap().accepted().unwrap();
        ledger.send(GoalOpen::new("g", "Ship it").budgets(["b"])).unwrap().accepted().unwrap();
        let tokens = TokenFile::new(folder.path().join("tokens"), ledger.journal().origin().unwrap().ledger);
        let settings = Settings { address: (Ipv4Addr::LOCALHOST, 0).into(), ..settings };
        let server = Server::bind(ledger.clone(), tokens.clone(), settings).unwrap();
        let (address, stopper) = (server.address(), server.stopper());
        let link = server.console_link("owner:ada".into()).unwrap();
        Self { ledger, tokens, folder, link, address, stopper, running: Some(thread::spawn(|| server.run())) }
    }

    /// A client with a new token.
    pub(crate) fn client(&self, actor: &str) -> Client {
        self.within(actor, Scope::all_goals())
    }

    pub(crate) fn scoped(&self, actor: &str, goals: &[&str]) -> Client {
        self.within(actor, Scope::only(goals.iter().copied()).unwrap())
    }

    pub(crate) fn within(&self, actor: &str, scope: Scope) -> Client {
        self.bearer(&self.tokens.create(actor.into(), scope).unwrap().1)
    }

    pub(crate) fn bearer(&self, secret: &str) -> Client {
        self.stranger().with("Authorization", &format!("Bearer {secret}"))
    }

    pub(crate) fn stranger(&self) -> Client {
        Client { address: self.address, headers: format!("Host: {}\r\n", self.address) }
    }

    pub(crate) fn head(&self) -> Seq {
        self.ledger.head().unwrap().seq
    }

    pub(crate) fn open_goal(&self, goal: &str) {
        self.ledger.send(GoalOpen::new(goal, "Another")).unwrap().accepted().unwrap();
    }

    pub(crate) fn stop(&mut self) -> turnledger_server::Result<()> {
        self.stopper.stop();
        self.running.take().map_or(Ok(()), |running| running.join().unwrap())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

#[derive(Clone)]
pub(crate) struct Client {
    address: SocketAddr,
    headers: String,
}

impl Client {
    pub(crate) fn with(&self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..*self }
    }

    pub(crate) fn connect(&self) -> Connection {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Connection(BufReader::new(stream))
    }

    /// Sends a request's line and headers.
    pub(crate) fn begin(&self, line: &str) -> Connection {
        let mut connection = self.connect();
        connection.write(format!("{line} HTTP/1.1\r\n{}\r\n", self.headers));
        connection
    }

    pub(crate) fn get(&self, path: &str) -> Response {
        self.begin(&format!("GET {path}")).response()
    }

    pub(crate) fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Response {
        let mut connection =
            self.with("Content-Length", &body.as_ref().len().to_string()).begin(&format!("POST {path}"));
        connection.write(body);
        connection.response()
    }

    pub(crate) fn send(&self, command: Value) -> Response {
        self.post("/v1/commands", command.to_string())
    }

    /// Sends commands, each of which must be accepted.
    pub(crate) fn accept(&self, commands: impl IntoIterator<Item = Value>) {
        for command in commands {
            let response = self.send(command);
            assert_eq!(response.status, 200, "{}", response.text);
        }
    }

    /// Opens the event stream, and reads as far as its first id.
    pub(crate) fn follow(&self, query: &str) -> Connection {
        let mut stream = self.begin(&format!("GET /v1/events{query}"));
        assert_eq!(stream.response().status, 200);
        while !stream.line().unwrap().starts_with("id: ") {}
        stream
    }
}

pub(crate) struct Connection(BufReader<TcpStream>);

impl Connection {
    pub(crate) fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// The next line, unless the server has closed the connection.
    pub(crate) fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        match self.0.read_line(&mut line) {
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionReset => None,
            read => (read.unwrap() > 0).then(|| line.trim_end().into()),
        }
    }

    pub(crate) fn response(&mut self) -> Response {
        let status = self.line().expect("a response").split(' ').nth(1).unwrap().parse().unwrap();
        let headers: Vec<_> = std::iter::from_fn(|| self.line().filter(|line| !line.is_empty())).collect();
        let length = headers.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        self.0.read_exact(&mut body).unwrap();
        let text = String::from_utf8(body).unwrap();
        Response { status, headers: headers.join("\n"), json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// The next record of a stream, unless that has ended.
    pub(crate) fn event(&mut self) -> Option<Value> {
        let mut lines = std::iter::from_fn(|| self.line());
        lines.find_map(|line| line.strip_prefix("data: ").map(|data| serde_json::from_str(data).unwrap()))
    }
}

#[derive(Debug)]
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: String,
    pub(crate) text: String,
    pub(crate) json: Value,
}

impl Response {
    pub(crate) fn refusal(&self) -> (u16, &str) {
        (self.status, self.json["refusal"]["code"].as_str().unwrap_or("none"))
    }
}

pub(crate) fn admit(tokens: u64) -> Value {
    json!({ "op": "turn.admit", "goal": "g", "reserve": { "tokens": tokens } })
}

pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "this never happened: {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
