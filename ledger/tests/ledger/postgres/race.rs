//! Four processes race for one budget, while they and their server are killed, frozen and cut.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;
use std::{env, io, process, thread};

use anyhow::{Result, ensure};
use turnledger::internal::Rebuild;
use turnledger::prelude::*;

use super::proxy::{Cut, Proxy};
use super::server::{Server, until};
use crate::common::with_a_budget;

const CALLERS: u64 = 4;
const PRICE: u64 = 10;
/// What the budget is raised by at each stage.
const RAISE: u64 = 100 * PRICE;

/// Pays for Turns until its input ends, and prints each receipt. No command has a key, and no admission names its Turn.
#[test]
#[ignore = "it is a process that the race starts"]
fn racer() -> Result<()> {
    let (Ok(place), Ok(name)) = (env::var("RACER_PLACE"), env::var("RACER_NAME")) else { return Ok(()) };
    let ledger = Ledger::open(place)?.acting_as(format!("host:{name}"));
    let input = thread::spawn(|| io::read_to_string(io::stdin()));
    let race = || -> Result<()> {
        while !input.is_finished() {
            let admitted = ledger.send(TurnAdmit::new("g").reserve([("tokens", PRICE)]).ttl(Span::hours(1)))?;
            println!("receipt {} {}", admitted.seq, admitted.hash);
            let Ok(Admission { turn, .. }) = admitted.result else {
                thread::sleep(Duration::from_millis(50));
                continue;
            };
            let paid = ledger.send(TurnWriteback::new("g", turn, TurnOutcome::Progress).usage([("tokens", PRICE)]))?;
            println!("receipt {} {}", paid.seq, paid.hash);
            ensure!(!paid.replayed && paid.result.is_ok());
        }
        Ok(())
    };
    thread::scope(|scope| {
        let callers: Vec<_> = (0..CALLERS).map(|_| scope.spawn(race)).collect();
        callers.into_iter().try_for_each(|caller| caller.join().unwrap())
    })
}

struct Racer {
    name: &'static str,
    process: Child,
    output: PathBuf,
}

impl Racer {
    fn start(name: &'static str, url: &str, server: &Server) -> Result<Self> {
        let output = server.folder().join(name);
        let process = process::Command::new(env::current_exe()?)
            .args(["--exact", "postgres::race::racer", "--ignored", "--nocapture"])
            .env("RACER_PLACE", format!("{url}?application_name={name}&stall_timeout=2&retry_timeout=120"))
            .envs([("RACER_NAME", name.as_ref()), ("TMPDIR", server.folder())])
            .stdin(Stdio::piped())
            .stdout(File::create(&output)?)
            .spawn()?;
        Ok(Self { name, process, output })
    }

    fn signal(&self, signal: &str) -> Result<()> {
        let kill = format!("kill -{signal} {}", self.process.id());
        ensure!(process::Command::new("sh").args(["-c", &kill]).status()?.success());
        Ok(())
    }

    /// Stops it at a moment when it holds the head.
    fn freeze(&self, server: &Server) -> Result<()> {
        let mut client = server.client()?;
        let holds = "SELECT FROM pg_stat_activity
            WHERE application_name = $1 AND state = 'idle in transaction' AND now() - state_change > '20 ms'";
        until("it was stopped with the head", || {
            self.signal("STOP")?;
            thread::sleep(Duration::from_millis(40));
            let is_holding = !client.query(holds, &[&self.name])?.is_empty();
            if is_holding { Ok(true) } else { self.signal("CONT").map(|()| false) }
        })
    }

    fn receipts(&self) -> Result<Vec<(Seq, Hash)>> {
        let receipt = |line: &str| {
            let (seq, hash) = line.split_once("receipt ")?.1.split_once(' ')?;
            Some((seq.parse().ok()?, hash.parse().ok()?))
        };
        Ok(fs::read_to_string(&self.output)?.lines().filter_map(receipt).collect())
    }

