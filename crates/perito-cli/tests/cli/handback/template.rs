//! `template`, in a real repository.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

/// A branch that renames one file and adds another, while its base has moved on.
fn branch() -> Scratch {
    let scratch = Scratch::new();
    let script =
        "git init -q -b main work; cd work; echo text > old.py; git add .; git commit -qm base
        git branch fix; echo x > later.py; git add .; git commit -qm later
        git update-ref refs/remotes/origin/main HEAD; git switch -q fix
        mkdir src; git mv old.py src/new.py; echo y > 'é \"1\".py'; git add .; git commit -qm fix";
    scratch.run(script).exits(0);
    scratch
}

fn template(scratch: &Scratch, flags: &str) -> Ran {
    scratch.run(&format!(
        "cd work/src; GITHUB_BASE_REF= perito handback template {flags}"
    ))
}

fn block(ran: &Ran) -> Value {
    let fenced = ran.stdout.strip_prefix("```dunstan-handback\n").unwrap();
    fenced.strip_suffix("```\n").unwrap().parse().unwrap()
}

#[test]
fn the_block_lists_the_branchs_own_changes() {
    let scratch = branch();
    let head = scratch.run("git -C work rev-parse HEAD").stdout;
    let expected = json!({
        "dunstan": "0.1",
        "headCommit": head.trim(),
        "filesChanged": ["old.py", "src/new.py", "é \"1\".py"],
    });
    assert_eq!(block(&template(&scratch, "").exits(0)), expected);
    scratch.write("work/draft.py", "");
    let ran = template(&scratch, "--base main")
        .exits(0)
        .says("uncommitted");
    assert_eq!(block(&ran), expected);
}

#[test]
fn nothing_is_printed_if_git_cannot_answer() {
    let scratch = branch();
    assert_eq!(template(&scratch, "--base nowhere").exits(2).stdout, "");
    scratch.run("git -C work switch -q --detach").exits(0);
    assert_eq!(template(&scratch, "").exits(2).says("detached").stdout, "");
    assert_eq!(scratch.perito("handback template").exits(2).stdout, "");
}

#[test]
fn test_counts_come_from_a_junit_files_cases() {
    let scratch = branch();
    let local = "--tests-command pytest --tests-local ../../junit.xml";
    scratch.write(
        "junit.xml",
        "\u{feff}<?xml version='1.0'?>\r\n<testsuite tests='9'><!-- <testcase/> -->
         <testcase><system-out><![CDATA[<failure/>]]> &amp;</system-out></testcase>
         <testcase><skipped/><failure/></testcase><testcase><error/></testcase></testsuite>\r\n",
    );
    assert_eq!(
        block(&template(&scratch, local).exits(0))["tests"],
        json!([{ "command": "pytest", "count": 2, "failures": 1, "record": { "kind": "local" } }])
    );
    let in_ci = "--tests-command pytest --tests-junit ../../junit.xml --tests-workflow ci.yml --tests-job test";
    assert_eq!(
        block(&template(&scratch, in_ci).exits(0))["tests"][0]["record"],
        json!({ "kind": "junit", "workflow": "ci.yml", "job": "test", "artifact": "dunstan-junit", "path": "junit.xml" })
    );
    for xml in [
        "",
        "<html/>",
        "<testsuite><testcase></testsuite>",
        "<testsuite/><testsuite/>",
        "<testsuite/>text",
        "<!DOCTYPE testsuite><testsuite/>",
    ] {
        scratch.write("junit.xml", xml);
        let ran = template(&scratch, local);
        assert_eq!((ran.code, &*ran.stdout), (2, ""), "{xml}");
    }
}
