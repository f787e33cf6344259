//! A small blocking WebDriver client for headless Chromium and Firefox.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Long enough for a busy machine. It only bounds a failure; no test is timed.
const PATIENCE: Duration = Duration::from_secs(120);

/// Chromium's options, with its own background traffic turned off.
pub fn chromium_options(binary: &Path) -> Value {
    let mut flags = vec![
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ];
    // Chromium will not start as root with its sandbox.
    if Command::new("id")
        .arg("-u")
        .output()
        .is_ok_and(|id| id.stdout == b"0\n")
    {
        flags.push("--no-sandbox");
    }
    json!({ "binary": binary, "args": flags })
}

pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    /// The address of the driver, and then of the session.
    url: String,
    downloads: TempDir,
}

impl Browser {
    /// `preferences` are Chromium's own, by their dotted names.
    pub fn chromium(binary: &Path, driver: &Path, mut preferences: Value) -> Result<Self> {
        Self::start(driver, "started successfully on port ", |downloads| {
            let mut options = chromium_options(binary);
            preferences["download.default_directory"] = json!(downloads);
            preferences["profile.default_content_setting_values.automatic_downloads"] = json!(1);
            options["prefs"] = preferences;
            json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "ALL", "performance": "ALL" } })
        })
    }

    pub fn firefox(binary: &Path, driver: &Path) -> Result<Self> {
        Self::start(driver, "Listening on 127.0.0.1:", |_| {
            // Whatever Firefox would fetch for itself goes to a closed port on this machine.
            let preferences = json!({ "network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": 9,
                "network.proxy.socks5_remote_dns": true, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false });
            json!({ "moz:firefoxOptions": { "binary": binary, "args": ["-headless"], "prefs": preferences } })
        })
    }

    fn start(
        driver: &Path,
        announcement: &str,
        capabilities: impl FnOnce(&Path) -> Value,
    ) -> Result<Self> {
        let mut child = Command::new(driver)
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let mut lines = BufReader::new(child.stdout.take().context("no output")?)
            .lines()
            .map_while(Result::ok);
        let port = lines.find_map(|line| {
            Some(
                line.split_once(announcement)?
                    .1
                    .trim_end_matches('.')
                    .to_owned(),
            )
        });
        // The driver stalls once nobody reads its output.
        std::thread::spawn(|| lines.count());

        let settings = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(PATIENCE * 2));
        let url = format!(
            "http://127.0.0.1:{}/session",
            port.context("the driver did not start")?
        );
        let mut browser = Self {
            driver: child,
            agent: settings.build().into(),
            url,
            downloads: TempDir::new()?,
        };
        let mut capabilities = capabilities(browser.downloads.path());
        capabilities["timeouts"] = json!({ "script": PATIENCE.as_millis() });
        let session = browser.post(
            "",
            json!({ "capabilities": { "alwaysMatch": capabilities } }),
        )?;
        browser.url = format!(
            "{}/{}",
            browser.url,
            session["sessionId"].as_str().context("no session")?
        );
        Ok(browser)
    }

    /// Sends any WebDriver command.
    pub fn post(&self, path: &str, body: Value) -> Result<Value> {
        let mut response = self
            .agent
            .post(format!("{}{path}", self.url))
            .send_json(body)?;
        let mut reply: Value = response
            .body_mut()
            .with_config()
            .limit(u64::MAX)
            .read_json()?;
        ensure!(
            response.status().is_success(),
            "{path}: {}",
            reply["value"]["message"]
        );
        Ok(reply["value"].take())
    }

    /// Sends a DevTools command to Chromium.
    pub fn devtools(&self, command: &str, parameters: Value) -> Result<Value> {
        self.post(
            "/goog/cdp/execute",
            json!({ "cmd": command, "params": parameters }),
        )
    }

    pub fn open(&self, url: &str) -> Result<()> {
        self.post("/url", json!({ "url": url })).map(drop)
    }

    /// Runs the body of a function in the page, and waits for a promise that it returns.
    pub fn run(&self, script: &str, arguments: Value) -> Result<Value> {
        self.post(
            "/execute/sync",
            json!({ "script": script, "args": arguments }),
        )
    }

    /// Waits until a JavaScript expression is truthy, and returns it.
    pub fn wait_for(&self, expression: &str) -> Result<Value> {
        let script = format!(
            "return new Promise(done => {{ const look = () => {{ const found = ({expression}); found ? done(found) : setTimeout(look, 10) }}; look() }})"
        );
        self.run(&script, json!([]))
            .with_context(|| format!("while waiting for {expression}"))
    }

    /// Acts on the element that a JavaScript expression gives, once there is one.
    pub fn act_on(&self, element: &str, action: &str, body: Value) -> Result<()> {
        let found = self.wait_for(element)?;
        let id = found
            .as_object()
            .and_then(|found| found.values().next()?.as_str())
            .context("not an element")?;
        self.post(&format!("/element/{id}/{action}"), body)
            .map(drop)
    }

    /// Gives files to a file input, as its dialog would.
    pub fn choose(&self, input: &str, paths: &[PathBuf]) -> Result<()> {
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        self.act_on(input, "value", json!({ "text": paths.join("\n") }))
    }

    /// The process that the browser's processes descend from.
    pub fn driver_id(&self) -> u32 {
        self.driver.id()
    }

    pub fn downloads(&self) -> &Path {
        self.downloads.path()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Nothing more can be done about a browser that will not close.
        let _ = self.agent.delete(&self.url).call();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

pub fn file_url(path: &Path) -> String {
    format!(
        "file://{}",
        path.display()
            .to_string()
            .replace('%', "%25")
            .replace(' ', "%20")
            .replace('#', "%23")
    )
}
