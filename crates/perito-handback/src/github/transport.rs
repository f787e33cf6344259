//! Sends one request to GitHub: its token, redirects, retries and rate limits.
//!
//! The rules are those of GitHub's "Best practices for using the REST API" and "Rate limits and query
//! limits for the GraphQL API". This is the only file that sees the token.

use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use perito_record::http::{self, TlsError};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Uri};

const GITHUB: &str = "https://api.github.com";
const API_VERSION: &str = "2022-11-28";
/// How often a request is sent before its source counts as unreadable.
const TRIES: u32 = 3;
/// The pause after a first failure that is not a rate limit. It grows with each try.
const PAUSE: Duration = Duration::from_millis(500);
/// The longest wait for a rate limit to end. GitHub asks for this long if it names no time.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// A renamed repository and a transferred issue take one redirect each. Many more are a loop.
const MAX_REDIRECTS: usize = 5;
/// The largest answer, which is an artifact's archive. Dunstan has the same limit.
const MAX_BODY: u64 = 72 * 1024 * 1024;

/// Why no request can be made.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// `GITHUB_API_URL` is neither GitHub's address nor one on this machine.
    #[error(
        "GITHUB_API_URL must be {GITHUB}, or a loopback address for tests. A record always names \
         github.com, so it cannot describe another server"
    )]
    Address,
    /// `GITHUB_TOKEN` cannot be sent in a header.
    #[error("GITHUB_TOKEN holds a space or another character that no token has")]
    Token,
    /// No client for `https` could be made.
    #[error(transparent)]
    Tls(#[from] TlsError),
}

/// What is asked for, which decides the redirects that are followed.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    /// It may move within the API.
    Rest,
    /// It may move only to another issue.
    Issue,
    /// It is served from another address, which never gets the token.
    Download,
    /// The query, as JSON. It does not move.
    GraphQl(&'a str),
}

pub(super) struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
    pub was_redirected: bool,
    headers: HeaderMap,
}

/// Why a request has no answer. It holds no address, since that of a download is a secret.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum NoAnswer {
    #[error("no answer came in time")]
    TimedOut,
    #[error("the answer is larger than {} MiB", MAX_BODY >> 20)]
    TooLarge,
    #[error("the connection failed")]
    Connection,
    #[error("it was not asked for, because the rate limit is used up")]
    RateLimited,
}

impl From<ureq::Error> for NoAnswer {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::BodyExceedsLimit(_) => Self::TooLarge,
            _ => Self::Connection,
        }
    }
}

pub(super) struct Transport {
    api: String,
    is_mock: bool,
    token: Option<String>,
    agent: Agent,
    time_limit: Duration,
    /// The two APIs have separate rate limits.
    is_rest_limited: bool,
    is_graphql_limited: bool,
}

