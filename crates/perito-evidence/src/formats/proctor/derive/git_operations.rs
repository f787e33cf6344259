//! Finds the git commands in a transcript exactly as Proctor 0.1.0 does.

use perito_encoding::js_regex::pattern;
use perito_encoding::json::FieldError;

use super::compare::{expect, expect_list, is_space, trim};
use crate::formats::proctor::receipt::{Receipt, Risk};

/// Each printed git command, with its risk and its flags.
pub fn operations_in(transcript: &str) -> Vec<(&str, Risk, Vec<&str>)> {
    let mut operations = Vec::new();
    for line in transcript.lines().filter(|line| line.contains("git")) {
        let printed = pattern!(
            r"(?:^|\$\s*)(git\s+(?:commit|push|checkout|reset|clean|restore|add|rebase|merge)\b(?u:[^\r\x{2028}\x{2029}])*)"
        );
        if let Some(command) = printed.capture(line) {
            let command = trim(command);
            let flags: Vec<&str> = command
                .split(is_space)
                .filter(|word| word.starts_with('-'))
                .collect();
            operations.push((command, risk_of(command, &flags), flags));
        }
    }
    operations
}

pub fn check(Receipt { ledger, .. }: &Receipt) -> Result<(), FieldError> {
    let derived = operations_in(&ledger.transcript);
    let mut stated = Vec::new();
    for operation in &ledger.git_operations {
        let flags = operation.flags.iter().map(String::as_str).collect();
        stated.push((operation.command.as_str(), operation.risk, flags));
    }
    expect_list("/ledger/gitOperations", &stated, &derived)?;
    for (index, operation) in ledger.git_operations.iter().enumerate() {
        let member = format!("/ledger/gitOperations/{index}/cwd");
        expect(member, &operation.cwd, &ledger.cwd)?;
    }
    Ok(())
}

fn risk_of(command: &str, flags: &[&str]) -> Risk {
    let is_sensitive = |flag: &&str| matches!(*flag, "--no-verify" | "--force" | "-f" | "--hard");
    if flags.iter().any(is_sensitive) || pattern!(r"git\s+clean\b").is_in(command) {
        Risk::Sensitive
    } else {
        Risk::Normal
    }
}
