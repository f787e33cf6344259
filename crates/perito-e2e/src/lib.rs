//! A small blocking WebDriver client for headless Chromium and Firefox.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

/// How long to wait for the page. It is long enough for a busy machine, and only a test that has
/// already failed reaches it.
const TIMEOUT: Duration = Duration::from_secs(120);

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
    // Chromium will not start as root with its sandbox on.
    if is_root() {
        flags.push("--no-sandbox");
    }
    json!({ "binary": binary, "args": flags })
}

fn is_root() -> bool {
    let id = Command::new("id").arg("-u").output();
    id.is_ok_and(|id| id.stdout == b"0\n")
}

/// Listens on loopback, closes every connection at once, and returns the port.
fn start_refusing_proxy() -> Result<u16> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let port = listener.local_addr()?.port();
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            drop(connection);
        }
    });
    Ok(port)
}

/// A running browser. Dropping it closes the browser and its driver.
pub struct Browser {
    driver: Child,
    agent: ureq::Agent,
    /// The address of the WebDriver session.
    url: String,
    downloads: TempDir,
}

impl Browser {
    /// `preferences` is an object of Chromium's preferences, such as `download.default_directory`.
    pub fn chromium(binary: &Path, driver: &Path, preferences: Value) -> Result<Self> {
        Self::chromium_with(chromium_options(binary), driver, preferences)
    }

    /// Starts Chromium with its profile in this folder, so that it can be closed and started again.
    pub fn chromium_in(profile: &Path, binary: &Path, driver: &Path) -> Result<Self> {
        let mut options = chromium_options(binary);
        let flags = options["args"].as_array_mut().context("no flags")?;
        flags.push(format!("--user-data-dir={}", profile.display()).into());
        Self::chromium_with(options, driver, json!({}))
    }

    fn chromium_with(mut options: Value, driver: &Path, mut preferences: Value) -> Result<Self> {
        Self::start(driver, "started successfully on port ", |downloads| {
            preferences["download.default_directory"] = json!(downloads);
            preferences["profile.default_content_setting_values.automatic_downloads"] = json!(1);
            options["prefs"] = preferences;
            json!({
                "goog:chromeOptions": options,
                "goog:loggingPrefs": { "browser": "ALL", "performance": "ALL" },
            })
        })
    }

    pub fn firefox(binary: &Path, driver: &Path) -> Result<Self> {
        // No flag turns off all of Firefox's own traffic, so it is sent to a proxy that refuses it.
        let preferences = json!({
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": start_refusing_proxy()?,
            "network.proxy.socks5_remote_dns": true,
            "network.proxy.failover_direct": false,
            "network.proxy.allow_bypass": false,
        });
        let options = json!({ "binary": binary, "args": ["-headless"], "prefs": preferences });
        Self::start(
            driver,
            "Listening on 127.0.0.1:",
            |_| json!({ "moz:firefoxOptions": options }),
        )
    }

    /// `before_port` is the text that the driver prints just before its port number.
    /// `capabilities` is given the folder for downloads.
    fn start(
        driver: &Path,
        before_port: &str,
        capabilities: impl FnOnce(&Path) -> Value,
    ) -> Result<Self> {
        // A driver picks a port that is free for IPv6, and exits if another test's browser holds
        // the same port for IPv4.
        let (child, port) = (0..3)
            .find_map(|_| listen(driver, before_port).transpose())
            .context("the driver did not start")??;

        let settings = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(TIMEOUT * 2));
        let url = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self {
            driver: child,
            agent: settings.build().into(),
            url,
            downloads: TempDir::new()?,
        };
        let mut capabilities = capabilities(browser.downloads.path());
        capabilities["timeouts"] = json!({ "script": TIMEOUT.as_millis() });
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

    /// Opens an empty tab and switches to it. Returns its handle, for [`Browser::switch_to`].
    pub fn new_tab(&self) -> Result<String> {
        let tab = self.post("/window/new", json!({ "type": "tab" }))?;
        let handle = tab["handle"].as_str().context("no handle")?;
        self.switch_to(handle)?;
        Ok(handle.to_owned())
    }

    pub fn switch_to(&self, handle: &str) -> Result<()> {
        self.post("/window", json!({ "handle": handle })).map(drop)
    }

    /// Runs the body of a JavaScript function in the page. If it returns a promise, waits for that.
    pub fn run(&self, script: &str, arguments: Value) -> Result<Value> {
        self.post(
            "/execute/sync",
            json!({ "script": script, "args": arguments }),
        )
    }

    /// Waits until a JavaScript expression is truthy, and returns it.
    pub fn wait_for(&self, expression: &str) -> Result<Value> {
        let script = format!(
            "return new Promise(done => {{
                const look = () => {{
                    const found = ({expression});
                    if (found) done(found); else setTimeout(look, 10);
                }};
                look();
            }})"
        );
        self.run(&script, json!([]))
            .with_context(|| format!("while waiting for {expression}"))
    }

    /// Waits until a JavaScript expression gives an element, and sends that element a WebDriver
    /// command, such as `click`.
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

    /// The driver's process id. The browser's processes are its descendants.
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

/// Starts a driver, and reads its port from what it prints. `None` if it exited instead.
fn listen(driver: &Path, before_port: &str) -> Result<Option<(Child, String)>> {
    let mut child = Command::new(driver)
        .arg("--port=0")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut lines = BufReader::new(child.stdout.take().context("no output")?)
        .lines()
        .map_while(Result::ok);
    let port = lines.find_map(|line| {
        let (_, port) = line.split_once(before_port)?;
        Some(port.trim_end_matches('.').to_owned())
    });
    let Some(port) = port else {
        child.wait()?;
        return Ok(None);
    };
    // The driver would block on a full pipe, so the rest of its output is read and discarded.
    std::thread::spawn(|| lines.count());
    Ok(Some((child, port)))
}