impl Transport {
    pub fn from_environment(time_limit: Duration) -> Result<Self, SetupError> {
        let address = variable("GITHUB_API_URL");
        let api = address.as_deref().unwrap_or(GITHUB).trim_end_matches('/');
        let uri: Uri = api.parse().map_err(|_| SetupError::Address)?;
        let is_mock = http::is_loopback(&uri);
        if api != GITHUB && !is_mock {
            return Err(SetupError::Address);
        }
        let token = variable("GITHUB_TOKEN");
        if let Some(token) = &token
            && !token.bytes().all(|byte| byte.is_ascii_graphic())
        {
            return Err(SetupError::Token);
        }
        Ok(Self {
            api: api.to_owned(),
            is_mock,
            token,
            agent: http::client(&uri, time_limit)?,
            time_limit,
            is_rest_limited: false,
            is_graphql_limited: false,
        })
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Lets one more REST request through, although the rate limit was reached.
    pub fn allow_last_request(&mut self) {
        self.is_rest_limited = false;
    }

    /// The path and query of an address, if it is on the API.
    pub fn path_of<'a>(&self, address: &'a str) -> Option<&'a str> {
        let path = address.strip_prefix(&self.api).unwrap_or(address);
        (path.starts_with('/') && !path.starts_with("//")).then_some(path)
    }

    /// Sends a request until its answer is final, or the tries are used up.
    pub fn send(&mut self, path: &str, target: Target<'_>) -> Result<Answer, NoAnswer> {
        if *self.is_limited(target) {
            return Err(NoAnswer::RateLimited);
        }
        let mut tries = 1;
        loop {
            let result = self.follow_redirects(path, target);
            let wait = match &result {
                Ok(answer) if answer.is_rate_limit() => {
                    let wait = answer.wait(tries);
                    *self.is_limited(target) = wait > LONGEST_WAIT || tries == TRIES;
                    wait
                }
                Ok(answer) if answer.status >= 500 => PAUSE * tries,
                Err(NoAnswer::TimedOut | NoAnswer::Connection) => PAUSE * tries,
                _ => return result,
            };
            if wait > LONGEST_WAIT || tries == TRIES {
                return result;
            }
            thread::sleep(wait);
            tries += 1;
        }
    }

    fn is_limited(&mut self, target: Target<'_>) -> &mut bool {
        match target {
            Target::GraphQl(_) => &mut self.is_graphql_limited,
            _ => &mut self.is_rest_limited,
        }
    }

    /// A redirect that may not be followed is itself the answer.
    fn follow_redirects(&self, path: &str, target: Target<'_>) -> Result<Answer, NoAnswer> {
        let mut answer = self.ask_api(path, target)?;
        for _ in 0..MAX_REDIRECTS {
            let (301..=303 | 307 | 308, Some(location)) =
                (answer.status, answer.header("location"))
            else {
                break;
            };
            answer = match (target, self.path_of(location)) {
                (Target::Rest, Some(path)) => self.ask_api(path, target)?,
                (Target::Issue, Some(path)) if is_issue_path(path) => self.ask_api(path, target)?,
                (Target::Download, _) => match location.parse() {
                    Ok(address) if self.may_download_from(&address) => self.download(address)?,
                    _ => break,
                },
                _ => break,
            };
            answer.was_redirected = true;
        }
        Ok(answer)
    }

    fn may_download_from(&self, address: &Uri) -> bool {
        if self.is_mock {
            http::is_loopback(address)
        } else {
            address.scheme_str() == Some("https")
        }
    }

    fn download(&self, address: Uri) -> Result<Answer, NoAnswer> {
        let agent = http::client(&address, self.time_limit).map_err(|_| NoAnswer::Connection)?;
        Answer::read(agent.get(address).call()?)
    }

    fn ask_api(&self, path: &str, target: Target<'_>) -> Result<Answer, NoAnswer> {
        let address = format!("{}{path}", self.api);
        let response = match target {
            Target::GraphQl(query) => self
                .with_headers(self.agent.post(address))
                .content_type("application/json")
                .send(query)?,
            _ => self.with_headers(self.agent.get(address)).call()?,
        };
        Answer::read(response)
    }

    fn with_headers<B>(&self, request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        let request = request
            .header("accept", "application/vnd.github+json")
            .header("x-github-api-version", API_VERSION);
        match &self.token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }
}

impl Answer {
    fn read(response: ureq::http::Response<ureq::Body>) -> Result<Self, NoAnswer> {
        let (head, mut body) = response.into_parts();
        Ok(Self {
            status: head.status.as_u16(),
            body: body.with_config().limit(MAX_BODY).read_to_vec()?,
            was_redirected: false,
            headers: head.headers,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// A 403 may also mean a missing permission, and GraphQL reports a rate limit with status 200.
    pub fn is_rate_limit(&self) -> bool {
        let explanation = match self.status {
            429 => return true,
            403 => String::from_utf8_lossy(&self.body).into_owned(),
            200 => match serde_json::from_slice::<GraphQlErrors>(&self.body) {
                Ok(GraphQlErrors { errors }) if !errors.is_empty() => {
                    Value::from(errors).to_string()
                }
                _ => return false,
            },
            _ => return false,
        };
        self.header("retry-after").is_some()
            || self.is_used_up()
            || explanation.to_ascii_lowercase().contains("rate limit")
    }

    fn is_used_up(&self) -> bool {
        self.header("x-ratelimit-remaining") == Some("0")
    }

    /// How long GitHub wants to be left alone.
    fn wait(&self, tries: u32) -> Duration {
        let seconds = |name| self.header(name)?.parse().ok().map(Duration::from_secs);
        if let Some(wait) = seconds("retry-after") {
            return wait;
        }
        if self.is_used_up()
            && let Some(reset) = seconds("x-ratelimit-reset")
        {
            let now = SystemTime::now().duration_since(UNIX_EPOCH);
            return reset.saturating_sub(now.unwrap_or_default());
        }
        LONGEST_WAIT * tries
    }
}

#[derive(serde::Deserialize)]
struct GraphQlErrors {
    errors: Vec<Value>,
}

fn is_issue_path(path: &str) -> bool {
    let segments: Vec<&str> = path.split('/').collect();
    match segments.as_slice() {
        ["", "repos", _, _, "issues", number] | ["", "repositories", _, "issues", number] => {
            number.parse::<u64>().is_ok()
        }
        _ => false,
    }
}

/// Actions sets a variable to the empty text when its secret is missing, so that counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}
