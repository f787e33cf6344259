//! Merkle inclusion proofs (RFC 9162 section 2.1.3.2).

use crate::crypto::x509::algorithm::Hash;

const LEAF: &[u8] = &[0];
const NODE: &[u8] = &[1];

/// The root of a tree of `size` leaves that has `leaf` at `index`. `None` if `path` has the wrong length
/// for that place.
pub(super) fn root(leaf: &[u8], mut index: u64, size: u64, path: &[[u8; 32]]) -> Option<Vec<u8>> {
    if index >= size {
        return None;
    }
    let mut last = size - 1;
    let mut hash = Hash::Sha256.of_parts(&[LEAF, leaf]);
    for sibling in path {
        if last == 0 {
            return None;
        }
        if index % 2 == 1 || index == last {
            hash = Hash::Sha256.of_parts(&[NODE, sibling, &hash]);
            // The last node of a level rises unchanged until it has a sibling on its left.
            while index.is_multiple_of(2) && index != 0 {
                index /= 2;
                last /= 2;
            }
        } else {
            hash = Hash::Sha256.of_parts(&[NODE, &hash, sibling]);
        }
        index /= 2;
        last /= 2;
    }
    (last == 0).then_some(hash)
}

#[cfg(test)]
mod tests {
    use perito_testkit::sigstore::{tree_path, tree_root};

    use super::root;

    #[test]
    fn a_path_proves_its_own_leaf_in_its_own_place_and_nothing_else() {
        for size in 1..=13 {
            let leaves: Vec<Vec<u8>> = (0..size).map(|number| vec![number as u8]).collect();
            let expected = Some(tree_root(&leaves).to_vec());
            for (index, leaf) in (0..).zip(&leaves) {
                let path = tree_path(&leaves, index as usize);
                for stated in 0..=size {
                    let holds = root(leaf, stated, size, &path) == expected;
                    assert_eq!(holds, stated == index, "{index} of {size}, as {stated}");
                }
                let longer = [&path[..], &[[0; 32]]].concat();
                assert_eq!(root(leaf, index, size, &longer), None, "{index} of {size}");
                if let Some((_, shorter)) = path.split_last() {
                    assert_eq!(root(leaf, index, size, shorter), None, "{index} of {size}");
                }
            }
        }
    }
}
