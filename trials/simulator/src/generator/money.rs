//! Commands on Goals, Turns, budgets and policy.

use turnledger::prelude::*;

use super::budgets::{ACCOUNTS, labels, set_budget};
use super::draw::{Draw, Recipe, with};

/// Every history has the first of these subjects.
pub(super) const ALL: &[&[Recipe]] = &[TURNS, MISHAPS, SETTINGS, ACCOUNTS, CALLS];

pub(super) const MODELS: [&str; 3] = ["large", "medium", "small"];

const TURNS: &[Recipe] = &[
    (1, open_goal),
    (2, set_budget),
    (14, admit),
    (9, write_back),
    (3, |draw| spend(draw, draw.turn())),
    (2, |draw| with!(GoalResume::new(draw.goal()), broad = draw.flag(60)).into()),
    (1, |_| Tick::new().into()),
];

const MISHAPS: &[Recipe] = &[
    (1, erase),
    (4, |draw| {
        let ttl = draw.maybe(60, || draw.span());
        let reserve = draw.maybe(60, || draw.metered(10));
        with!(TurnExtend::new(draw.goal(), draw.turn()), ttl, reserve).into()
    }),
    (3, |draw| {
        let usage = draw.maybe(90, || draw.usage());
        with!(TurnAbandon::new(draw.goal(), draw.turn()), estimated = guessed(draw, usage.as_ref()), usage).into()
    }),
    (4, correct),
    (2, |draw| DebitVoid::new(draw.goal(), draw.settled_turn(), draw.text::<Text>()).into()),
];

const CALLS: &[Recipe] = &[(5, admit_call), (4, |draw| spend(draw, draw.turn_that(|admitted| admitted.call)))];

const SETTINGS: &[Recipe] = &[
    (4, set_policy),
    (3, |draw| {
        let budgets = |percent| draw.maybe(percent, || vec![draw.old_id(&draw.memory.budgets)]);
        with!(GoalBudgets::new(draw.goal()), add = budgets(70), remove = budgets(30)).into()
    }),
    (1, |draw| {
        with!(GoalStop::new(draw.goal()), reason = draw.maybe(50, || draw.text()), finished = draw.flag(40)).into()
    }),
];

pub(super) fn open_goal(draw: &Draw<'_>) -> Command {
    let kind = draw.pick(&[GoalKind::Task, GoalKind::Task, GoalKind::Project, GoalKind::Loop]);
    let r#loop = (kind == GoalKind::Loop).then(|| {
        let terms = loop_settings(draw);
        let force = terms.baseline.is_none();
        terms.direction(draw.pick(Direction::ALL)).force(force)
    });
    // With the Turns `b/c` and `c`, these two give accounts that read alike.
    let id: GoalId = if draw.chance(15) { draw.pick(&["a", "a/b"]).into() } else { draw.new_id("g") };
    with!(
        GoalOpen::new(id, draw.text::<Text>()),
        criteria = draw.maybe(95, || draw.texts()),
        budgets = Some(draw.memory.budgets.iter().filter(|_| draw.chance(50)).cloned().collect()),
        kind = Some(kind),
        queue = draw.maybe(20, || "queue".into()),
        leases = draw.maybe(50, || draw.pick(LeaseMode::ALL)),
        r#loop
    )
    .into()
}

pub(super) fn loop_settings(draw: &Draw<'_>) -> LoopSettings {
    with!(
        LoopSettings::new(),
        direction = draw.maybe(30, || draw.pick(Direction::ALL)),
        baseline = draw.maybe(60, || reading(draw)),
        plateau = draw.maybe(60, || draw.count(4)),
        max_iterations = draw.maybe(50, || draw.count(6) - 1),
        deadline = draw.maybe(30, || draw.time() + Span::hours(1))
    )
}

/// Sometimes any bits at all, as a reading must survive the export exactly.
pub(super) fn reading(draw: &Draw<'_>) -> f64 {
    if draw.chance(30) { f64::from_bits(draw.roll()) } else { draw.pick(&[-0.0, 0.0, 0.1, 0.3, 1.0, 2.5, 1e21]) }
}

fn admit(draw: &Draw<'_>) -> Command {
    let mut admit = with!(
        TurnAdmit::new(draw.goal()),
        turn = draw.maybe(70, || if draw.chance(5) { draw.pick(&["b/c", "c"]).into() } else { draw.new_id("t") }),
        agent = draw.maybe(8, || draw.agent()),
        reserve = draw.maybe(90, || draw.metered(10)),
        ttl = draw.maybe(40, || draw.span()),
        capabilities = draw.maybe(60, || vec!["gpu".into()]),
        labels = draw.maybe(95, || labels(draw, 95))
    );
    make_free(draw, &mut admit);
    if let Some(reserve) = &mut admit.reserve
        && draw.chance(5)
    {
        reserve.insert(Unit::TURNS, 2);
    }
    match draw.below(10) {
        0..3 => admit.pick = Some(true),
        3..7 if !draw.known.todos.is_empty() => {
            let (todo, epoch) = draw.todo();
            admit.todo = Some(todo);
            admit.epoch = epoch;
        }
        7 | 8 => admit.obligation = draw.any(&draw.known.obligations).cloned(),
        _ => {}
    }
    admit.into()
}

