//! Commands on holds, waits, contracts, audits, projects and loops.

use turnledger::prelude::*;

use super::draw::{Draw, Recipe, with};
use super::money::{loop_settings, reading};

pub(super) const ALL: &[&[Recipe]] = &[HOLDS, WAITS, CONTRACTS, AUDITS, PROJECTS, LOOPS];

const HOLDS: &[Recipe] = &[
    (2, |draw| {
        let kind = draw.pick(HoldKind::ALL);
        let next = draw.maybe(30, || draw.text());
        with!(HoldPlace::new(draw.goal(), kind, draw.text::<Text>()), next).into()
    }),
    (3, |draw| {
        let kind = *draw.any(&draw.known.holds).unwrap_or(&HoldKind::User);
        with!(HoldRelease::new(draw.goal(), kind), answer = draw.maybe(30, || draw.text())).into()
    }),
    (2, |draw| HostAbort::new(draw.goal(), draw.turn()).into()),
];

const WAITS: &[Recipe] = &[
    (3, |draw| HostAttach::new(draw.goal(), draw.chance(20)).into()),
    (2, |_| HostHeartbeat::new().into()),
    (2, |draw| {
        let turn = draw.maybe(30, || draw.turn());
        with!(WaitSchedule::new(draw.goal(), draw.time(), draw.text::<Text>()), turn).into()
    }),
    (2, |draw| {
        let workers = (0..draw.count(2)).map(|_| worker(draw));
        WaitBackground::new(draw.goal(), workers, draw.text::<Text>()).into()
    }),
    (2, |draw| {
        with!(WorkerStart::new(draw.goal(), draw.new_id::<WorkerId>("w")), deadline = draw.maybe(50, || draw.time()))
            .into()
    }),
    (2, |draw| WorkerActivity::new(draw.goal(), worker(draw)).into()),
    (2, |draw| WorkerFinish::new(draw.goal(), worker(draw), draw.pick(WorkerOutcome::ALL)).into()),
];

const CONTRACTS: &[Recipe] = &[
    (3, propose),
    (3, |draw| ContractConfirm::new(draw.goal(), draw.old_id(&draw.known.proposals)).into()),
    (1, |draw| ContractDecline::new(draw.goal(), draw.old_id(&draw.known.proposals)).into()),
    (1, judge),
];

const AUDITS: &[Recipe] = &[
    (4, claim),
    (2, |draw| with!(GoalResume::new(draw.goal()), answer = draw.maybe(30, || draw.text())).into()),
    (1, |draw| CompletionWithdraw::new(draw.goal(), audit(draw).0).into()),
    (5, |draw| AuditStart::new(draw.goal(), audit(draw).0).into()),
    (2, |draw| {
        let (claim, attempt) = audit(draw);
        let tool = draw.maybe(60, || draw.text());
        let timeout = draw.maybe(60, || draw.span());
        with!(AuditProgress::new(draw.goal(), claim, attempt), tool, timeout).into()
    }),
    (5, |draw| {
        let (claim, attempt) = audit(draw);
        let fixes = draw.maybe(40, || draw.texts());
        let verdict = draw.pick(Verdict::ALL);
        with!(AuditVerdict::new(draw.goal(), claim, attempt, verdict, draw.text::<Text>()), fixes).into()
    }),
    (4, |draw| {
        let (claim, attempt) = audit(draw);
        let class = draw.pick(AuditFailure::ALL);
        with!(
            AuditFail::new(draw.goal(), claim, class, draw.text::<Diagnostic>()),
            attempt = draw.maybe(70, || attempt)
        )
        .into()
    }),
];

const PROJECTS: &[Recipe] = &[
    (6, |draw| {
        let kind = if draw.chance(80) { BlockerKind::External } else { BlockerKind::Work };
        let text = draw.text::<Text>();
        let block = RequirementBlock::new(draw.goal(), draw.count(2), kind, &text, &text);
        block.summary(&text).owner("Operations").expected_result(&text).why_blocked(&text).into()
    }),
    (2, |draw| RequirementUnblock::new(draw.goal(), draw.count(2), draw.texts()).into()),
];

const LOOPS: &[Recipe] = &[(6, |draw| {
    with!(
        LoopMeasure::new(draw.goal()),
        exit_code = draw.maybe(95, || draw.pick(&[0, 0, 0, 0, 1])),
        stdout = draw.maybe(95, || format!("Measuring\n{:e}\n", reading(draw)).into()),
        stderr = draw.maybe(20, || draw.text()),
        error = draw.maybe(5, || draw.text())
    )
    .into()
})];

fn worker(draw: &Draw<'_>) -> WorkerId {
    draw.old_id(&draw.known.workers)
}

fn audit(draw: &Draw<'_>) -> (ClaimId, u32) {
    let (claim, attempt) = draw.known.claim.clone().unwrap_or_else(|| ("missing".into(), 1));
    (claim, if draw.chance(5) { draw.count(3) } else { attempt })
}

fn propose(draw: &Draw<'_>) -> Command {
    let proposal = ContractPropose::new(draw.goal(), draw.new_id::<ProposalId>("p"));
    match draw.below(6) {
        0 => proposal.command(CommandFix::new(draw.count(2), "lint 'src'")),
        1 => proposal.objective(draw.text::<Text>()),
        2 => proposal.r#loop(loop_settings(draw)),
        _ if draw.known.kind == GoalKind::Loop => proposal.r#loop(loop_settings(draw)),
        _ => proposal.criteria(draw.texts().into_iter().filter(|_| draw.chance(90))),
    }
    .into()
}

fn judge(draw: &Draw<'_>) -> Command {
    let choice = draw.pick(JudgmentChoice::ALL);
    let text = draw.text::<Text>();
    let judgment = JudgmentRecord::new(draw.goal(), choice, &text, &text, draw.texts());
    if choice == JudgmentChoice::Fix {
        return judgment.into();
    }
    let blocker = JudgmentBlocker::new(draw.pick(JudgmentBlockerKind::ALL), draw.texts());
    let workaround = draw.maybe(50, || Workaround::new(&text, &text, &text, &text));
    with!(judgment.blocker(blocker).follow_up(text), workaround).into()
}

fn claim(draw: &Draw<'_>) -> Command {
    let in_part = if draw.known.kind == GoalKind::Project { 60 } else { 2 };
    let outcome = || ClaimedOutcome::new(Observed::Loaded, draw.pick(Observed::ALL), draw.texts());
    with!(
        CompletionClaim::new(draw.goal(), draw.new_id::<ClaimId>("c"), draw.text::<Text>()),
        criteria = draw.maybe(in_part, || vec![draw.count(2)]),
        outcomes = draw.maybe(20, || vec![outcome()])
    )
    .into()
}
