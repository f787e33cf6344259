//! RFC 3161 timestamps, verified offline.
//!
//! A verified token proves that an authority saw the stamped bytes no later than the token's time
//! plus its stated accuracy. Revocation is not checked, because that needs the network.

mod imprint;
mod report;
mod roots;
mod token;
mod tst_info;
mod verify;
mod wrong_file;

pub use self::imprint::{Imprint, ImprintDigestError};
pub use self::report::{TimestampReport, TimestampStatus};
pub use self::token::openssl_command;
