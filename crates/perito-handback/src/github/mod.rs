//! Reads from GitHub the evidence that a Dunstan record holds about a pull request. It changes nothing.
//!
//! What is read, and in which order it is listed, follows section 6 of Dunstan's claim format, so
//! that two checkers that get the same answers write the same digests.

mod check_runs;
mod client;
mod deployments;
mod evidence;
mod paging;
mod pull_request;
mod references;
mod section;
mod test_records;
mod transport;
mod values;

pub use self::client::Client;
pub use self::evidence::{GitHubError, Reading, ReportLocation, Request, read};
pub use self::transport::SetupError;
