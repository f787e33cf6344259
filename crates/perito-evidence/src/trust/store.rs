//! Everything that the receiver trusts, indexed for look-up.

use std::collections::{BTreeSet, HashMap};

use perito_encoding::digest::Digest;

use super::context::{SigningContext, UntrustedReason};
use super::identity::TrustedIdentity;
use super::key_formats::openssh_fingerprint;
use super::signer::Signer;
use super::sigstore_root::SigstoreRoot;
use crate::crypto::key::PublicKey;
use crate::crypto::signed::SignedBy;
use crate::crypto::x509::certificate::Certificate;
use crate::crypto::x509::fulcio::CertificateIdentity;
use crate::crypto::x509::store::CertificateStore;

/// The signers and timestamp authorities that the receiver named. By default there is no signer,
/// and only the built-in authorities.
#[derive(Clone, Default)]
pub struct Trust {
    /// Whether the receiver said whom to trust. An empty list does say so: it trusts nobody.
    names_signers: bool,
    /// The entries for each key id, in the order in which they were named.
    signers: HashMap<Digest, Vec<Signer>>,
    public_keys: Vec<PublicKey>,
    /// Indexes into `public_keys`, by key id in lower-case hex and by OpenSSH fingerprint.
    public_key_index: HashMap<String, usize>,
    certificates: CertificateStore,
    identities: Vec<TrustedIdentity>,
    sigstore_roots: Vec<SigstoreRoot>,
}

/// Proof that the signer is one whom the receiver named. Only [`Trust`] makes one.
pub struct NamedSigner {
    name: Option<String>,
}

impl NamedSigner {
    pub fn into_name(self) -> Option<String> {
        self.name
    }
}

impl Trust {
    /// Names signers. After this call, even with none, all other signers are untrusted.
    pub fn name_signers(&mut self, signers: impl IntoIterator<Item = Signer>) {
        self.names_signers = true;
        for signer in signers {
            if let Some(key) = signer.public_key() {
                self.add_public_key(key);
            }
            self.signers
                .entry(signer.key_id())
                .or_default()
                .push(signer);
        }
    }

    fn add_public_key(&mut self, key: PublicKey) {
        let id = key.id().to_string();
        if self.public_key_index.contains_key(&id) {
            return;
        }
        let index = self.public_keys.len();
        self.public_key_index.insert(id, index);
        if let Some(fingerprint) = openssh_fingerprint(&key) {
            self.public_key_index.insert(fingerprint, index);
        }
        self.public_keys.push(key);
    }

    /// Names Sigstore identities. After this call, even with none, all other signers are untrusted.
    pub fn name_identities(&mut self, identities: impl IntoIterator<Item = TrustedIdentity>) {
        self.names_signers = true;
        self.identities.extend(identities);
    }

    /// Adds Sigstore instances. Once there is one, the built-in public instance no longer counts.
    pub fn add_sigstore_roots(&mut self, roots: impl IntoIterator<Item = SigstoreRoot>) {
        self.sigstore_roots.extend(roots);
    }

    pub fn identities(&self) -> &[TrustedIdentity] {
        &self.identities
    }

    pub(crate) fn sigstore_roots(&self) -> &[SigstoreRoot] {
        if self.sigstore_roots.is_empty() {
            SigstoreRoot::built_in()
        } else {
            &self.sigstore_roots
        }
    }

    /// Decides whether the holder of a verified Sigstore certificate is trusted.
    pub(crate) fn judge_identity(
        &self,
        identity: &CertificateIdentity,
    ) -> Result<NamedSigner, UntrustedReason> {
        if identity.issuer.is_none() && self.sigstore_roots.is_empty() {
            return Err(UntrustedReason::RootNotNamed);
        }
        let mut most_specific = UntrustedReason::IdentityNotNamed;
        for trusted in &self.identities {
            match trusted.check(identity) {
                Ok(()) => {
                    let name = Some(trusted.name().to_owned());
                    return Ok(NamedSigner { name });
                }
                Err(reason) => most_specific = most_specific.max(reason),
            }
        }
        Err(most_specific)
    }

    /// Adds certificates for timestamps. Self-signed ones become trust anchors. Others only help to
    /// build a path to an anchor.
    pub fn add_certificates(&mut self, certificates: impl IntoIterator<Item = Certificate>) {
        for certificate in certificates {
            self.certificates.add(certificate);
        }
    }

