//! Finds tokens by the prefixes that their issuers give them.

use super::scan::{Secret, byte, byte_before, next_word, rest, skip, slice};
use super::values;

/// A token's prefix, the punctuation that its body may have, the body's least length, and its label.
struct Shape(&'static str, &'static str, usize, &'static str);

/// Most of these prefixes are from the rules of gitleaks, and the rest from their issuers.
const SHAPES: &[Shape] = &[
    Shape("AKIA", "", 16, "aws-key"),
    Shape("ASIA", "", 16, "aws-key"),
    Shape("ghp_", "", 20, "github-token"),
    Shape("gho_", "", 20, "github-token"),
    Shape("ghu_", "", 20, "github-token"),
    Shape("ghr_", "", 20, "github-token"),
    Shape("ghs_", "_", 20, "github-token"),
    Shape("github_pat_", "_", 20, "github-token"),
    Shape("glpat-", "_-.", 20, "gitlab-token"),
    Shape("glrt-", "_-.", 20, "gitlab-token"),
    Shape("gldt-", "_-.", 20, "gitlab-token"),
    Shape("glptt-", "_-.", 20, "gitlab-token"),
    Shape("xoxa-", "-", 10, "slack-token"),
    Shape("xoxb-", "-", 10, "slack-token"),
    Shape("xoxc-", "-", 10, "slack-token"),
    Shape("xoxe-", "-", 10, "slack-token"),
    Shape("xoxp-", "-", 10, "slack-token"),
    Shape("xoxr-", "-", 10, "slack-token"),
    Shape("xoxs-", "-", 10, "slack-token"),
    Shape("xapp-", "-", 10, "slack-token"),
    Shape("hooks.slack.com/services/", "/_-", 20, "webhook"),
    Shape("discord.com/api/webhooks/", "/_-", 20, "webhook"),
    Shape("sk-", "_-", 20, "api-key"),
    Shape("xai-", "_-", 20, "api-key"),
    Shape("pplx-", "_-", 20, "api-key"),
    Shape("gsk_", "", 30, "api-key"),
    Shape("r8_", "", 30, "api-key"),
    Shape("lin_api_", "", 30, "api-key"),
    Shape("ntn_", "", 30, "api-key"),
    Shape("dapi", "", 30, "api-key"),
    Shape("sbp_", "", 30, "api-key"),
    Shape("shpat_", "", 30, "api-key"),
    Shape("shpss_", "", 30, "api-key"),
    Shape("dop_v1_", "", 30, "api-key"),
    Shape("PMAK-", "_-", 30, "api-key"),
    Shape("glsa_", "_-", 30, "api-key"),
    Shape("lsv2_", "_-", 30, "api-key"),
    Shape("dp.pt.", "_-", 30, "api-key"),
    Shape("tskey-", "_-", 30, "api-key"),
    Shape("sk_live_", "", 16, "stripe-key"),
    Shape("sk_test_", "", 16, "stripe-key"),
    Shape("rk_live_", "", 16, "stripe-key"),
    Shape("rk_test_", "", 16, "stripe-key"),
    Shape("whsec_", "+/=", 24, "stripe-key"),
    Shape("AIza", "_-", 30, "google-key"),
    Shape("GOCSPX-", "_-", 20, "google-key"),
    Shape("ya29.", "_-.", 20, "google-token"),
    Shape("npm_", "", 30, "npm-token"),
    Shape("pypi-", "_-", 40, "pypi-token"),
    Shape("rubygems_", "", 40, "rubygems-token"),
    Shape("dckr_pat_", "_-", 20, "docker-token"),
    Shape("hf_", "", 30, "huggingface-token"),
    Shape("SG.", "_-.", 40, "sendgrid-key"),
    Shape("hvs.", "_-", 24, "vault-token"),
    Shape("AGE-SECRET-KEY-", "", 40, "private-key"),
    Shape("LS0tLS1CRUdJTiBQUklWQVRF", "+/=", 40, "private-key"),
    Shape("LS0tLS1CRUdJTiBSU0EgUFJJ", "+/=", 40, "private-key"),
    Shape("ABIA", "", 16, "aws-key"),
    Shape("ACCA", "", 16, "aws-key"),
    Shape("ABSK", "+/=", 100, "aws-key"),
    Shape("bedrock-api-key-", "+/=", 28, "aws-key"),
    Shape("glcbt-", "_-", 20, "gitlab-token"),
    Shape("glffct-", "_-", 20, "gitlab-token"),
    Shape("glft-", "_-", 20, "gitlab-token"),
    Shape("glimt-", "_-", 20, "gitlab-token"),
    Shape("glagent-", "_-", 20, "gitlab-token"),
    Shape("gloas-", "_-", 20, "gitlab-token"),
    Shape("glsoat-", "_-", 20, "gitlab-token"),
    Shape("GR1348941", "_-", 20, "gitlab-token"),
    Shape("xoxo-", "-", 10, "slack-token"),
    Shape("xoxe.", "-", 10, "slack-token"),
    Shape("hooks.slack.com/workflows/", "/_-@", 20, "webhook"),
    Shape("hooks.slack.com/triggers/", "/_-@", 20, "webhook"),
    Shape("discordapp.com/api/webhooks/", "/_-@", 20, "webhook"),
    Shape("webhook.office.com/webhookb2/", "/_-@", 20, "webhook"),
    Shape("sk_prod_", "", 16, "stripe-key"),
    Shape("rk_prod_", "", 16, "stripe-key"),
    Shape("hvb.", "_-", 24, "vault-token"),
    Shape("api_org_", "", 30, "huggingface-token"),
    Shape("LTAI", "", 16, "api-key"),
    Shape("sm_aat_", "", 16, "api-key"),
    Shape("sm_pat_", "", 16, "api-key"),
    Shape("sm_sat_", "", 16, "api-key"),
    Shape("AKCp", "", 30, "api-key"),
    Shape("cmVmd", "", 30, "api-key"),
    Shape("CLOJARS_", "", 30, "api-key"),
    Shape("doo_v1_", "", 30, "api-key"),
    Shape("dor_v1_", "", 30, "api-key"),
    Shape("EZAK", "", 30, "api-key"),
    Shape("EZTK", "", 30, "api-key"),
    Shape("ico-", "", 30, "api-key"),
    Shape("p8e-", "", 30, "api-key"),
    Shape("pnu_", "", 30, "api-key"),
    Shape("pul-", "", 30, "api-key"),
    Shape("rdme_", "", 30, "api-key"),
    Shape("shpca_", "", 30, "api-key"),
    Shape("shppa_", "", 30, "api-key"),
    Shape("shippo_live_", "", 30, "api-key"),
    Shape("shippo_test_", "", 30, "api-key"),
    Shape("sntryu_", "", 30, "api-key"),
    Shape("eyJrIjoi", "", 30, "api-key"),
    Shape("sb_secret_", "_-", 22, "api-key"),
    Shape("figd_", "_-", 22, "api-key"),
    Shape("nvapi-", "_-", 22, "api-key"),
    Shape("duffel_live_", "_-", 22, "api-key"),
    Shape("duffel_test_", "_-", 22, "api-key"),
    Shape("fio-u-", "_-", 22, "api-key"),
    Shape("fo1_", "_-", 22, "api-key"),
    Shape("HRKU-", "_-", 22, "api-key"),
    Shape("sgp_", "_-", 22, "api-key"),
    Shape("sq0atp-", "_-", 22, "api-key"),
    Shape("sq0csp-", "_-", 22, "api-key"),
    Shape("tfp_", "_-", 22, "api-key"),
    Shape("tk-us-", "_-", 22, "api-key"),
    Shape("xkeysib-", "_-", 22, "api-key"),
    Shape("FLWSECK-", "_-", 22, "api-key"),
    Shape("FLWSECK_TEST-", "_-", 22, "api-key"),
    Shape("tvly-", "_-", 22, "api-key"),
    Shape("pcsk_", "_-", 22, "api-key"),
    Shape("nfp_", "_-", 22, "api-key"),
    Shape("bkua_", "_-", 22, "api-key"),
    Shape("CCIPAT_", "_-", 22, "api-key"),
    Shape("NRAK-", "_-", 22, "api-key"),
    Shape("phx_", "_-", 22, "api-key"),
    Shape("sha256~", "_-", 30, "api-key"),
    Shape("AQVN", "_-", 30, "api-key"),
    Shape("ATBB", "_-", 30, "api-key"),
    Shape("EAAM", "", 100, "api-key"),
    Shape("EAAC", "", 100, "api-key"),
    Shape("ATATT", "_-=", 40, "api-key"),
    Shape("ATCTT", "_-=", 40, "api-key"),
    Shape("dp.st.", "_-.=", 30, "api-key"),
    Shape("dp.sa.", "_-.=", 30, "api-key"),
    Shape("dp.ct.", "_-.=", 30, "api-key"),
    Shape("dp.scim.", "_-.=", 30, "api-key"),
    Shape("dp.audit.", "_-.=", 30, "api-key"),
    Shape("dt0c01.", "_-.=", 30, "api-key"),
    Shape("pscale_tkn_", "_-.=", 30, "api-key"),
    Shape("pscale_oauth_", "_-.=", 30, "api-key"),
    Shape("pscale_pw_", "_-.=", 30, "api-key"),
    Shape("sntrys_", "+/=_-", 30, "api-key"),
    Shape("ops_eyJ", "+/=_-", 30, "api-key"),
    Shape("glc_", "+/=_-", 30, "api-key"),
    Shape("fm1a_", "+/=_-", 30, "api-key"),
    Shape("fm1r_", "+/=_-", 30, "api-key"),
    Shape("fm2_", "+/=_-", 30, "api-key"),
    Shape("eyJ", "_-.", 20, "jwt"),
];

/// Every token's prefix and body together are at least this long, and have no space.
const MIN_LENGTH: usize = 15;

pub fn find(text: &[u8], found: &mut Vec<Secret>) {
    let mut at = 0;
    while let Some(word) = next_word(text, at, |b| b.is_ascii_alphanumeric()) {
        at = word.end;
        let mut start = word.start;
        if byte_before(text, start) == b'%' && word.len() > 2 {
            // The two digits of a URL escape such as `%3D`.
            if byte(text, start).is_ascii_digit() {
                start += 2;
            }
        }
        if rest(text, start).len() < MIN_LENGTH
            || slice(text, start..start + MIN_LENGTH).contains(&b' ')
        {
            continue;
        }
        // Two bytes rule out nearly every shape, and are compared without a call.
        let first: Option<&[u8; 2]> = rest(text, start).first_chunk();
        for &Shape(prefix, punctuation, min_length, label) in SHAPES {
            let prefix = prefix.as_bytes();
            if prefix.first_chunk() != first || !rest(text, start).starts_with(prefix) {
                continue;
            }
            let body_start = start + prefix.len();
            let mut end = skip(text, body_start, |b| {
                b.is_ascii_alphanumeric() || punctuation.as_bytes().contains(&b)
            });
            while end > body_start && byte(text, end - 1) == b'.' {
                end -= 1;
            }
            let body = slice(text, body_start..end);
            if body.len() < min_length {
                continue;
            }
            // Base64 of any JSON object starts as a JWT does, but has no dots.
            let lacks_parts = label == "jwt" && !body.contains(&b'.');
            if is_generated(body) && !lacks_parts {
                found.push(Secret::new(start..end, label));
            }
            at = at.max(end);
            break;
        }
    }
}

/// Tells a token from a name such as `sk-learn-compatible-estimator`.
fn is_generated(body: &[u8]) -> bool {
    let mut runs = body.split(|b| !b.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= 16 || (run.len() >= 10 && run.iter().any(u8::is_ascii_digit)))
        || values::looks_random(body)
}
