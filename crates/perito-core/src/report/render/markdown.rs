//! A summary for a pull request.

use super::Tally;
use crate::encoding::text::visible;
use crate::report::{Report, Status, Tone};

/// One report as a section of Markdown.
pub fn markdown(report: &Report) -> String {
    let answers = &report.answers;
    let format = report
        .format
        .map_or("unknown format", |format| format.title());
    let mut lines = vec![
        format!(
            "### {} {}",
            symbol(answers.headline.tone),
            answers.headline.short
        ),
        String::new(),
        format!("{} ({format})", code(&report.place())),
        String::new(),
        format!(
            "- **Intact?** {}: {}",
            answers.intact.short,
            code(&answers.intact.text)
        ),
    ];
    if let Some(signer) = &report.signer {
        lines.push(format!(
            "- **Signer:** {}, key id `{}`",
            code(&answers.signer.short),
            signer.key_id
        ));
    }
    if report.is_intact() {
        lines.extend(
            (answers.signer.tone != Tone::Good)
                .then(|| format!("- **Trust:** {}", code(&answers.signer.text))),
        );
        lines.push(format!("- **Time:** {}", code(&report.timestamp.message)));
        lines.push(format!("- **Work:** {}", code(&answers.work.text)));
        lines.extend(
            report
                .summary
                .iter()
                .map(|fact| format!("  - {}: {}", fact.label, code(&fact.value))),
        );
    }
    lines.extend(
        report
            .sha256
            .map(|digest| format!("- **File SHA-256:** `{digest}`")),
    );

    let findings = report.findings.iter().map(|it| {
        format!(
            "**{}** `{}`: {}",
            it.severity,
            it.rule,
            code(&it.with_citations())
        )
    });
    let unmet = report
        .gate
        .unmet
        .iter()
        .filter(|_| report.work_fails())
        .map(|it| format!("`{}`: {}", it.code, code(&it.message)));
    let compared = report
        .cross_checks
        .iter()
        .filter(|check| check.status != Status::Fail);
    let lists: [(&str, Vec<String>); 5] = [
        ("Findings (Perito's own reading)", findings.collect()),
        ("Not met", unmet.collect()),
        (
            "Cannot tell",
            report
                .gate
                .cannot_tell
                .iter()
                .map(|doubt| code(&doubt.to_string()))
                .collect(),
        ),
        (
            "Compared with",
            compared.map(|check| code(&check.message)).collect(),
        ),
        (
            "Notes",
            report
                .checks_with(Status::Warn)
                .map(|check| code(&check.message))
                .collect(),
        ),
    ];
    for (title, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
        lines.extend([String::new(), format!("**{title}**"), String::new()]);
        lines.extend(items.into_iter().map(|item| format!("- {item}")));
    }
    lines.extend(
        answers
            .next_step
            .iter()
            .flat_map(|step| [String::new(), format!("**Next:** {step}")]),
    );
    lines.join("\n") + "\n\n"
}

/// The closing line of a batch.
pub fn markdown_summary(tally: &Tally) -> String {
    format!(
        "{} **{tally}** Checked by Perito {}.\n",
        symbol(tally.tone()),
        crate::VERSION
    )
}

fn symbol(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "✅",
        Tone::Caution | Tone::Neutral => "⚠️",
        Tone::Bad => "❌",
    }
}

/// Anything that may quote evidence goes in a code span. Backslash escapes would not do: forges still
/// make links of addresses, mentions and issue numbers in escaped text.
fn code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let (fence, gap) = (
        "`".repeat(longest_run + 1),
        if longest_run > 0 || text.is_empty() {
            " "
        } else {
            ""
        },
    );
    format!("{fence}{gap}{text}{gap}{fence}")
}
