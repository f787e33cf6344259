//! The components. They only draw, and they draw whatever comes from evidence only as text.

mod answers;
mod audit_record;
mod chain;
mod conditions;
mod context;
mod controls;
mod downloads;
mod files;
mod icon;
mod identity_form;
mod item;
mod ledgers;
mod outline;
mod page;
mod result;
mod sections;
mod signer_form;
mod status;
mod story;
mod table;
mod text;
mod trust;
mod welcome;

pub use self::context::{Controls, Shared};
pub use self::page::Page;
