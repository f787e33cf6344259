//! The npm library gives the command's reports, in Node and in a browser.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use perito_testkit::{Key, Packet, base64, bulk};
use serde_json::{Value, json};

use crate::host::Host;
use crate::support::*;

const TIME: &str = "2026-12-31T00:00:00Z";

/// Takes the module and the cases. A member `{base64}` stands for a file's bytes.
const RUN_CASES: &str = "async (library, cases) => {
    const bytes = (_, value) => value?.base64 == null ? value : Uint8Array.from(atob(value.base64), it => it.charCodeAt(0));
    const reports = [];
    for (const { call, input, options } of JSON.parse(cases, bytes)) reports.push(await library[call](input, options));
    return JSON.stringify(reports);
}";

fn contents(path: &Path) -> Value {
    json!({ "base64": base64(std::fs::read(path).unwrap()) })
}

/// The calls for every example and vector, and the command's reports for the same.
fn cases() -> (Vec<Value>, Vec<Vec<Value>>) {
    let (mut calls, mut expected) = (Vec::new(), Vec::new());
    let suites = checkout("conformance")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    // The host, and not the module, hashes a large file.
    let large = tempfile::tempdir().unwrap();
    let packet: Vec<u8> = Packet::of(&bulk::ledger_for_packet(1_200_000)).file();
    std::fs::write(large.path().join("large.json"), packet).unwrap();
    for folder in suites
        .filter(|path| path.is_dir())
        .chain([checkout("examples"), large.path().to_owned()])
    {
        let key: String = if folder.ends_with("examples") {
            example_key()
        } else {
            Key::published().base64()
        };
        for path in folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let name: &str = path.file_name().unwrap().to_str().unwrap();
            if !name.contains(".json") || name.ends_with(".sig") || name == "manifest.json" {
                continue;
            }
            let mut options: Value =
                json!({ "name": name, "require": ["tested"], "failOn": "high" });
            let mut flags: Vec<&str> = vec![name, "--json", "--require=tested", "--fail-on=high"];
            let call: &str = if name.ends_with(".transcript.jsonl") {
                "review"
            } else {
                "verify"
            };
            if call == "verify" {
                (options["keys"], options["at"]) = (json!([key]), json!(TIME));
                flags.extend(["--key", &key, "--at", TIME]);
            }
            let signature: PathBuf = folder.join(format!("{name}.sig"));
            if signature.exists() {
                options["sig"] = contents(&signature);
            }
            if name == PACKET {
                let ledger = "refund-fix.ledger.jsonl";
                options["with"] =
                    json!([{ "name": ledger, "contents": contents(&example(ledger)) }]);
                flags.extend(["--with", ledger]);
            }
            let output: Output = Command::new(setting("PERITO"))
                .arg(call)
                .args(flags)
                .current_dir(&folder)
                .output()
                .unwrap();
            expected.push(
                str::from_utf8(&output.stdout)
                    .unwrap()
                    .lines()
                    .map(|line| line.parse().unwrap())
                    .collect(),
            );
            calls.push(json!({ "call": call, "input": contents(&path), "options": options }));
        }
    }
    (calls, expected)
}

fn assert_same(found: &str, expected: &[Vec<Value>]) {
    let found: Vec<Vec<Value>> = serde_json::from_str(found).unwrap();
    assert!(found.len() == expected.len() && found.len() > 100);
    for (mut found, expected) in found.into_iter().zip(expected) {
        // A review takes no `--at`.
        for (own, other) in found
            .iter_mut()
            .zip(expected)
            .filter(|(own, _)| own["reviewed"] == true)
        {
            own["checkedWith"]["time"] = other["checkedWith"]["time"].clone();
        }
        assert!(!found.is_empty());
        assert_eq!(&found, expected);
    }
}