    /// A digest of everything that was added, whatever its order. `None` if nothing was.
    pub fn digest(&self) -> Option<Digest> {
        let mut entries: BTreeSet<String> = BTreeSet::new();
        for signer in self.signers() {
            entries.insert(format!("signer {signer}"));
        }
        for identity in &self.identities {
            entries.insert(format!("identity {identity}"));
        }
        for fingerprint in self.certificates.fingerprints() {
            entries.insert(format!("certificate {fingerprint}"));
        }
        for root in &self.sigstore_roots {
            entries.insert(format!("root {}", root.json()));
        }
        if entries.is_empty() {
            return None;
        }
        Some(Digest::of(Vec::from_iter(entries).join("\n")))
    }

    pub(crate) fn names_signers(&self) -> bool {
        self.names_signers
    }

    /// Every entry that the receiver named, in no particular order.
    pub fn signers(&self) -> impl Iterator<Item = &Signer> {
        self.signers.values().flatten()
    }

    /// The signers that were given as public keys rather than as key ids, each once. A plain DSSE
    /// envelope carries no key, so its signatures can be checked only against these.
    pub(crate) fn public_keys(&self) -> &[PublicKey] {
        &self.public_keys
    }

    /// The one of [`Trust::public_keys`] that an envelope's `keyid` points to. The hint is a key id
    /// in hex of either case, or an OpenSSH `SHA256:` fingerprint.
    pub(crate) fn public_key_with_id(&self, hint: &str) -> Option<&PublicKey> {
        let index = match Digest::parse_typed(hint) {
            Some(id) => self.public_key_index.get(&id.to_string()),
            None => self.public_key_index.get(hint),
        };
        self.public_keys.get(*index?)
    }

    /// Decides whether a good signature is trusted. One entry that allows it is enough, and the
    /// signer's name comes from the first such entry that gives one.
    pub(crate) fn judge(
        &self,
        signed_by: &SignedBy,
        context: &SigningContext<'_>,
    ) -> Result<NamedSigner, UntrustedReason> {
        let key = signed_by.key();
        let Some(entries) = self.signers.get(&key.id()) else {
            if self.has_raw_key_as_id(key) {
                return Err(UntrustedReason::RawKeyGivenAsId { key_id: key.id() });
            }
            return Err(UntrustedReason::NotNamed);
        };
        let mut is_allowed = false;
        let mut most_specific = UntrustedReason::NotNamed;
        for entry in entries {
            match entry.check(context) {
                Ok(Some(name)) => return Ok(NamedSigner { name: Some(name) }),
                Ok(None) => is_allowed = true,
                Err(reason) => most_specific = most_specific.max(reason),
            }
        }
        if is_allowed {
            Ok(NamedSigner { name: None })
        } else {
            Err(most_specific)
        }
    }

    /// Whether the receiver gave this key's own bytes in hex, which were then read as a key id.
    fn has_raw_key_as_id(&self, key: &PublicKey) -> bool {
        Digest::parse(&hex::encode(key.as_bytes())).is_some_and(|id| self.signers.contains_key(&id))
    }
}

impl AsRef<CertificateStore> for Trust {
    fn as_ref(&self) -> &CertificateStore {
        &self.certificates
    }
}

#[cfg(test)]
mod tests {
    use perito_testkit::Key;

    use super::*;

    #[test]
    fn a_public_key_is_listed_once_and_found_by_every_form_of_hint() {
        let (sender, stranger) = (Key::sender(), Key::stranger());
        let mut trust = Trust::default();
        for form in [sender.id(), sender.pem(), sender.openssh(), stranger.id()] {
            trust.name_signers([Signer::from_key(&form).unwrap()]);
        }
        assert_eq!(trust.public_keys().len(), 1);
        for hint in [
            sender.id(),
            sender.id().to_uppercase(),
            sender.ssh_fingerprint(),
        ] {
            let key = trust.public_key_with_id(&hint).expect(&hint);
            assert_eq!(key.as_bytes(), sender.raw(), "{hint}");
        }
        for hint in [stranger.id(), stranger.ssh_fingerprint(), String::new()] {
            assert_eq!(trust.public_key_with_id(&hint), None, "{hint}");
        }
    }
}
