//! Commands on Runs, acts, providers and compaction.

use turnledger::prelude::*;

use super::draw::{Draw, Recipe, with};
use super::money::MODELS;

pub(super) const ALL: &[&[Recipe]] = &[RUNS, APPROVALS, PROVIDERS];

const WORKSPACES: [&str; 2] = ["api", "web"];

const RUNS: &[Recipe] = &[
    (5, |draw| {
        let workspace = draw.pick(&WORKSPACES);
        let (steps, budgets) = terms(draw);
        with!(RunStart::new(draw.goal(), draw.new_id::<RunId>("r"), workspace), steps, budgets).into()
    }),
    (2, |draw| RunStop::new(draw.goal(), run(draw), draw.pick(RunStopReason::ALL)).into()),
    (3, |draw| {
        let (steps, budgets) = terms(draw);
        with!(RunContinue::new(draw.goal(), run(draw), draw.new_id::<RunId>("r")), steps, budgets).into()
    }),
    (1, |draw| WorkspaceSet::new(draw.pick(&WORKSPACES), draw.pick(WorkspacePolicy::ALL)).into()),
    (2, |draw| {
        let kind = draw.pick(ActKind::ALL);
        ActRequest::new(draw.goal(), run(draw), draw.new_id::<ActId>("a"), kind, draw.text::<Text>()).into()
    }),
    (3, |draw| {
        let act = if draw.chance(50) { draw.new_id("a") } else { draw.old_id(&draw.known.acts) };
        let kind = draw.pick(ActKind::ALL);
        let outcome = draw.pick(ActOutcome::ALL);
        ActRecord::new(draw.goal(), run(draw), act, kind, draw.text::<Text>(), outcome).into()
    }),
];

/// Few acts, so that a request often meets the approval that names it.
const APPROVALS: &[Recipe] = &[
    (2, |draw| RunStart::new(draw.goal(), draw.new_id::<RunId>("r"), draw.pick(&WORKSPACES)).into()),
    (1, |draw| with!(PolicySet::new().approval_for([ActKind::Deploy]), goal = draw.maybe(50, || draw.goal())).into()),
    (3, |draw| {
        let question = TodoAdd::new(draw.goal(), draw.new_id::<TodoId>("d"), draw.text::<Text>());
        question.class(TodoClass::UserAction).act(deploy(draw)).into()
    }),
    (3, |draw| TodoComplete::new(draw.goal(), draw.old_id(&draw.known.approvals), draw.texts()).into()),
    (5, |draw| {
        let NamedAct { kind, summary, .. } = deploy(draw);
        let approval = draw.maybe(85, || draw.old_id(&draw.known.approvals));
        with!(ActRequest::new(draw.goal(), run(draw), draw.new_id::<ActId>("a"), kind, summary), approval).into()
    }),
    (1, |draw| {
        let NamedAct { kind, summary, .. } = deploy(draw);
        let act = draw.old_id(&draw.known.acts);
        ActRecord::new(draw.goal(), run(draw), act, kind, summary, draw.pick(ActOutcome::ALL)).into()
    }),
];

const PROVIDERS: &[Recipe] = &[
    (3, |draw| {
        let model = draw.pick(&MODELS);
        let class = draw.pick(ProviderFailure::ALL);
        let turn = draw.maybe(30, || draw.turn());
        let reset_at = draw.maybe(25, || draw.time());
        with!(ProviderFail::new(draw.goal(), model, class, draw.text::<Diagnostic>()), turn, reset_at).into()
    }),
    (2, |draw| with!(ProviderOk::new(draw.goal(), draw.pick(&MODELS)), turn = draw.maybe(30, || draw.turn())).into()),
    (1, |draw| ModelSelect::new(draw.goal(), draw.pick(&MODELS)).into()),
    (3, |draw| ContextReport::new(draw.goal(), draw.pick(&[10, 150_000, 200_000, 300_000])).into()),
    (2, |draw| {
        let outcome = draw.pick(CompactionOutcome::ALL);
        with!(ContextCompacted::new(draw.goal(), outcome), cause = draw.maybe(50, || draw.text())).into()
    }),
];

fn deploy(draw: &Draw<'_>) -> NamedAct {
    NamedAct::new(ActKind::Deploy, if draw.chance(85) { "To staging" } else { "To production" })
}

fn run(draw: &Draw<'_>) -> RunId {
    draw.old_id(&draw.known.runs)
}

fn terms(draw: &Draw<'_>) -> (Option<u32>, Option<Amounts>) {
    let budgets = || Amounts::from([draw.pick(&[("turns", 0), ("turns", 2), ("tokens", 60), ("tokens", 300)])]);
    (draw.maybe(70, || draw.pick(&[1, 2, 4, 80])), draw.maybe(40, budgets))
}