    fn goes_on(&self) -> Result<()> {
        let before = self.receipts()?.len();
        until("it went on", || Ok(self.receipts()?.len() > before + CALLERS as usize))
    }
}

impl Drop for Racer {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn four_processes_never_overspend_one_budget_or_leave_a_gap() -> Result<()> {
    let server = need!(Server::own());
    let proxy = Proxy::before(&server)?;
    let owner = with_a_budget(Ledger::init(format!("{}?retry_timeout=120", server.url))?, RAISE)?;
    let start = |name| Racer::start(name, &proxy.url, &server);
    let mut racers = ["a", "b", "c", "killed"].map(start).into_iter().collect::<Result<Vec<_>>>()?;
    let mut limit = RAISE;
    let mut raise = || {
        limit += RAISE;
        owner.send(BudgetSet::new("b", "tokens", limit)).map(drop)
    };
    let used_up = || until("the budget was used up", || Ok(owner.view(BudgetView::new("b"))?.available == 0));
    racers.iter().try_for_each(Racer::goes_on)?;

    raise()?;
    racers[3].freeze(&server)?;
    racers[3].process.kill()?;
    let killed = std::mem::replace(&mut racers[3], start("d")?);
    used_up()?;

    // This raise can be stored only once the frozen writer has been cut off.
    racers[0].freeze(&server)?;
    raise()?;
    racers[1].goes_on()?;
    racers[0].signal("CONT")?;
    used_up()?;

    raise()?;
    let cuts = [Cut::After, Cut::Before, Cut::Not].repeat(8).into_iter().chain([Cut::Halfway]);
    cuts.for_each(|cut| proxy.cut(cut, || ()));
    until("every cut was made", || Ok(proxy.has_cut_all()))?;
    used_up()?;

    raise()?;
    server.restart(|| Ok(()))?;
    used_up()?;

    racers.iter().try_for_each(Racer::goes_on)?;
    for racer in &mut racers {
        drop(racer.process.stdin.take());
        ensure!(racer.process.wait()?.success(), "{} got an error", racer.name);
    }
    let mut written = audit(&Ledger::open(&server.url)?, limit)?;
    for racer in racers.iter().chain([&killed]) {
        let mut records = written.remove(&format!("host:{}", racer.name)).unwrap_or_default();
        racer.receipts()?.into_iter().for_each(|(seq, hash)| assert_eq!(records.remove(&seq), Some(hash)));
        let most_unanswered = if racer.name == killed.name { CALLERS as usize } else { 0 };
        assert!(records.len() <= most_unanswered, "{} ran commands twice: {records:?}", racer.name);
    }
    Ok(())
}

/// Replays the journal, counts its admissions against the limit of their time, and gives each actor's records.
fn audit(ledger: &Ledger, last_limit: u64) -> Result<BTreeMap<String, BTreeMap<Seq, Hash>>> {
    let (mut rebuild, mut written) = (Rebuild::beside(&ledger.journal()), BTreeMap::<_, BTreeMap<_, _>>::new());
    let (mut limit, mut granted) = (0, 0);
    for (entry, seq) in ledger.journal().entries(1).zip(1..) {
        let Entry { hash, record } = entry?;
        assert_eq!((record.seq, rebuild.replay(&record)??), (seq, None));
        match record.command() {
            Some(Command::BudgetSet(_)) => limit += RAISE,
            Some(Command::TurnAdmit(_)) if record.is_accepted() => granted += PRICE,
            _ => {}
        }
        assert!(granted <= limit, "overspent at record {seq}");
        record
            .submission
            .into_iter()
            .for_each(|it| _ = written.entry(it.by.to_string()).or_default().insert(seq, hash));
    }
    let budget = ledger.view(BudgetView::new("b"))?;
    assert_eq!((granted, budget.spent + budget.reserved), (last_limit, last_limit.into()));
    Ok(written)
}
