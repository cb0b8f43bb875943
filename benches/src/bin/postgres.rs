//! 64 callers on one shared budget in PostgreSQL: Turnledger in 1, 2 and 4 processes, against a plain ledger in SQL that
//! takes one transaction for each command. Rounds are interleaved, and it prints the medians.
//!
//! Run it as `scripts/postgres run cargo run --release -p turnledger-benches --bin postgres`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, Child, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use postgres::{Client, NoTls};
use turnledger::prelude::*;
use turnledger_benches::{LIMIT, RESERVED, USED, median};

const CALLERS: usize = 64;
const ROUNDS: usize = 5;
const LENGTH: Duration = Duration::from_millis(1500);

/// The plain ledger at its best: each command is one call of a function, so its lock is never held across a round trip.
/// It checks ids and the budget, and keeps a log with no hash chain.
const PLAIN: &str = "
    CREATE TABLE budgets (id text PRIMARY KEY, cap bigint, spent bigint, reserved bigint);
    CREATE TABLE turns (id text PRIMARY KEY, agent text, reserved bigint, debit bigint);
    CREATE TABLE events (seq bigserial PRIMARY KEY, at timestamptz DEFAULT now(), kind text, turn text, amount bigint);
    CREATE FUNCTION admit(turn text, who text, amount bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO turns VALUES (turn, who, amount, NULL);
        INSERT INTO events (kind, turn, amount) VALUES ('admitted', turn, amount);
        UPDATE budgets SET reserved = reserved + amount WHERE id = 'shared' AND spent + reserved + amount <= cap;
        ASSERT FOUND;
    END $$;
    CREATE FUNCTION settle(turn text, who text, amount bigint) RETURNS void LANGUAGE plpgsql AS $$
    DECLARE held bigint; BEGIN
        UPDATE turns SET debit = amount WHERE id = turn AND agent = who AND debit IS NULL RETURNING reserved INTO STRICT held;
        INSERT INTO events (kind, turn, amount) VALUES ('settled', turn, amount);
        UPDATE budgets SET reserved = reserved - held, spent = spent + amount WHERE id = 'shared';
    END $$;";

fn main() -> Result<()> {
    let server = env::var("TURNLEDGER_TEST_POSTGRES").context("run this through scripts/postgres run")?;
    if let [name, first, count] = &env::args().skip(1).collect::<Vec<_>>()[..] {
        return host(&format!("{server}?ledger={name}"), first.parse()?, count.parse()?);
    }
    let round =
        |_| Ok([plain(&server, CALLERS)?, plain(&server, 4)?, ours(&server, 1)?, ours(&server, 2)?, ours(&server, 4)?]);
    let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    println!("| 64 callers, one budget | Commands a second | Against the faster plain ledger |\n|---|---|---|");
    let names = ["Plain, 64 connections", "Plain, a pool of 4", "1 process", "2 processes", "4 processes"];
    for (column, name) in names.into_iter().enumerate() {
        let rate = median(rounds.iter().map(|round| round[column]).collect());
        let ratio = median(rounds.iter().map(|round| round[column] / round[0].max(round[1])).collect());
        println!("| {name} | {rate:.0} | {ratio:.1}x |");
    }
    Ok(())
}

fn new_name() -> Result<String> {
    Ok(format!("bench_{}", SystemTime::UNIX_EPOCH.elapsed()?.as_nanos()))
}

/// Each caller pays for one Turn after another, for the length of a round. Gives the number of Turns.
fn race<Pay: FnMut(&str, &str) -> Result<()> + Send>(callers: Vec<Pay>, first: usize) -> Result<u64> {
    let start = Instant::now();
    let call = |mut pay: Pay, caller: usize| {
        let agent = format!("agent:{caller}");
        let turns = (0..).take_while(|_| start.elapsed() < LENGTH);
        turns.map(|turn| pay(&agent, &format!("t{caller}.{turn}")).map(|()| 1)).sum::<Result<u64>>()
    };
    thread::scope(|scope| {
        let spawn = |(pay, caller)| scope.spawn(move || call(pay, caller));
        let threads: Vec<_> = callers.into_iter().zip(first..).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().expect("a caller panicked")).sum()
    })
}

