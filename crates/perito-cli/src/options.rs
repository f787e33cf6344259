//! Turns flags into the core's trust and policy.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, bail};
use perito_core::{
    Certificate, Policy, Receiver, Signer, SignerList, SigstoreRoot, Timestamp, Trust, TrustError,
    TrustedIdentity,
};
use perito_git::GitRepository;

use crate::args::{TrustArgs, VerifyArgs};
use crate::{files, output};

pub fn now() -> Result<Timestamp> {
    let seconds = SystemTime::now()
        .duration_since(UNIX_EPOCH)?
        .as_secs()
        .try_into()?;
    Timestamp::from_second(seconds).map_err(|_| anyhow!("the system's clock is out of range"))
}

/// The secrets that a transcript of work in this folder may hold.
pub fn known_secrets() -> Vec<String> {
    perito_record::dotenv::secrets_for(&std::env::current_dir().unwrap_or_default())
}

pub fn receiver(args: &TrustArgs) -> Result<Receiver> {
    let mut receiver = Receiver {
        profile: args.profile,
        ..Receiver::at(now()?)
    };
    for (number, key) in (1..).zip(&args.keys) {
        let flag = if args.keys.len() > 1 {
            format!("--key number {number}")
        } else {
            "--key".into()
        };
        receiver.trust.name_signers([read_key(&flag, key)?]);
    }
    for path in &args.allowed_signers {
        let name = format!("--allowed-signers {}", path.display());
        let list = read_signer_list(path).context(name.clone())?;
        trust_list(&mut receiver.trust, &name, list);
    }
    for name in &args.certificate_identity {
        let repository = args.source_repo.as_deref();
        let identity = match &args.certificate_oidc_issuer {
            Some(issuer) => TrustedIdentity::new(name, issuer, repository)?,
            None if args.trusted_root.is_empty() => bail!(
                "--certificate-identity needs --certificate-oidc-issuer. For a certificate that has no \
                 issuer, give the --trusted-root that issued it."
            ),
            None => TrustedIdentity::without_issuer(name, repository)?,
        };
        receiver.trust.name_identities([identity]);
    }
    for path in &args.trusted_root {
        let roots = SigstoreRoot::read_all(&files::read_small(path)?)
            .with_context(|| format!("--trusted-root {}", path.display()))?;
        receiver.trust.add_sigstore_roots(roots);
    }
    Ok(receiver)
}

/// Trusts a list's signers, and warns of its unusable lines. `name` says where the list is from.
pub fn trust_list(trust: &mut Trust, name: &str, list: SignerList) {
    for warning in &list.ignored {
        output::remark(&format!("{name}: {warning}"));
    }
    if list.signers.is_empty() {
        output::remark(&format!(
            "{name}: The list names nobody, so it trusts nobody."
        ));
    }
    trust.name_signers(list.signers);
}

pub fn receiver_with_policy(args: &VerifyArgs) -> Result<Receiver> {
    let policy = Policy {
        require: args.gate.require.clone(),
        fail_on: args.gate.fail_on,
        head: args.head,
    };
    let mut receiver = Receiver {
        policy,
        ..receiver(&args.trust)?
    };
    if let Some(time) = args.at {
        receiver.now = time;
    }
    add_certificates(&mut receiver.trust, &args.tsa_certs)?;
    Ok(receiver)
}

pub fn repository(directory: &Path) -> Result<GitRepository> {
    GitRepository::open(directory).with_context(|| format!("--repo {}", directory.display()))
}

pub fn add_certificates(trust: &mut Trust, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        let certificates = Certificate::read_all(&files::read_small(path)?);
        trust.add_certificates(
            certificates.with_context(|| format!("--tsa-certs {}", path.display()))?,
        );
    }
    Ok(())
}

/// Reads a value of `--key`, which is a key, a key id or a path. It is tried as a path last. Otherwise a
/// sender could supply their own key in a file that is named after the key id which the receiver trusts.
/// Unless the value is a path, no message repeats it, since it could be a private key.
fn read_key(flag: &str, argument: &OsStr) -> Result<Signer> {
    let path = Path::new(argument);
    match Signer::from_key(&argument.to_string_lossy()) {
        Ok(_) if could_be_either(&argument.to_string_lossy()) && path.is_file() => Err(anyhow!(
            "{flag}: This is both a file's name and a key in base64. Start the name with ./ or end the key with =."
        )),
        Ok(signer) => Ok(signer),
        Err(_) if path.exists() => {
            read_key_file(path).with_context(|| format!("--key {}", path.display()))
        }
        Err(TrustError::Misfiled(_)) => Err(anyhow!("{flag}: The value is empty, or is no key.")),
        Err(error @ TrustError::NotAKey) => {
            Err(anyhow!("{flag}: {error} Nor is there a file of that name."))
        }
        Err(error) => Err(anyhow!("{flag}: {error}")),
    }
}

/// An Ed25519 key in base64 without its padding has 43 letters, digits and slashes, and so can a path.
fn could_be_either(argument: &str) -> bool {
    argument.len() == 43
}

fn read_key_file(path: &Path) -> Result<Signer> {
    match Signer::from_key_file(&files::read_small(path)?) {
        Err(error @ TrustError::ListAsKey) => {
            Err(anyhow!("{error} Give it with --allowed-signers."))
        }
        signer => Ok(signer?),
    }
}

fn read_signer_list(path: &Path) -> Result<SignerList> {
    match SignerList::from_file(&files::read_small(path)?) {
        Err(error @ TrustError::KeyAsList) => Err(anyhow!("{error} Give it with --key.")),
        list => Ok(list?),
    }
}
