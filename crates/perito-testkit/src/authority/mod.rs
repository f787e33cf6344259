//! Timestamp authorities of our own. Every field is public, so that a test can spoil one.

pub mod asn1;
mod keys;

use self::asn1::{bits, context, integer, octets, oid, sequence, set, tagged, truth};
pub use self::keys::{AuthorityKey, Hash};

pub const TIME_STAMPING: &str = "1.3.6.1.5.5.7.3.8";
pub const TST_INFO: &str = "1.2.840.113549.1.9.16.1.4";

/// Bits of the key usage extension.
pub const SIGNS_DATA: u8 = 0x80;
pub const SIGNS_CERTIFICATES: u8 = 0x04;

/// The holder of one certificate.
#[derive(Clone)]
pub struct Party {
    pub name: String,
    pub serial: u32,
    pub key: AuthorityKey,
    /// The hash with which its issuer signs its certificate.
    pub hash: Hash,
    pub is_ca: bool,
    pub path_length: Option<u32>,
    pub key_usage: u8,
    pub purposes: Vec<&'static str>,
    pub purposes_are_critical: bool,
    /// `YYMMDDHHMMSSZ`, from and to.
    pub validity: [&'static str; 2],
    pub has_unknown_critical_extension: bool,
    pub has_name_constraints: bool,
}

impl Party {
    pub fn issuer(name: &str, key: AuthorityKey) -> Self {
        Self {
            name: name.into(),
            serial: 1,
            key,
            hash: Hash::Sha256,
            is_ca: true,
            path_length: None,
            key_usage: SIGNS_CERTIFICATES,
            purposes: Vec::new(),
            purposes_are_critical: false,
            validity: ["260101000000Z", "360101000000Z"],
            has_unknown_critical_extension: false,
            has_name_constraints: false,
        }
    }

    fn name(&self) -> Vec<u8> {
        sequence(&[set(&[sequence(&[
            oid("2.5.4.3"),
            tagged(0x0c, self.name.as_bytes()),
        ])])])
    }

    fn key_identifier(&self) -> Vec<u8> {
        Hash::Sha1.of(&self.key.public_key_info())
    }