/// Commands a second. Callers that wait for a pool do nothing, so a pool is as many callers as it has connections.
fn plain(server: &str, connections: usize) -> Result<f64> {
    let schema = new_name()?;
    let mut owner = Client::connect(server, NoTls)?;
    owner.batch_execute(&format!("CREATE SCHEMA {schema}; SET search_path = {schema}; {PLAIN}"))?;
    owner.execute("INSERT INTO budgets VALUES ('shared', $1, 0, 0)", &[&(LIMIT as i64)])?;
    let caller = |_| {
        let mut client = Client::connect(&format!("{server}?options=-csearch_path={schema}"), NoTls)?;
        let admit = client.prepare("SELECT admit($1, $2, $3)")?;
        let settle = client.prepare("SELECT settle($1, $2, $3)")?;
        Ok(move |agent: &str, turn: &str| {
            client.execute(&admit, &[&turn, &agent, &(RESERVED as i64)])?;
            client.execute(&settle, &[&turn, &agent, &(USED as i64)])?;
            Ok(())
        })
    };
    let callers = (0..connections).map(caller).collect::<Result<_>>()?;
    let start = Instant::now();
    let turns = race(callers, 0)?;
    let seconds = start.elapsed().as_secs_f64();
    let spent: i64 = owner.query_one("SELECT spent FROM budgets WHERE reserved = 0", &[])?.get(0);
    ensure!(spent as u64 == turns * USED, "the plain ledger's totals are wrong");
    owner.batch_execute(&format!("DROP SCHEMA {schema} CASCADE"))?;
    Ok(2.0 * turns as f64 / seconds)
}

/// Commands a second, with the callers spread over that many processes.
fn ours(server: &str, processes: usize) -> Result<f64> {
    let name = new_name()?;
    let each = CALLERS / processes;
    let owner = Ledger::init(format!("{server}?ledger={name}"))?.acting_as("owner:bench");
    owner.send(BudgetSet::new("shared", "tokens", LIMIT))?.accepted()?;
    owner.send(GoalOpen::new("g", "Keep the build green").budgets(["shared"]))?.accepted()?;
    let start_host = |number: usize| {
        let mut command = process::Command::new(env::current_exe()?);
        command.args([name.clone(), (number * each).to_string(), each.to_string()]);
        let mut host = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        line_from(&mut host).map(|_ready| host)
    };
    let mut hosts = (0..processes).map(start_host).collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    for host in hosts.iter_mut() {
        drop(host.stdin.take());
    }
    let turns = hosts.iter_mut().map(|host| Ok(line_from(host)?.parse::<u64>()?)).sum::<Result<u64>>()?;
    let seconds = start.elapsed().as_secs_f64();
    for host in hosts.iter_mut() {
        host.wait().map(drop)?;
    }
    let budget = owner.view(BudgetView::new("shared"))?;
    let records = owner.head()?.seq;
    ensure!(
        (budget.spent, budget.reserved, records) == ((turns * USED).into(), 0, 3 + 2 * turns),
        "our totals are wrong"
    );
    Ok(2.0 * turns as f64 / seconds)
}

fn line_from(host: &mut Child) -> Result<String> {
    Ok(BufReader::new(host.stdout.as_mut().context("no pipe")?).lines().next().context("a host failed")??)
}

/// One of our processes. It says that it is ready, starts when its input ends, and prints how many Turns it paid for.
fn host(place: &str, first: usize, count: usize) -> Result<()> {
    let ledger = Ledger::open(place)?;
    writeln!(io::stdout(), "ready")?;
    io::read_to_string(io::stdin())?;
    let pay = |agent: &str, turn: &str| {
        ledger.send(TurnAdmit::new("g").turn(turn).reserve([("tokens", RESERVED)]).by(agent))?.accepted()?;
        ledger
            .send(TurnWriteback::new("g", turn, TurnOutcome::Progress).usage([("tokens", USED)]).by(agent))?
            .accepted()?;
        Ok(())
    };
    Ok(writeln!(io::stdout(), "{}", race(vec![pay; count], first)?)?)
}
