//! The page under test, with the things that a user can do to it.

use std::path::{Path, PathBuf};

use perito_e2e::{Browser, file_url};
use perito_testkit::unbase64;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PACKET: &str = "refund-fix.proofpack.json";
/// The start of a PNG file.
pub const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0";
/// "Open files", which is the page's first file input.
pub const FILE_INPUT: &str = "document.querySelector('input[type=file]')";

/// A path inside the repository.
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

/// The public key that signed the examples.
pub fn example_key() -> String {
    let key = std::fs::read_to_string(example("signer.pub")).unwrap();
    key.trim().into()
}

/// A path from an environment variable that `cargo xtask e2e` sets.
pub fn setting(name: &str) -> PathBuf {
    std::env::var_os(name)
        .unwrap_or_else(|| panic!("{name} is not set; run `cargo xtask e2e`"))
        .into()
}

/// A JavaScript expression for the first visible element that matches `selector`, and whose text
/// starts with `text`.
pub fn labelled(selector: &str, text: &str) -> String {
    format!(
        "[...document.querySelectorAll({})]
            .find(it => it.checkVisibility() && (it.ariaLabel ?? it.textContent).startsWith({}))",
        json!(selector),
        json!(text)
    )
}

/// A JavaScript expression for the control whose label starts with `label`.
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
        self.run(
            "window.errors = [];
            for (const kind of ['securitypolicyviolation', 'error']) {
                addEventListener(kind, () => errors.push(kind));
            }",
        );
    }

    /// Opens the page in another tab of the same browser, and returns that tab's handle.
    pub fn new_tab(&self) -> String {
        let handle = self.browser.new_tab().unwrap();
        self.reload();
        handle
    }

    /// Runs a script before the page's own, from the next load on.
    pub fn before_each_load(&self, script: &str) {
        let command = "Page.addScriptToEvaluateOnNewDocument";
        let parameters = json!({ "source": script });
        self.browser.devtools(command, parameters).unwrap();
    }

    /// Writes a file in this test's scratch folder.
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
        self.browser.wait_for(expression).unwrap_or_else(|error| {
            let test: String = std::thread::current()
                .name()
                .unwrap_or_default()
                .replace(':', "-");
            self.save_screenshot(&format!("failed-{test}.png"), json!({}));
            panic!("{error:#}\n{}", self.text("body"))
        })
    }

    /// Saves a picture in `target/screenshots`, for people to look at. By default it is of the window.
    pub fn save_screenshot(&self, name: &str, area: Value) {
        // Only Chromium takes this command.
        if let Ok(screenshot) = self.browser.devtools("Page.captureScreenshot", area) {
            let folder: PathBuf = checkout("target").join("screenshots");
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(name), unbase64(&screenshot["data"])).unwrap();
        }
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

    /// Takes every file off the page, if it has a result.
    #[track_caller]
    pub fn afresh(&self) -> &Self {
        if self.count(".result") > 0 {
            self.click("Start over");
        }
        self
    }

    /// Presses the browser's `back` or `forward` button.
    pub fn go(&self, direction: &str) -> &Self {
        self.browser
            .post(&format!("/{direction}"), json!({}))
            .unwrap();
        self
    }

    /// Gives files to the picker whose label starts with `label`.
    #[track_caller]
    pub fn pick(&self, label: &str, paths: &[PathBuf]) -> &Self {
        self.browser.choose(&field(label), paths).unwrap();
        self
    }

    /// Writes a file, and picks it with "Load keys or certificates".
    #[track_caller]
    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        self.drawer().pick("Load keys", &[self.write(name, bytes)])
    }

    /// Opens the drawer with the signers, conditions and files, if they are not in view.
    #[track_caller]
    pub fn drawer(&self) -> &Self {
        if self.count("aside[hidden]") > 0 {
            self.click("Trust (");
        }
        self
    }

    /// Opens the result in the table whose file has this name.
    #[track_caller]
    pub fn open(&self, name: &str) -> &Self {
        let link: String = format!(
            "{}?.closest('td').querySelector('button')",
            labelled(".name", name)
        );
        self.browser.act_on(&link, "click", json!({})).unwrap();
        self
    }

    /// Clicks a column's heading.
    #[track_caller]
    pub fn sort_by(&self, column: &str) -> &Self {
        self.browser
            .act_on(&labelled("th button", column), "click", json!({}))
            .unwrap();
        self
    }

    /// Types into the search box, in place of what is there.
    pub fn search(&self, text: &str) -> &Self {
        // Control-A, and then the release of Control.
        self.fill("Search", &format!("\u{e009}a\u{e000}{text}"))
    }

    /// Waits until an element with these words lies in the window, and nothing covers it.
    #[track_caller]
    pub fn has_in_view(&self, selector: &str, words: &str) -> &Self {
        self.wait(&format!(
            "[...document.querySelectorAll({})].some(it => {{
                const box = it.getClientRects()[0];
                const top = box && document.elementFromPoint(box.x + 4, box.y + 8);
                return it.innerText.includes({}) && it.contains(top);
            }})",
            json!(selector),
            json!(words)
        ));
        self
    }

    #[track_caller]
    pub fn has_focus(&self, selector: &str, words: &str) -> &Self {
        self.wait(&format!(
            "document.activeElement.matches({}) && document.activeElement.innerText.includes({})",
            json!(selector),
            json!(words)
        ));
        self
    }

    pub fn resize(&self, width: u32, height: u32) -> &Self {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.browser
            .devtools("Emulation.setDeviceMetricsOverride", size)
            .unwrap();
        self
    }

    /// Pastes text outside any field.
    pub fn paste(&self, text: &str) -> &Self {
        let script = "const clipboardData = new DataTransfer();
            clipboardData.setData('text/plain', arguments[0]);
            const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true });
            document.body.dispatchEvent(paste)";
        self.browser.run(script, json!([text])).unwrap();
        self
    }

    /// Clicks the first button, disclosure or label whose text starts with `text`.
    #[track_caller]
    pub fn click(&self, text: &str) -> &Self {
        let target: String = labelled("button, summary, label", text);
        // WebDriver scrolls no further than it must, which can leave a button under the header.
        self.wait(&target);
        self.run(&format!(
            "const it = {target}, box = it?.getBoundingClientRect();
             if (it && !it.contains(document.elementFromPoint(box.x + 2, box.y + box.height / 2))) it.scrollIntoView({{ block: 'center' }})"
        ));
        self.browser.act_on(&target, "click", json!({})).unwrap();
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

    /// Asserts that the page has one result, with this verdict.
    #[track_caller]
    pub fn shows(&self, verdict: &str) -> &Self {
        assert_eq!(self.verdicts(), [verdict]);
        self
    }

    /// Whether any final result is drawn in green.
    pub fn is_green(&self) -> bool {
        self.verdicts();
        self.count("[data-verdict]:not(.no-green)") > 0
    }

    /// Clicks a button that saves a file, and returns the file's content. `name` is the start of its name.
    pub fn download(&self, button: &str, name: &str) -> Vec<u8> {
        self.click(button);
        let is_it = |file: &str| file.starts_with(name) && !file.ends_with(".crdownload");
        for _ in 0..1200 {
            let mut files = self.browser.downloads().read_dir().unwrap().flatten();
            // Chromium makes an empty file first, and then moves the whole one over it.
            if let Some(path) = files
                .find(|it| is_it(&it.file_name().to_string_lossy()))
                .map(|it| it.path())
                && let Ok(bytes) = std::fs::read(&path)
                && !bytes.is_empty()
            {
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
            let data = json!({ "items": [], "files": paths, "dragOperationsMask": 1 });
            let event = json!({ "type": kind, "x": 900, "y": 20, "data": data });
            self.browser
                .devtools("Input.dispatchDragEvent", event)
                .unwrap();
        }
        self
    }

    /// Asserts that Chromium saw no console error, no violation of the security policy, and no
    /// request other than for the page itself.
    #[track_caller]
    pub fn assert_quiet(&self) {
        assert_eq!(self.log("browser"), Vec::<Value>::new());
        assert_eq!(self.run("return errors"), json!([]));

        let requests = self.requested_urls();
        assert!(
            requests.contains(&self.url),
            "the log should at least show the page"
        );
        for url in requests {
            let is_the_page = url == self.url || url.ends_with("/dist/index.html");
            let scheme = url.split(':').next().unwrap_or_default();
            let is_internal = matches!(scheme, "blob" | "data" | "chrome");
            assert!(is_the_page || is_internal, "the page requested {url}");
        }
    }

    fn log(&self, kind: &str) -> Vec<Value> {
        let entries = self.browser.post("/se/log", json!({ "type": kind }));
        serde_json::from_value(entries.unwrap()).unwrap()
    }

    fn requested_urls(&self) -> Vec<String> {
        let mut urls = Vec::new();
        for entry in self.log("performance") {
            let event: Value = entry["message"].as_str().unwrap().parse().unwrap();
            if let Some(url) = event["message"]["params"]["request"]["url"].as_str() {
                urls.push(url.to_owned());
            }
        }
        urls
    }
}
