//! The lists of bundles that npm, GitHub and PyPI serve. What they say beside a bundle, such as PyPI's
//! `publisher`, is unsigned and is never read.

use perito_encoding::json::Json;
use perito_encoding::limits;

use super::bundle::{Bundle, is_bundle};
use super::error::BundleError;

pub(crate) const COLLECTION_MEMBERS: [&str; 3] = ["attestations", "attestation_bundles", "version"];

pub(crate) fn is_collection(value: Json<'_>) -> bool {
    places_for_bundles(value).any(|place| is_bundle(place) || is_address(place))
}

/// One result for each place that should hold a bundle, so that a damaged one is not passed over.
pub(crate) fn read_collection(value: Json<'_>) -> Vec<Result<Bundle, BundleError>> {
    if places_for_bundles(value).nth(limits::ENVELOPES).is_some() {
        return vec![Err(BundleError::Limit {
            what: "attestations",
            limit: limits::ENVELOPES,
        })];
    }
    let read = |place| {
        if is_address(place) {
            Err(BundleError::OnlyAnAddress)
        } else {
            Bundle::read(place)
        }
    };
    places_for_bundles(value).map(read).collect()
}

/// GitHub's API may give an attestation a `bundle_url` and no `bundle`.
fn is_address(place: Json<'_>) -> bool {
    !is_bundle(place) && place.get("bundle_url").exists()
}

fn places_for_bundles(value: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let [attestations, publishers, _] = value.pick(COLLECTION_MEMBERS);
    let from_npm = attestations.items().map(|attestation| {
        let bundle = attestation.get("bundle");
        if bundle.is_absent_or_null() && is_address(attestation) {
            attestation
        } else {
            bundle
        }
    });
    let from_pypi = publishers
        .items()
        .flat_map(|publisher| publisher.get("attestations").items());
    from_npm.chain(from_pypi)
}
