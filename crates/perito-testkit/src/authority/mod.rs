//! Timestamp authorities of our own. Every field is public, so that a test can spoil one.

pub mod asn1;
mod keys;

use self::asn1::{bits, context, integer, octets, oid, sequence, set, tagged, truth};
pub use self::keys::{AuthorityKey, Hash};

pub const TIME_STAMPING: &str = "1.3.6.1.5.5.7.3.8";
pub const TST_INFO: &str = "1.2.840.113549.1.9.16.1.4";
/// An extension under the enterprise number that RFC 5612 reserves for examples.
pub const UNKNOWN_EXTENSION: &str = "1.3.6.1.4.1.32473.1";

const SUBJECT_KEY_IDENTIFIER: &str = "2.5.29.14";
const KEY_USAGE: &str = "2.5.29.15";
const SUBJECT_ALT_NAME: &str = "2.5.29.17";
const BASIC_CONSTRAINTS: &str = "2.5.29.19";
const NAME_CONSTRAINTS: &str = "2.5.29.30";
const EXTENDED_KEY_USAGE: &str = "2.5.29.37";
const EXAMPLE_POLICY: &str = "1.3.6.1.4.1.32473.2";
const SIGNED_DATA: &str = "1.2.840.113549.1.7.2";
const CONTENT_TYPE: &str = "1.2.840.113549.1.9.3";
const MESSAGE_DIGEST: &str = "1.2.840.113549.1.9.4";
const SIGNING_CERTIFICATE: &str = "1.2.840.113549.1.9.16.2.12";
const SIGNING_CERTIFICATE_V2: &str = "1.2.840.113549.1.9.16.2.47";

/// Bits of the key usage extension.
pub const SIGNS_DATA: u8 = 0x80;
pub const SIGNS_CERTIFICATES: u8 = 0x04;

/// Tags of the string types that a name can use.
pub const UTF8_STRING: u8 = 0x0c;
pub const PRINTABLE_STRING: u8 = 0x13;
pub const BMP_STRING: u8 = 0x1e;

/// A distinguished name that has only a common name.
pub fn common_name(string_type: u8, text: &[u8]) -> Vec<u8> {
    let attribute = sequence(&[oid("2.5.4.3"), tagged(string_type, text)]);
    sequence(&[set(&[attribute])])
}

/// An extension of a certificate or a token.
pub fn extension(id: &str, is_critical: bool, value: &[u8]) -> Vec<u8> {
    let mut fields = vec![oid(id)];
    if is_critical {
        fields.push(truth());
    }
    fields.push(octets(value));
    sequence(&fields)
}

/// The holder of one certificate.
#[derive(Clone)]
pub struct Party {
    pub name: String,
    /// Its encoded name in the `issuer` field of the certificates that it issues. With `None`, that is the
    /// same as the subject of its own certificate.
    pub name_as_issuer: Option<Vec<u8>>,
    /// An encoded `GeneralName` for the subject alternative name extension.
    pub alternative_name: Option<Vec<u8>>,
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
    /// Encoded extensions to follow the usual ones.
    pub more_extensions: Vec<Vec<u8>>,
}

impl Party {
    pub fn issuer(name: &str, key: AuthorityKey) -> Self {
        Self {
            name: name.into(),
            name_as_issuer: None,
            alternative_name: None,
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
            more_extensions: Vec::new(),
        }
    }

    fn name(&self) -> Vec<u8> {
        common_name(UTF8_STRING, self.name.as_bytes())
    }

    fn name_as_issuer(&self) -> Vec<u8> {
        self.name_as_issuer.clone().unwrap_or_else(|| self.name())
    }

    fn key_identifier(&self) -> Vec<u8> {
        Hash::Sha1.of(&self.key.public_key_info())
    }

    fn extensions(&self) -> Vec<Vec<u8>> {
        let mut constraints = Vec::new();
        if self.is_ca {
            constraints.push(truth());
        }
        if let Some(length) = self.path_length {
            constraints.push(integer(length));
        }
        let unused_bits = self.key_usage.trailing_zeros() as u8;
        let mut extensions = vec![
            extension(BASIC_CONSTRAINTS, true, &sequence(&constraints)),
            extension(
                KEY_USAGE,
                true,
                &tagged(0x03, &[unused_bits, self.key_usage]),
            ),
            extension(
                SUBJECT_KEY_IDENTIFIER,
                false,
                &octets(&self.key_identifier()),
            ),
        ];
        if !self.purposes.is_empty() {
            let purposes: Vec<_> = self.purposes.iter().map(|purpose| oid(purpose)).collect();
            extensions.push(extension(
                EXTENDED_KEY_USAGE,
                self.purposes_are_critical,
                &sequence(&purposes),
            ));
        }
        if let Some(name) = &self.alternative_name {
            extensions.push(extension(SUBJECT_ALT_NAME, false, &tagged(0x30, name)));
        }
        if self.has_unknown_critical_extension {
            extensions.push(extension(UNKNOWN_EXTENSION, true, &asn1::null()));
        }
        if self.has_name_constraints {
            let permitted = context(0, &[sequence(&[tagged(0x82, b"example.com")])]);
            extensions.push(extension(NAME_CONSTRAINTS, false, &sequence(&[permitted])));
        }
        extensions.extend_from_slice(&self.more_extensions);
        extensions
    }

