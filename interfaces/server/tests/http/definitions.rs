//! Every command and view of the catalog is served and described.

use serde_json::{Value, json};
use turnledger::prelude::*;

use crate::support::Served;

#[test]
fn every_command_is_described_and_reaches_its_own_parser() {
    let served = Served::new();
    let owner = served.client("owner:ada");
    let document = owner.get("/openapi.json").json;
    for command in Command::ALL {
        let place = document["components"]["schemas"]["Command"]["discriminator"]["mapping"][command.name].as_str();
        let schema = document.pointer(&place.expect(command.name)[1..]).unwrap();
        for field in command.input.inline().as_value()["properties"].as_object().into_iter().flat_map(|it| it.keys()) {
            assert!(schema["properties"][field].is_object(), "{} lacks {field}", command.name);
        }
        let reply = owner.send(json!({ "op": command.name, "no_such_field": 1 }));
        assert!(reply.text.contains("no_such_field"), "{}: {}", command.name, reply.text);
    }
}

#[test]
fn every_view_is_described_and_answers_as_it_does_in_process() {
    let served = Served::new();
    let reader = served.client("reader:r");
    let document = reader.get("/openapi.json").json;
    for view in View::ALL {
        let (path, mut request, mut query) = (format!("/v1/views/{}", view.name), json!({ "view": view.name }), vec![]);
        let parameters = document["paths"][&path]["get"]["parameters"].as_array().expect(view.name);
        for name in parameters.iter().filter(|it| it["required"] == true).filter_map(|it| it["name"].as_str()) {
            let value = if name == "agent" { "agent:a" } else { "g" };
            request[name] = value.into();
            query.push(format!("{name}={value}"));
        }
        let expected = served.ledger.apply(vec![Request::from_json(&request.to_string(), None).unwrap()]).unwrap();
        assert_eq!(reader.get(&format!("{path}?{}", query.join("&"))).json, json!(expected[0]), "{}", view.name);
    }
}

#[test]
fn every_reference_in_the_document_leads_somewhere() {
    fn references<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        found.extend(value["$ref"].as_str());
        let inner =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values()));
        for value in inner {
            references(value, found);
        }
    }
    let (document, mut found) = (Served::new().client("reader:r").get("/openapi.json").json, Vec::new());
    references(&document, &mut found);
    assert!(found.len() > Command::ALL.len());
    for place in &found {
        assert!(document.pointer(&place[1..]).is_some(), "{place}");
    }
}