    pub fn certificate_from(&self, issuer: &Self) -> Vec<u8> {
        let extension = |id, critical: bool, value: Vec<u8>| {
            sequence(&[
                oid(id),
                if critical { truth() } else { Vec::new() },
                octets(&value),
            ])
        };
        let constraints = [self.is_ca.then(truth), self.path_length.map(integer)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>();
        let purposes = sequence(
            &self
                .purposes
                .iter()
                .map(|purpose| oid(purpose))
                .collect::<Vec<_>>(),
        );
        let extensions = [
            Some(extension("2.5.29.19", true, sequence(&constraints))),
            Some(extension(
                "2.5.29.15",
                true,
                tagged(
                    0x03,
                    &[self.key_usage.trailing_zeros() as u8, self.key_usage],
                ),
            )),
            Some(extension(
                "2.5.29.14",
                false,
                octets(&self.key_identifier()),
            )),
            (!self.purposes.is_empty())
                .then(|| extension("2.5.29.37", self.purposes_are_critical, purposes)),
            self.has_unknown_critical_extension
                .then(|| extension("1.3.6.1.4.1.32473.1", true, asn1::null())),
            self.has_name_constraints.then(|| {
                extension(
                    "2.5.29.30",
                    false,
                    sequence(&[context(0, &[sequence(&[tagged(0x82, b"example.com")])])]),
                )
            }),
        ];
        let algorithm = issuer.key.algorithm(self.hash);
        let to_be_signed = sequence(&[
            context(0, &[integer(2)]),
            integer(self.serial),
            algorithm.clone(),
            issuer.name(),
            sequence(&self.validity.map(|time| tagged(0x17, time.as_bytes()))),
            self.name(),
            self.key.public_key_info(),
            context(
                3,
                &[sequence(
                    &extensions.into_iter().flatten().collect::<Vec<_>>(),
                )],
            ),
        ]);
        let signature = bits(&issuer.key.sign(self.hash, &to_be_signed));
        sequence(&[to_be_signed, algorithm, signature])
    }
}

#[derive(Clone)]
pub struct Authority {
    /// The signer, its issuers, and last the root.
    pub chain: Vec<Party>,
    /// `genTime` as written.
    pub time: &'static str,
    pub status: u32,
    pub imprint_hash: Hash,
    pub hash: Hash,
    pub signed_content_type: &'static str,
    /// `None` for the signer's own certificate. An empty one leaves the attribute out.
    pub bound_certificate: Option<Vec<u8>>,
    /// SHA-1 gives an ESSCertID of version 1, and any other one of version 2.
    pub binding_hash: Hash,
    pub names_signer_by_key: bool,
    /// `None` for the whole chain.
    pub embedded: Option<Vec<Vec<u8>>>,
    /// `None` for the one that is used.
    pub stated_algorithm: Option<&'static str>,
}

impl Default for Authority {
    fn default() -> Self {
        Self::from_seed([3; 32])
    }
}

impl Authority {
    /// A signer, an intermediate and a root.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        let party = |name, number: u8| {
            Party::issuer(name, AuthorityKey::p256(seed.map(|byte| byte ^ number)))
        };
        let signer = Party {
            is_ca: false,
            key_usage: SIGNS_DATA,
            purposes: vec![TIME_STAMPING],
            purposes_are_critical: true,
            ..party("Example Timestamp Authority", 0x10)
        };
        Self {
            chain: vec![
                signer,
                party("Example Timestamp CA", 0x20),
                party("Example Timestamp Root", 0x30),
            ],
            time: "20261103101205Z",
            status: 0,
            imprint_hash: Hash::Sha256,
            hash: Hash::Sha256,
            signed_content_type: TST_INFO,
            bound_certificate: None,
            binding_hash: Hash::Sha256,
            names_signer_by_key: false,
            embedded: None,
            stated_algorithm: None,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn certificates(&self) -> Vec<Vec<u8>> {
        let issuers = self.chain.iter().skip(1).chain(self.chain.last());
        self.chain
            .iter()
            .zip(issuers)
            .map(|(party, issuer)| party.certificate_from(issuer))
            .collect()
    }

    pub fn root_pem(&self) -> String {
        crate::saved::pem("CERTIFICATE", self.certificates().last().unwrap(), 64)
    }

    /// A `TimeStampResp` on `data`.
    pub fn response(&self, data: &[u8]) -> Vec<u8> {
        sequence(&[sequence(&[integer(self.status)]), self.token(data)])
    }

    /// A bare token on `data`.
    pub fn token(&self, data: &[u8]) -> Vec<u8> {
        let imprint = sequence(&[
            self.imprint_hash.identifier(),
            octets(&self.imprint_hash.of(data)),
        ]);
        let content = sequence(&[
            integer(1),
            oid("1.3.6.1.4.1.32473.2"),
            imprint,
            integer(77),
            tagged(0x18, self.time.as_bytes()),
        ]);
        let certificates = self.embedded.clone().unwrap_or_else(|| self.certificates());
        let signed_data = sequence(&[
            integer(3),
            set(&[self.hash.identifier()]),
            sequence(&[oid(TST_INFO), context(0, &[octets(&content)])]),
            if certificates.is_empty() {
                Vec::new()
            } else {
                context(0, &certificates)
            },
            set(&[self.signer_info(&content)]),
        ]);
        sequence(&[oid("1.2.840.113549.1.7.2"), context(0, &[signed_data])])
    }

    fn signer_info(&self, content: &[u8]) -> Vec<u8> {
        let attribute = |id, value| sequence(&[oid(id), set(&[value])]);
        let mut attributes = vec![
            attribute("1.2.840.113549.1.9.3", oid(self.signed_content_type)),
            attribute("1.2.840.113549.1.9.4", octets(&self.hash.of(content))),
        ];
        let bound = self
            .bound_certificate
            .clone()
            .unwrap_or_else(|| self.certificates().remove(0));
        let (id, algorithm) = match self.binding_hash {
            Hash::Sha1 => ("1.2.840.113549.1.9.16.2.12", Vec::new()),
            Hash::Sha256 => ("1.2.840.113549.1.9.16.2.47", Vec::new()),
            other => ("1.2.840.113549.1.9.16.2.47", other.identifier()),
        };
        let binding = sequence(&[sequence(&[sequence(&[
            algorithm,
            octets(&self.binding_hash.of(&bound)),
        ])])]);
        attributes.extend((!bound.is_empty()).then(|| attribute(id, binding)));
        attributes.sort();

        let (signer, issuer) = (&self.chain[0], self.chain.get(1).unwrap_or(&self.chain[0]));
        let (version, name) = if self.names_signer_by_key {
            (3, tagged(0x80, &signer.key_identifier()))
        } else {
            (1, sequence(&[issuer.name(), integer(signer.serial)]))
        };
        sequence(&[
            integer(version),
            name,
            self.hash.identifier(),
            context(0, &attributes),
            self.stated_algorithm.map_or_else(
                || signer.key.algorithm(self.hash),
                |id| sequence(&[oid(id)]),
            ),
            octets(&signer.key.sign(self.hash, &set(&attributes))),
        ])
    }
}