    /// The part of its certificate that `issuer` signs.
    pub fn to_be_signed(&self, issuer: &Self) -> Vec<u8> {
        sequence(&[
            context(0, &[integer(2)]),
            integer(self.serial),
            issuer.key.algorithm(self.hash),
            issuer.name_as_issuer(),
            sequence(&self.validity.map(|time| tagged(0x17, time.as_bytes()))),
            self.name(),
            self.key.public_key_info(),
            context(3, &[sequence(&self.extensions())]),
        ])
    }

    pub fn certificate_from(&self, issuer: &Self) -> Vec<u8> {
        let algorithm = issuer.key.algorithm(self.hash);
        let to_be_signed = self.to_be_signed(issuer);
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
    /// The version of the `TSTInfo`.
    pub version: u32,
    /// Encoded fields to follow `genTime`, such as an accuracy, a `tsa` name or extensions.
    pub optional_fields: Vec<Vec<u8>>,
    pub imprint_hash: Hash,
    pub hash: Hash,
    pub signed_content_type: &'static str,
    /// The certificate whose digest the authority signs. `None` means the signer's own, and an
    /// empty vector leaves the attribute out.
    pub bound_certificate: Option<Vec<u8>>,
    /// The hash of that digest. SHA-1 gives an `ESSCertID`, and any other hash an `ESSCertIDv2`.
    pub binding_hash: Hash,
    pub names_signer_by_key: bool,
    /// The certificates inside the token. `None` means the whole chain.
    pub embedded: Option<Vec<Vec<u8>>>,
    /// The signature algorithm that the token names. `None` means the one that really signs it.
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
            version: 1,
            optional_fields: Vec::new(),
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
        self.response_to_digest(&self.imprint_hash.of(data))
    }

    /// A `TimeStampResp` on data of which only the digest is known, as it is to a server.
    pub fn response_to_digest(&self, digest: &[u8]) -> Vec<u8> {
        sequence(&[
            sequence(&[integer(self.status)]),
            self.token_on_digest(digest),
        ])
    }

    /// A bare token on `data`.
    pub fn token(&self, data: &[u8]) -> Vec<u8> {
        self.token_on_digest(&self.imprint_hash.of(data))
    }

    fn token_on_digest(&self, digest: &[u8]) -> Vec<u8> {
        let imprint = sequence(&[self.imprint_hash.identifier(), octets(digest)]);
        let content = sequence(&[
            integer(self.version),
            oid(EXAMPLE_POLICY),
            imprint,
            integer(77),
            tagged(0x18, self.time.as_bytes()),
            self.optional_fields.concat(),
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
        sequence(&[oid(SIGNED_DATA), context(0, &[signed_data])])
    }

    fn signer_info(&self, content: &[u8]) -> Vec<u8> {
        let attribute = |id, value| sequence(&[oid(id), set(&[value])]);
        let mut attributes = vec![
            attribute(CONTENT_TYPE, oid(self.signed_content_type)),
            attribute(MESSAGE_DIGEST, octets(&self.hash.of(content))),
        ];
        let bound = self
            .bound_certificate
            .clone()
            .unwrap_or_else(|| self.certificates().remove(0));
        let (id, algorithm) = match self.binding_hash {
            Hash::Sha1 => (SIGNING_CERTIFICATE, Vec::new()),
            Hash::Sha256 => (SIGNING_CERTIFICATE_V2, Vec::new()),
            other => (SIGNING_CERTIFICATE_V2, other.identifier()),
        };
        let binding = sequence(&[sequence(&[sequence(&[
            algorithm,
            octets(&self.binding_hash.of(&bound)),
        ])])]);
        if !bound.is_empty() {
            attributes.push(attribute(id, binding));
        }
        attributes.sort();

        let signer = &self.chain[0];
        let issuer = self.chain.get(1).unwrap_or(signer);
        let (version, name) = if self.names_signer_by_key {
            (3, tagged(0x80, &signer.key_identifier()))
        } else {
            (
                1,
                sequence(&[issuer.name_as_issuer(), integer(signer.serial)]),
            )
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
