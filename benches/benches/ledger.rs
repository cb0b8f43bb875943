//! What single calls cost, in process.
#![expect(missing_docs, reason = "criterion's macro makes a public function")]

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use turnledger::prelude::*;
use turnledger_benches::{Contender, Operation, Ours};

fn commits(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("commit");
    for batch in [1, 64, 1024] {
        let folder = tempfile::tempdir().unwrap();
        let ours = Ours::create(folder.path()).unwrap();
        let mut numbers = 0..;
        let mut steps = || numbers.by_ref().take(batch).map(|number| Operation::new(0, number)).collect();
        group.throughput(Throughput::Elements(batch as u64)).bench_function(batch.to_string(), |bencher| {
            bencher.iter_batched(&mut steps, |steps| ours.commit(steps).unwrap(), BatchSize::PerIteration);
        });
    }
}

fn views(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let ours = Ours::create(folder.path()).unwrap();
    for batch in 0..100 {
        ours.commit((0..1000).map(|step| Operation::new(0, batch * 1000 + step)).collect()).unwrap();
    }
    let ledger = &ours.0;
    let mut group = criterion.benchmark_group("view of 100,000 records");
    let card = CardView::new("goal-7");
    group.bench_function("card", |bencher| bencher.iter(|| ledger.view(card.clone()).unwrap()));
    group.bench_function("card as of halfway", |bencher| {
        bencher.iter(|| ledger.view(card.clone().as_of(50_000)).unwrap())
    });
    group.bench_function("agenda", |bencher| bencher.iter(|| ledger.view(AgendaView::new()).unwrap()));
    group.bench_function("settlements", |bencher| bencher.iter(|| ledger.view(SettlementsView::new()).unwrap()));
}

/// Admission is previewed, so that what is timed is the rules and not the disk.
fn scheduling(criterion: &mut Criterion) {
    for done in [0, 100_000] {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger::init(&folder).unwrap().acting_as("host:h");
        ledger.send(GoalOpen::new("g", "Work through the backlog")).unwrap().accepted().unwrap();
        ledger.batch((0..done + 1000).map(|todo| TodoAdd::new("g", format!("w{todo}"), "One more"))).unwrap();
        ledger.batch((0..done).map(|todo| TodoComplete::new("g", format!("w{todo}"), ["Done"]))).unwrap();
        let mut group = criterion.benchmark_group(format!("1,000 open and {done} done Todos"));
        let admit = TurnAdmit::new("g").turn("t").pick(true).agent("agent:a");
        let next = NextView::new("g", "agent:a");
        group.bench_function("admission", |bencher| bencher.iter(|| ledger.preview(admit.clone()).unwrap().unwrap()));
        group.bench_function("next", |bencher| bencher.iter(|| ledger.view(next.clone()).unwrap()));
    }
}

criterion_group!(benches, commits, views, scheduling);
criterion_main!(benches);
