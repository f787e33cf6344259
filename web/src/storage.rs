//! The format of what the page keeps in `localStorage`. Nothing here touches the browser.
//!
//! Each value is plain text, in lines or PEM blocks. An edit leaves all other text as it is, so
//! that a line which this version cannot read is not lost.

use std::collections::HashSet;

use perito_core::{Certificate, SignerList, SigstoreRoot, TrustedIdentity};

use crate::trusted::Trusted;

/// The key of the remembered signers: an allowed-signers file, as for `--allowed-signers`.
pub const SIGNERS_KEY: &str = "perito.allowed-signers";
/// The key of the remembered certificates: PEM blocks, as for `--tsa-certs`.
pub const ROOTS_KEY: &str = "perito.timestamp-roots";
/// The key of the remembered Sigstore identities: on each line an identity, its issuer, and perhaps a
/// repository.
pub const IDENTITIES_KEY: &str = "perito.sigstore-identities";
/// The key of the remembered Sigstore trusted roots: one on each line, as for `--trusted-root`.
pub const SIGSTORE_ROOTS_KEY: &str = "perito.sigstore-roots";

const END_OF_CERTIFICATE: &str = "-----END CERTIFICATE-----";

/// The stored values. One that is absent is empty here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredText {
    pub signers: String,
    pub roots: String,
    pub identities: String,
    pub sigstore_roots: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StorageChange {
    Edit {
        remove: Vec<Trusted>,
        add: Vec<Trusted>,
    },
    Clear,
}

impl StorageChange {
    pub fn removes_something(&self) -> bool {
        match self {
            Self::Edit { remove, .. } => !remove.is_empty(),
            Self::Clear => true,
        }
    }
}

impl StoredText {
    /// The signers and then the authorities, in their stored order.
    pub fn items(&self) -> Vec<Trusted> {
        let signers = self.signers.lines().filter_map(read_signer);
        let roots = self.root_blocks().filter_map(read_certificate);
        let identities = self.identities.lines().filter_map(read_identity);
        let sigstore_roots = self.sigstore_roots.lines().filter_map(read_sigstore_root);
        signers
            .chain(identities)
            .chain(roots)
            .chain(sigstore_roots)
            .collect()
    }

    pub fn changed(&self, change: &StorageChange) -> Self {
        let StorageChange::Edit { remove, add } = change else {
            return Self::default();
        };
        // What is added is first taken out, so that it is never stored twice.
        let taken_out: HashSet<&Trusted> = remove.iter().chain(add).collect();
        let stays = |item: Option<Trusted>| item.is_none_or(|item| !taken_out.contains(&item));

        let mut changed = Self::default();
        for line in self.signers.lines() {
            if stays(read_signer(line)) {
                push_line(&mut changed.signers, line);
            }
        }
        for block in self.root_blocks() {
            if stays(read_certificate(block)) {
                push_line(&mut changed.roots, block);
            }
        }
        for line in self.identities.lines() {
            if stays(read_identity(line)) {
                push_line(&mut changed.identities, line);
            }
        }
        for line in self.sigstore_roots.lines() {
            if stays(read_sigstore_root(line)) {
                push_line(&mut changed.sigstore_roots, line);
            }
        }
        for item in add {
            match item {
                Trusted::Signer { line, .. } => push_line(&mut changed.signers, line),
                Trusted::Certificate { der, .. } => changed.roots += &to_pem(der),
                Trusted::Identity(line) => push_line(&mut changed.identities, line),
                Trusted::SigstoreRoot(line) => push_line(&mut changed.sigstore_roots, line),
            }
        }
        changed
    }

    fn root_blocks(&self) -> impl Iterator<Item = &str> {
        let blocks = self.roots.split_inclusive(END_OF_CERTIFICATE);
        blocks.map(str::trim).filter(|block| !block.is_empty())
    }
}

fn read_signer(line: &str) -> Option<Trusted> {
    let list = SignerList::parse(line).ok()?;
    list.signers.first().map(Trusted::from)
}

fn read_certificate(block: &str) -> Option<Trusted> {
    let certificates = Certificate::read_all(block.as_bytes()).ok()?;
    certificates.first().map(Trusted::from)
}

fn read_identity(line: &str) -> Option<Trusted> {
    let identity: TrustedIdentity = line.parse().ok()?;
    Some(Trusted::from(&identity))
}

fn read_sigstore_root(line: &str) -> Option<Trusted> {
    let roots = SigstoreRoot::read_all(line.as_bytes()).ok()?;
    roots.first().map(Trusted::from)
}

fn to_pem(der: &[u8]) -> String {
    let layout = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new("CERTIFICATE", der), layout)
}

fn push_line(text: &mut String, line: &str) {
    text.push_str(line);
    text.push('\n');
}
