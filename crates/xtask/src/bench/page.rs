//! The page in headless Chromium: from the file being chosen to the first frame that shows the result.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use perito_e2e::{Browser, file_url};
use serde_json::json;

use super::inputs::{self, MB};
use super::measure::{Figures, Subject, heading, take_turns, upstream_cells};
use crate::{page, tools};

const INPUT: &str = "document.querySelector('input[type=file]')";

/// `shown` is a selector that matches once the result, with its picture of the work or its events, is in the document.
fn timed(html: PathBuf, shown: &'static str, packet: PathBuf) -> Subject<'static> {
    Box::new(move || {
        let settings = tools::chromium()?;
        let browser = Browser::chromium(&settings[0].1, &settings[1].1, json!({}))?;
        browser.open(&file_url(&html))?;
        browser.wait_for(INPUT)?;
        let stopwatch = "window.elapsed = new Promise(done => addEventListener('change', () => {
            const start = performance.now();
            const look = () => document.querySelector(arguments[0])
                && requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
            new MutationObserver(look).observe(document.body, { subtree: true, childList: true, attributes: true });
        }, true))";
        // The browser finishes starting while a person chooses a file, so that time is not counted.
        std::thread::sleep(std::time::Duration::from_secs(1));
        browser.run(stopwatch, json!([shown]))?;
        browser.choose(INPUT, std::slice::from_ref(&packet))?;
        let millis = browser
            .run("return elapsed", json!([]))?
            .as_f64()
            .context("no time")?;
        Ok(Figures {
            millis,
            mebibytes: renderer_memory(&browser)?,
        })
    })
}

/// The peak resident memory of the browser's largest process, which is the tab with its worker. It is
/// read from `/proc`, so it is NaN on other systems than Linux.
fn renderer_memory(browser: &Browser) -> Result<f64> {
    let peak = |id: u32| {
        let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))?
            .trim_end_matches("kB")
            .trim()
            .parse::<f64>()
            .ok()
    };
    Ok(descendants(browser.driver_id())
        .into_iter()
        .filter_map(peak)
        .fold(f64::NAN, f64::max)
        / 1024.0)
}

fn descendants(id: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{id}/task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists: String = threads
        .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    lists
        .split_whitespace()
        .filter_map(|child| child.parse().ok())
        .flat_map(|child| [vec![child], descendants(child)].concat())
        .collect()
}

pub fn against_upstream(testigo: Option<&Path>, runs: u8) -> Result<()> {
    let html = page::build()?;
    heading(&[
        "Input",
        "Perito's page",
        "Peak memory",
        "Upstream's page",
        "Its memory",
        "Upstream / Perito",
    ]);
    for (name, bytes) in [
        ("10 KB", 10_000),
        ("10 MB", 10 * MB),
        ("30 MB", 30 * MB),
        ("100 MB", 100 * MB),
    ] {
        let packet = inputs::packet(bytes)?;
        let mut subjects = vec![timed(
            html.clone(),
            "[data-verdict=unconfirmed] .timeline",
            packet.clone(),
        )];
        if let Some(testigo) = testigo {
            let html = testigo.join("verifier/testigo-verifier.html");
            subjects.push(timed(html, "#events table", packet));
        }
        let figures = take_turns(&subjects, runs)?;
        let Figures { millis, mebibytes } = figures[0];
        let upstream = upstream_cells(figures[0], figures.get(1));
        println!("| {name} | {millis:.0} ms | {mebibytes:.0} MiB | {upstream} |");
    }
    Ok(())
}
