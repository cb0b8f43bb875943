//! The time that the meter adds to a small call, and its calls a second from 64 connections, with both records durable.
//!
//! `cargo bench -p turnledger-meter`. The ledger is made in `TMPDIR`, which should be on a real disk.

#[path = "../tests/meter/mock/mod.rs"]
mod mock;
#[path = "../tests/meter/support.rs"]
mod support;

use std::net::SocketAddr;
use std::thread;
use std::time::{Duration, Instant};

use mock::http::Connection;
use serde_json::json;
use support::{CHAT, Rig, request, with};

const CALLS: usize = 2000;
const CONNECTIONS: usize = 64;
const CALLS_EACH: usize = 300;

fn main() {
    let rig = Rig::new(1 << 50);
    let direct = median(rig.mock.address);
    let metered = median(rig.meter.address());
    println!("median call: {direct:.0?} direct, {metered:.0?} metered, {:.0?} added", metered.saturating_sub(direct));
    println!("calls a second: {:.0} direct, {:.0} metered", rate(rig.mock.address), rate(rig.meter.address()));
}

/// How long each of so many calls took, over one connection.
fn times(address: SocketAddr, calls: usize) -> Vec<Duration> {
    let body = with(request(CHAT, 100, false), json!({ "model": "gpt-4o-mini" })).to_string();
    let mut connection = Connection::to(address);
    let mut times = Vec::new();
    for _ in 0..calls {
        let started = Instant::now();
        connection.post(CHAT, &[], body.as_bytes());
        assert_eq!(connection.message().unwrap().status(), 200);
        times.push(started.elapsed());
    }
    times
}

fn median(address: SocketAddr) -> Duration {
    let mut times = times(address, CALLS);
    times.sort();
    times[CALLS / 2]
}

fn rate(address: SocketAddr) -> f64 {
    let started = Instant::now();
    thread::scope(|scope| {
        for _ in 0..CONNECTIONS {
            scope.spawn(|| times(address, CALLS_EACH));
        }
    });
    (CONNECTIONS * CALLS_EACH) as f64 / started.elapsed().as_secs_f64()
}
