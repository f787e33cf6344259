use std::path::{Path, PathBuf};

use perito_e2e::{Browser, file_url};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PACKET: &str = "refund-fix.proofpack.json";
/// The first one takes evidence.
pub const FILE_INPUT: &str = "document.querySelector('input[type=file]')";

pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
        .canonicalize()
        .unwrap()
}

pub fn example(name: &str) -> PathBuf {
    checkout(&format!("examples/{name}"))
}

pub fn setting(name: &str) -> PathBuf {
    std::env::var_os(name)
        .unwrap_or_else(|| panic!("{name} is not set; run `cargo xtask e2e`"))
        .into()
}

/// A script's expression for the first element of a kind whose text starts so.
pub fn labelled(selector: &str, text: &str) -> String {
    format!(
        "[...document.querySelectorAll({})].find(it => it.checkVisibility() && it.textContent.startsWith({}))",
        json!(selector),
        json!(text)
    )
}

/// The control inside the label whose text starts so.
pub fn field(label: &str) -> String {
    format!("{}?.control", labelled("label", label))
}

pub struct Page {
    pub browser: Browser,
    url: String,
    scratch: TempDir,
}

impl Page {
    pub fn new() -> Self {
        Self::with_preferences(json!({}))
    }

    pub fn with_preferences(preferences: Value) -> Self {
        Self::in_browser(
            Browser::chromium(&setting("CHROMIUM"), &setting("CHROMEDRIVER"), preferences).unwrap(),
        )
    }

    pub fn in_browser(browser: Browser) -> Self {
        let mut page = Self {
            browser,
            url: String::new(),
            scratch: TempDir::new().unwrap(),
        };
        page.browser
            .post("/window/rect", json!({ "width": 1280, "height": 1000 }))
            .unwrap();
        page.go_to(&file_url(&checkout("dist/index.html")));
        page
    }

    pub fn go_to(&mut self, url: &str) {
        self.url = url.into();
        self.reload();
    }

    pub fn reload(&self) {
        self.browser.open(&self.url).unwrap();
        self.wait(FILE_INPUT);
        self.run("window.trouble = []; for (const kind of ['securitypolicyviolation', 'error']) addEventListener(kind, event => trouble.push(kind))");
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.scratch.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.browser.run(script, json!([])).unwrap()
    }

    #[track_caller]
    pub fn wait(&self, expression: &str) -> Value {
        self.browser
            .wait_for(expression)
            .unwrap_or_else(|error| panic!("{error:#}\n{}", self.text("body")))
    }

    pub fn text(&self, selector: &str) -> String {
        self.run(&format!(
            "return document.querySelector({})?.innerText ?? ''",
            json!(selector)
        ))
        .as_str()
        .unwrap()
        .into()
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.run(&format!(
            "return document.querySelectorAll({}).length",
            json!(selector)
        ))
        .as_u64()
        .unwrap()
    }

    /// Waits until these words can be seen.
    #[track_caller]
    pub fn sees(&self, words: &str) -> &Self {
        self.wait(&format!(
            "document.body.innerText.includes({})",
            json!(words)
        ));
        self
    }

    #[track_caller]
    pub fn give(&self, paths: &[PathBuf]) -> &Self {
        self.browser.choose(FILE_INPUT, paths).unwrap();
        self
    }

    #[track_caller]
    pub fn give_examples(&self, names: &[&str]) -> &Self {
        self.give(&names.iter().map(|name| example(name)).collect::<Vec<_>>())
    }

    /// Clicks the button, disclosure or label whose text starts so.
    #[track_caller]
    pub fn click(&self, text: &str) -> &Self {
        self.browser
            .act_on(
                &labelled("button, summary, label", text),
                "click",
                json!({}),
            )
            .unwrap();
        self
    }

    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        self.browser
            .act_on(&field(label), "value", json!({ "text": text }))
            .unwrap();
        self
    }

    /// The final verdicts, in the order shown.
    #[track_caller]
    pub fn verdicts(&self) -> Vec<String> {
        self.wait("document.querySelector('[data-verdict]')");
        serde_json::from_value(self.run(
            "return [...document.querySelectorAll('[data-verdict]')].map(it => it.dataset.verdict)",
        ))
        .unwrap()
    }

    #[track_caller]
    pub fn shows(&self, verdict: &str) -> &Self {
        assert_eq!(self.verdicts(), [verdict]);
        self
    }

    /// Clicks a button that saves a file, and takes that file.
    pub fn download(&self, button: &str, name: &str) -> Vec<u8> {
        self.click(button);
        let path = self.browser.downloads().join(name);
        for _ in 0..1200 {
            // Chromium makes an empty file first, and then moves the whole one over it.
            if let Some(bytes) = std::fs::read(&path).ok().filter(|bytes| !bytes.is_empty()) {
                std::fs::remove_file(path).unwrap();
                return bytes;
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        panic!("{name} was not saved");
    }

    /// Drops files or folders on the page, as from a file manager.
    pub fn drop_on(&self, paths: &[PathBuf]) -> &Self {
        for kind in ["dragEnter", "dragOver", "drop"] {
            let event = json!({ "type": kind, "x": 900, "y": 20, "data": { "items": [], "files": paths, "dragOperationsMask": 1 } });
            self.browser
                .devtools("Input.dispatchDragEvent", event)
                .unwrap();
        }
        self
    }

    /// Chromium saw no console error, no policy violation, and no request but for the page itself.
    #[track_caller]
    pub fn assert_quiet(&self) {
        let log = |kind: &str| {
            self.browser
                .post("/se/log", json!({ "type": kind }))
                .unwrap()
                .as_array()
                .unwrap()
                .clone()
        };
        assert_eq!(
            (log("browser"), self.run("return trouble")),
            (vec![], json!([]))
        );
        let events = log("performance")
            .into_iter()
            .map(|entry| entry["message"].as_str().unwrap().parse::<Value>().unwrap());
        let requests: Vec<_> = events
            .filter_map(|event| {
                event["message"]["params"]["request"]["url"]
                    .as_str()
                    .map(String::from)
            })
            .collect();
        assert!(
            requests.contains(&self.url),
            "the log should at least show the page"
        );
        let is_local = |url: &&String| {
            ["blob:", "data:", "chrome:"]
                .iter()
                .any(|scheme| url.starts_with(scheme))
                || **url == self.url
                || url.ends_with("/dist/index.html")
        };
        assert_eq!(requests.iter().find(|url| !is_local(url)), None);
    }
}
