//! The call helper, with no proxy.

use serde_json::json;
use turnledger::prelude::*;
use turnledger_meter::{CallTerms, Prices};

#[test]
fn a_call_is_charged_its_answer_nothing_or_its_reservation() {
    let ledger = Ledger::in_memory().acting_as("owner:me");
    ledger.execute(BudgetSet::new("cash", "usd_micros", 10_000u64)).unwrap();
    ledger.execute(GoalOpen::new("g", "Ship it").budgets(["cash"])).unwrap();
    let turn = ledger.turn(TurnAdmit::new("g").free(["usd_micros"])).unwrap();
    let prices = Prices::bundled().with(["m=0/10", "local=0/0"].map(|price| price.parse().unwrap()));
    let begin =
        |model: &str| CallTerms::of(&prices, &json!({ "model": model, "max_tokens": 400 }))?.admit(&ledger, &turn);
    let spent = || ledger.view(BudgetView::new("cash")).unwrap().spent;

    let answer = json!({ "id": "chat-1", "usage": { "prompt_tokens": 5, "completion_tokens": 7 } });
    let paid = begin("m").unwrap().settle(&answer).unwrap();
    assert_eq!((spent(), paid.r#ref.as_deref(), paid.estimated), (70, Some("chat-1"), false));
    assert!(begin("m").unwrap().fail(429).unwrap().debits.is_empty());
    assert!(begin("m").unwrap().fail(504).unwrap().estimated);
    assert!(begin("m").unwrap().settle(&json!({})).is_err());
    assert_eq!(spent(), 8070);

    assert!(matches!(begin("m"), Err(turnledger_meter::Error::Ledger(Error::Refused(_)))));
    assert_eq!(begin("local").unwrap().settle(&answer["usage"]).unwrap().debits.of("tokens"), 12);
    assert_eq!(begin("novel").unwrap_err().to_string(), "the model novel has no price");
    assert!(CallTerms::of(&prices, &json!({ "model": "m" })).unwrap_err().to_string().contains("output cap"));
}
