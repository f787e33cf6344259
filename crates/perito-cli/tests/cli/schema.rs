//! Every report that a test reads must fit the published schema.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::{Value, json};

use crate::support::*;

static SCHEMA: LazyLock<(Schemas, SchemaIndex)> = LazyLock::new(|| {
    let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
    let text: String = std::fs::read_to_string(checkout().join("docs/report.schema.json")).unwrap();
    compiler
        .add_resource("urn:report", text.parse().unwrap())
        .unwrap();
    let index: SchemaIndex = compiler.compile("urn:report", &mut schemas).unwrap();
    (schemas, index)
});

/// `printed` is a line of JSON from any command. The gate's has its reports under `evidence`.
pub fn assert_reports_fit(printed: &Value) {
    if printed.get("answers").is_some() {
        SCHEMA
            .0
            .validate(printed, SCHEMA.1)
            .unwrap_or_else(|error| panic!("{error:#}"));
    } else if let (Some(reports), Some(settings)) =
        (printed["evidence"].as_array(), printed.get("checkedWith"))
    {
        for mut report in reports.iter().cloned() {
            report["checkedWith"] = settings.clone();
            assert_reports_fit(&report);
        }
    }
}

#[test]
fn the_schema_refuses_a_report_with_a_wrong_or_missing_member() {
    let report: Value = Scratch::new()
        .perito(&format!("verify {PACKET} --json"))
        .report();
    for (pointer, wrong) in [
        ("/verdict", json!("fine")),
        ("/tests/state", json!(null)),
        ("/gate", json!({})),
    ] {
        let mut changed: Value = report.clone();
        *changed.pointer_mut(pointer).unwrap() = wrong;
        assert!(SCHEMA.0.validate(&changed, SCHEMA.1).is_err(), "{pointer}");
    }
}
