//! The HTTP client for the few commands that make requests. Nothing here runs until one does.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{PemItem, RootCerts, TlsConfig};

/// Why no client could be made for an `https` address.
#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    /// The TLS provider does not run on this processor.
    #[error(
        "https needs an x86-64 processor with AVX2 and ADX, or an ARM64 one with AES and SHA-2"
    )]
    UnsupportedProcessor,
    /// `SSL_CERT_FILE` names a file that cannot be read, or that holds no certificate.
    #[error("no certificate could be read from {}, which SSL_CERT_FILE names", .0.display())]
    NoRoots(PathBuf),
}

/// A client for `url` that follows no redirect, and gives up on a request after `time_limit`.
pub fn client(url: &ureq::http::Uri, time_limit: Duration) -> Result<Agent, TlsError> {
    let mut config = Agent::config_builder()
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_global(Some(time_limit))
        .user_agent(concat!("perito/", env!("CARGO_PKG_VERSION")));
    if url.scheme_str() == Some("https") {
        let tls = with_provider(TlsConfig::builder().root_certs(roots()?))?;
        config = config.tls_config(tls);
    }
    // A proxy would see the plain request, and could not reach this machine's server anyway.
    if is_loopback(url) {
        config = config.proxy(None);
    }
    Ok(config.build().into())
}

/// Whether this is an `http` or `https` address on this machine.
pub fn is_loopback(url: &ureq::http::Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    matches!(url.scheme_str(), Some("http" | "https"))
        && (host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()))
}

/// Mozilla's roots, unless `SSL_CERT_FILE` names others, as it does for OpenSSL and curl.
fn roots() -> Result<RootCerts, TlsError> {
    let path = PathBuf::from(std::env::var_os("SSL_CERT_FILE").unwrap_or_default());
    if path.as_os_str().is_empty() {
        return Ok(RootCerts::WebPki);
    }
    let pem = std::fs::read(&path).unwrap_or_default();
    let mut roots = Vec::new();
    for item in ureq::tls::parse_pem(&pem) {
        if let Ok(PemItem::Certificate(certificate)) = item {
            roots.push(certificate);
        }
    }
    if roots.is_empty() {
        return Err(TlsError::NoRoots(path));
    }
    Ok(RootCerts::from(roots))
}

/// Graviola needs no C compiler, but it panics on a processor that lacks these features.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn with_provider(builder: ureq::tls::TlsConfigBuilder) -> Result<TlsConfig, TlsError> {
    #[cfg(target_arch = "x86_64")]
    let features = [
        is_x86_feature_detected!("adx"),
        is_x86_feature_detected!("aes"),
        is_x86_feature_detected!("avx"),
        is_x86_feature_detected!("avx2"),
        is_x86_feature_detected!("bmi1"),
        is_x86_feature_detected!("pclmulqdq"),
    ];
    #[cfg(target_arch = "aarch64")]
    let features = [
        std::arch::is_aarch64_feature_detected!("aes"),
        std::arch::is_aarch64_feature_detected!("neon"),
        std::arch::is_aarch64_feature_detected!("pmull"),
        std::arch::is_aarch64_feature_detected!("sha2"),
    ];
    if features.contains(&false) {
        return Err(TlsError::UnsupportedProcessor);
    }
    let provider = rustls_graviola::default_provider().into();
    Ok(builder.unversioned_rustls_crypto_provider(provider).build())
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn with_provider(_: ureq::tls::TlsConfigBuilder) -> Result<TlsConfig, TlsError> {
    Err(TlsError::UnsupportedProcessor)
}
