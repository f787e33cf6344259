//! Any bytes as each file that `perito handback` reads: a report, an earlier record, and JUnit XML.

#![no_main]

use perito_handback::junit;
use perito_handback::writer::{AgentReport, EarlierRecord, ReportSource};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(report) = AgentReport::read(bytes, ReportSource::File("report.md".into())) {
        let has_claims: bool = report.claims("acme/shop").is_some();
        assert_eq!(has_claims, report.problem().is_none());
    }
    drop(EarlierRecord::read(bytes));
    if let Ok(counts) = junit::count(bytes) {
        assert!(counts.failed <= counts.executed);
    }
});