fn admit_call(draw: &Draw<'_>) -> Command {
    let within = draw.maybe(75, || draw.turn_that(|admitted| !admitted.call));
    let mut admit = with!(
        TurnAdmit::new(draw.goal()),
        turn = draw.maybe(70, || draw.new_id("c")),
        call = draw.maybe(if within.is_some() { 10 } else { 100 }, || true),
        labels = Some(labels(draw, if within.is_some() { 10 } else { 95 })),
        reserve = draw.maybe(95, || draw.metered(10)),
        ttl = draw.maybe(40, || draw.span()),
        within
    );
    make_free(draw, &mut admit);
    admit.into()
}

/// Now and then declares a unit free, and then mostly reserves none of it.
fn make_free(draw: &Draw<'_>, admit: &mut TurnAdmit) {
    let Some(free) = draw.maybe(8, || Unit::from(draw.pick(&["tokens", "usd_micros"]))) else { return };
    if draw.chance(95) {
        admit.reserve = admit.reserve.as_ref().map(|reserve| without(reserve, &free));
    }
    admit.free = Some(vec![free]);
}

fn without(amounts: &Amounts, dropped: &Unit) -> Amounts {
    amounts.iter().filter(|(unit, _)| *unit != dropped).map(|(unit, amount)| (unit.clone(), *amount)).collect()
}

/// Sometimes marks some of the units in `usage` as guesses.
pub(super) fn guessed(draw: &Draw<'_>, usage: Option<&Usage>) -> Option<Vec<Unit>> {
    let Some(Usage::Known(amounts)) = usage else { return None };
    draw.maybe(25, || amounts.iter().filter(|_| draw.chance(60)).map(|(unit, _)| unit.clone()).collect())
}

fn spend(draw: &Draw<'_>, turn: TurnId) -> Command {
    let usage = draw.maybe(90, || draw.usage());
    let labels = draw.maybe(10, || labels(draw, 50));
    with!(TurnSpend::new(draw.goal(), turn), estimated = guessed(draw, usage.as_ref()), usage, labels).into()
}

fn correct(draw: &Draw<'_>) -> Command {
    let usage = match draw.usage() {
        Usage::Known(amounts) if draw.chance(50) => {
            without(&amounts, &draw.pick(&["tokens", "usd_micros"]).into()).into()
        }
        usage => usage,
    };
    let estimated = guessed(draw, Some(&usage));
    with!(DebitCorrect::new(draw.goal(), draw.settled_turn(), usage, draw.text::<Text>()), estimated).into()
}

fn write_back(draw: &Draw<'_>) -> Command {
    let turn = draw.turn_that(|admitted| !admitted.call);
    let outcome = draw.pick(TurnOutcome::ALL);
    let mut writeback = TurnWriteback::new(draw.goal(), &turn, outcome);
    writeback.summary = draw.maybe(40, || draw.text());
    writeback.usage = draw.maybe(75, || draw.usage());
    writeback.estimated = guessed(draw, writeback.usage.as_ref());
    writeback.labels = draw.maybe(10, || labels(draw, 50));
    writeback.r#ref = draw.maybe(10, || draw.new_id("bill"));
    if outcome != TurnOutcome::Blocked {
        return writeback.into();
    }
    let admitted = draw.known.unsettled.iter().find(|admitted| admitted.turn == turn).filter(|_| draw.chance(90));
    let proof = match admitted.map(|admitted| (&admitted.todo, &admitted.obligation)) {
        Some((Some(todo), _)) if draw.known.monitors.contains(todo) => Proof::new(ProofKind::MonitorUnavailable),
        Some((Some(_), _)) if draw.chance(50) => Proof::new(ProofKind::Causal),
        Some((_, Some(_))) => Proof::new(ProofKind::Replan).fingerprint("plan"),
        _ => with!(Proof::new(ProofKind::Retry), after = draw.maybe(30, || draw.span())),
    };
    writeback.blocker("outage").evidence(draw.texts()).proof(proof).into()
}

fn set_policy(draw: &Draw<'_>) -> Command {
    let span = || draw.maybe(12, || draw.span());
    let count = || draw.maybe(20, || draw.count(3));
    let models = |percent| MODELS.into_iter().filter(|_| draw.chance(percent)).map(Model::from).collect();
    with!(
        PolicySet::new(),
        goal = draw.maybe(50, || draw.goal()),
        turn_ttl = span(),
        open_turns = count(),
        idle_recheck = span(),
        cadence_floor = draw.maybe(4, || draw.span()),
        auto_resume = draw.flag(20),
        host_fresh = span(),
        background_cap = span(),
        activity_fresh = span(),
        abort_cap = count(),
        rejection_cap = count(),
        models = draw.maybe(30, || models(80)),
        forbidden_models = draw.maybe(12, || models(40)),
        same_model_retries = count().map(|count| count - 1),
        same_model_phase = span(),
        hourly_probe = draw.flag(12),
        account_retry = span(),
        compaction_tokens = draw.maybe(12, || 1000),
        max_steps = count(),
        run_stale = span(),
        note_lookback = span(),
        continue_lookback = span(),
        merge_policy = draw.maybe(30, || draw.pick(MergePolicy::ALL)),
        clear = draw.maybe(30, || vec![Setting::MergePolicy, draw.pick(Setting::ALL)])
    )
    .into()
}

/// Mostly some of the latest records, and now and then one that is not written yet.
fn erase(draw: &Draw<'_>) -> Command {
    let erase = TextErase::new(draw.text::<Text>());
    if draw.chance(15) {
        return erase.goal(draw.goal()).into();
    }
    let recent = |_| (draw.memory.records + 1).saturating_sub(draw.below(draw.pick(&[20, 200]))).max(1);
    erase.records((0..=draw.below(8)).map(recent)).into()
}