/// A project that has installed the library. Returns what the command prints there.
fn in_project(files: &[(&str, &str)], command: &str) -> String {
    let project = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(project.path().join(name), text).unwrap();
    }
    let install = r#"echo '{"type": "module"}' > package.json; ln -s "$EXAMPLES" examples
        npm install --offline --silent "./$(npm pack --silent "$PERITO_LIBRARY")""#;
    let output: Output = Command::new("sh")
        .args(["-ec", &format!("{install}\n{command}")])
        .env("EXAMPLES", checkout("examples"))
        .current_dir(&project)
        .output()
        .unwrap();
    let printed: String = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success(),
        "{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    printed
}

#[test]
fn every_example_and_vector_gives_the_commands_report_which_has_the_declared_type() {
    let (calls, expected) = cases();
    let calls: String = Value::from(calls).to_string();
    let script: String = format!(
        "import * as library from 'perito-verify'; import {{ readFileSync }} from 'node:fs';
         globalThis.fetch = undefined;
         console.log(await ({RUN_CASES})(library, readFileSync('cases.json', 'utf8')));"
    );
    let typed: String = format!(
        "import {{ type Report, verify }} from 'perito-verify';
         export const reports: Report[] = {};
         const [report] = await verify(new Uint8Array(), {{ name: undefined, keys: ['a'], failOn: 'high' }});
         export const state: string | undefined = report?.tests?.state;
         // @ts-expect-error
         await verify('', {{ failOn: 'grave' }});",
        json!(expected.concat())
    );
    let files = [
        ("cases.json", &*calls),
        ("run.js", &script),
        ("typed.ts", &typed),
    ];
    assert_same(
        &in_project(&files, "$TSC --noEmit typed.ts; node run.js"),
        &expected,
    );

    let (host, page) = (Host::start(), Page::new());
    page.browser
        .open(&format!("{}library/example.html", host.url()))
        .unwrap();
    let script: String = format!(
        "return import('./index.js').then(library => ({RUN_CASES})(library, arguments[0]))"
    );
    assert_same(
        page.browser
            .run(&script, json!([calls]))
            .unwrap()
            .as_str()
            .unwrap(),
        &expected,
    );
    page.give_examples(&[PACKET])
        .sees("Unconfirmed")
        .fill("The signer's key", &format!("{}\t", example_key()));
    page.sees("Verified").sees("Tests passed on the final code");
    let mut requests: Vec<String> = host.requests();
    requests.sort();
    let files = ["example.html", "index.js", "perito.js", "perito_bg.wasm"];
    assert_eq!(
        requests,
        files.map(|name| format!("/tools/perito/library/{name}"))
    );
}

#[test]
fn bad_evidence_is_a_report_and_only_wrong_usage_throws() {
    let script = r#"
        import { review, verify } from "perito-verify";
        for (const input of ["", "{", new Uint8Array([255, 0]), new ArrayBuffer(3), new Blob(["[]"])]) {
          console.log((await verify(input))[0].verdict, (await review(input))[0].gate.met);
        }
        for (const wrong of [[7], ["", null], ["", { key: [] }], ["", { keys: "a" }], ["", { keys: ["a"] }],
          ["", { require: ["green"] }], ["", { with: [{ name: "a" }] }], ["", { sourceRepo: "a/b" }]]) {
          await verify(...wrong).then(() => console.log("accepted"), (error) => console.log(error.name));
        }"#;
    let printed: String = in_project(&[("run.js", script)], "node run.js");
    assert_eq!(
        printed,
        "invalid false\n".repeat(5) + &"TypeError\n".repeat(8)
    );
}

#[test]
fn the_manuals_example_prints_what_it_says() {
    let manual: String = std::fs::read_to_string(checkout("docs/guides/library.md")).unwrap();
    let (_, rest) = manual.split_once("```js\n").unwrap();
    let printed: String = in_project(
        &[("run.js", rest.split("```").next().unwrap())],
        "node run.js",
    );
    assert_eq!(printed, "true\nclaim-contradicted\n");
}
