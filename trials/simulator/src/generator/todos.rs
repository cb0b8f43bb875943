//! Commands on Todos, leases, monitors and obligations.

use turnledger::prelude::*;

use super::draw::{Draw, Recipe, with};
use super::money::guessed;

pub(super) const ALL: &[&[Recipe]] = &[WORK, DEPENDENCIES, PLANS, LEASES, MONITORS, OBLIGATIONS];

const VALIDATOR: &str = "cargo test";

/// A change to a Todo, with the fields that they all have and then the required ones of its own.
macro_rules! change {
    ($draw:ident, $command:ident $(, $required:expr)*) => {{
        let (todo, epoch) = $draw.todo();
        let expect_revision = $draw.maybe(6, || $draw.count(3).into());
        with!($command::new($draw.goal(), todo $(, $required)*), epoch, expect_revision)
    }};
}

const WORK: &[Recipe] = &[
    (5, |draw| add(draw).into()),
    (1, |draw| with!(add(draw).class(TodoClass::UserGate), blocks = draw.maybe(50, || draw.agent())).into()),
    (1, |draw| add(draw).class(TodoClass::UserAction).into()),
    (3, edit),
    (8, |draw| {
        let validation = draw.maybe(70, || Validation::new(VALIDATOR, draw.pick(&[0, 0, 0, 1])));
        with!(change!(draw, TodoComplete, draw.texts()), validation).into()
    }),
    (3, |draw| change!(draw, TodoCancel, draw.text::<Text>()).into()),
];

const DEPENDENCIES: &[Recipe] = &[
    (3, |draw| add(draw).into()),
    (5, |draw| {
        let successor = draw.maybe(20, || draw.old_id(&draw.known.todos));
        with!(change!(draw, TodoWait, resume_when(draw)), successor).into()
    }),
    (2, |draw| change!(draw, TodoDefer, resume_when(draw), draw.text::<Text>()).into()),
    (3, |draw| change!(draw, TodoReopen).into()),
    (2, |draw| {
        with!(Signal::new(draw.pick(&["pr_merged:7", "capacity_available:gpu"])), withdrawn = draw.flag(30)).into()
    }),
];

const PLANS: &[Recipe] = &[
    (5, |draw| {
        let class = draw.pick(&[TodoClass::Work, TodoClass::Work, TodoClass::UserGate, TodoClass::UserAction]);
        add(draw).class(class).after(prerequisites(draw)).into()
    }),
    (3, |draw| change!(draw, TodoEdit).after(prerequisites(draw)).into()),
    (3, |draw| change!(draw, TodoComplete, draw.texts()).into()),
];

const LEASES: &[Recipe] = &[
    (2, |draw| add(draw).into()),
    (5, |draw| with!(LeaseAcquire::new(draw.goal(), draw.todo().0), ttl = draw.maybe(60, || draw.span())).into()),
    (3, |draw| {
        let (todo, epoch) = draw.todo();
        let ttl = draw.maybe(60, || draw.span());
        with!(LeaseRenew::new(draw.goal(), todo, epoch.unwrap_or(1)), ttl).into()
    }),
    (2, |draw| {
        let (todo, epoch) = draw.todo();
        with!(LeaseRelease::new(draw.goal(), todo), epoch).into()
    }),
];

const MONITORS: &[Recipe] = &[
    (2, |draw| {
        let monitor = add(draw).class(TodoClass::Monitor).cadence(draw.span());
        with!(monitor, expires_at = draw.maybe(30, || draw.time())).into()
    }),
    (4, |draw| TurnAdmit::new(draw.goal()).todo(draw.old_id(&draw.known.monitors)).reserve(draw.metered(10)).into()),
    (2, |draw| MonitorBegin::new(draw.goal(), monitor_turn(draw)).into()),
    (1, |draw| MonitorCancel::new(draw.goal(), monitor_turn(draw), draw.texts()).into()),
    (5, |draw| {
        let hash = draw.pick(&["red", "green", "grey"]);
        let usage = Some(draw.usage());
        let poll = MonitorPoll::new(draw.goal(), monitor_turn(draw), hash, draw.chance(70));
        with!(poll, estimated = guessed(draw, usage.as_ref()), usage).into()
    }),
];

const OBLIGATIONS: &[Recipe] = &[
    (2, |draw| ReplanRequire::new(draw.goal(), draw.new_id::<ObligationId>("o"), draw.text::<Text>()).into()),
    (4, |draw| {
        let turn = draw.turn_that(|turn| turn.obligation.is_some());
        let plan = draw.pick(&["plan", "plan", "other"]);
        ReplanReview::new(draw.goal(), turn, plan, draw.chance(90), draw.chance(90)).into()
    }),
    (1, |draw| ReplanResolve::new(draw.goal(), draw.old_id(&draw.known.obligations)).into()),
];

fn add(draw: &Draw<'_>) -> TodoAdd {
    with!(
        TodoAdd::new(draw.goal(), draw.new_id::<TodoId>("d"), draw.text::<Text>()),
        priority = draw.maybe(40, || draw.count(4)),
        optional = draw.flag(20),
        validator = draw.maybe(15, || VALIDATOR.into()),
        assignee = draw.maybe(12, || draw.agent()),
        excluded = draw.maybe(12, || vec![draw.agent()]),
        needs = draw.maybe(15, || vec!["gpu".into()])
    )
}

fn edit(draw: &Draw<'_>) -> Command {
    let TodoAdd { priority, optional, validator, assignee, excluded, needs, .. } = add(draw);
    let text = draw.maybe(30, || draw.text());
    let note = draw.maybe(30, || draw.text());
    let clear = draw.maybe(20, || vec![draw.pick(TodoField::ALL)]);
    with!(change!(draw, TodoEdit), text, priority, note, assignee, excluded, needs, validator, optional, clear).into()
}

fn prerequisites(draw: &Draw<'_>) -> Vec<TodoId> {
    let mut after: Vec<TodoId> = (0..draw.count(2)).map(|_| draw.old_id(&draw.known.todos)).collect();
    after.dedup();
    after
}

fn resume_when(draw: &Draw<'_>) -> ResumeWhen {
    match draw.below(8) {
        0..3 => ResumeWhen::TodoDone(draw.old_id(&draw.known.todos)),
        3 => ResumeWhen::MonitorChanged(draw.old_id(&draw.known.monitors)),
        4 | 5 => ResumeWhen::ResumeAt(draw.time()),
        6 => ResumeWhen::PrMerged("7".into()),
        _ => ResumeWhen::CapacityAvailable("gpu".into()),
    }
}

fn monitor_turn(draw: &Draw<'_>) -> TurnId {
    draw.turn_that(|turn| turn.todo.as_ref().is_some_and(|todo| draw.known.monitors.contains(todo)))
}
