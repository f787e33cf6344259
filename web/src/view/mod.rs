//! The components. They only draw, and they draw whatever comes from evidence only as text.

mod audit_record;
mod chain;
mod changes;
mod conditions;
mod context;
mod controls;
mod diff;
mod downloads;
mod evidence;
mod files;
mod folded;
mod glance;
mod icon;
mod identity_form;
mod item;
mod ledgers;
mod markdown;
mod offers;
mod outline;
mod page;
mod result;
mod search;
mod sections;
mod signer_form;
mod status;
mod steps;
mod summary;
mod table;
mod table_filter;
mod text;
mod timeline;
mod trust;
mod welcome;

pub use self::context::{Controls, Shared};
pub use self::page::Page;
