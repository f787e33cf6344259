//! Links the packets of one run into their ledgers, and finds forks, gaps and duplicates.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use perito_encoding::digest::Digest;
use perito_encoding::text::list_some;

use crate::report::{Check, CheckCode, EventRange, LedgerPlace, Report, Verdict};

/// The number and hash of each event that a packet holds, links back to or names as its ledger's
/// head, in order.
pub(super) type EventHashes = Vec<(u64, Digest)>;

struct Packet<'a> {
    report: &'a mut Report,
    hashes: EventHashes,
    /// The numbers of the events that it withholds, in order.
    stubs: Vec<u64>,
    name: String,
    range: EventRange,
    /// The signer and the project.
    owner: (Option<String>, Option<String>),
}

/// Adds each packet's place in its ledger to its report. A fork always fails the gate. A gap is
/// ordinary, since not all work is published, unless `must_be_continuous`. A packet from an untrusted signer takes no part, so that a
/// stranger can neither fill a gap nor make an honest packet fail.
pub(super) fn link(reports: Vec<(&mut Report, EventHashes, Vec<u64>)>, must_be_continuous: bool) {
    let mut packets = Vec::new();
    for (report, hashes, stubs) in reports {
        if report.verdict >= Verdict::Unconfirmed
            && let Some(recorded) = &report.recorded
            && let Some(range) = recorded.range
        {
            // A Sigstore signer has a new key each time, and is known by their identity.
            let signer = report.signer.as_ref().map(|signer| match &signer.identity {
                Some(identity) => format!(
                    "{} {}",
                    identity.name,
                    identity.issuer.as_deref().unwrap_or_default()
                ),
                None => signer.key_id.to_string(),
            });
            packets.push(Packet {
                name: report.place(),
                owner: (signer, recorded.project.clone()),
                range,
                hashes,
                stubs,
                report,
            });
        }
    }
    if packets.len() < 2 && !must_be_continuous {
        return;
    }
    // The order in which the files were given must not change the result.
    packets.sort_by(|one, other| (one.range, &one.name).cmp(&(other.range, &other.name)));

    let mut groups = Groups::new(packets.len());
    groups.join_by(packets.iter().map(|packet| &packet.hashes));
    let histories = groups.firsts();
    groups.join_by(packets.iter().map(|packet| [&packet.owner]));

    let mut results: Vec<(LedgerPlace, Vec<Check>)> = vec![Default::default(); packets.len()];
    let mut entries: Vec<Entry<'_, '_>> = (packets.iter().zip(&mut results))
        .zip(histories.into_iter().zip(groups.firsts()))
        .map(|((packet, (place, checks)), (history, ledger))| Entry {
            packet,
            history,
            ledger,
            place,
            checks,
        })
        .collect();
    entries.sort_by_key(|entry| (entry.ledger, entry.history));
    count_withheld(&mut entries, must_be_continuous);
    let ledgers = entries.chunk_by_mut(|one, other| one.ledger == other.ledger);
    for (number, ledger) in (1..).zip(ledgers.filter(|ledger| ledger.len() > 1)) {
        for (position, entry) in (1..).zip(ledger.iter_mut()) {
            entry.place.number = number;
            entry.place.position = position;
        }
        for history in ledger.chunk_by_mut(|one, other| one.history == other.history) {
            find_forks(history);
        }
        find_gaps(ledger, must_be_continuous);
        find_duplicates(ledger);
    }

    for (packet, (place, checks)) in packets.into_iter().zip(results) {
        if place.number > 0 {
            packet.report.ledger = Some(place);
        }
        if !checks.is_empty() {
            packet.report.add_cross_checks(checks);
        }
    }
}

/// A packet, and what has been found out about it.
struct Entry<'a, 'b> {
    packet: &'a Packet<'b>,
    /// The same for packets that are tied together by hashes.
    history: usize,
    /// The same for packets that are tied together by hashes, or by their signer and project.
    ledger: usize,
    place: &'a mut LedgerPlace,
    checks: &'a mut Vec<Check>,
}

/// Within one history, an event's number has only one hash.
fn find_forks(history: &mut [Entry<'_, '_>]) {
    let mut first_seen: HashMap<u64, (Digest, &str)> = HashMap::new();
    let mut first_to_differ: HashMap<u64, &str> = HashMap::new();
    for packet in history.iter().map(|entry| entry.packet) {
        for (seq, hash) in &packet.hashes {
            let (seen, _) = first_seen.entry(*seq).or_insert((*hash, &packet.name));
            if seen != hash {
                first_to_differ.entry(*seq).or_insert(&packet.name);
            }
        }
    }
    for entry in history {
        let fork = entry.packet.hashes.iter().find_map(|(seq, hash)| {
            let differing = first_to_differ.get(seq)?;
            let (seen, first) = first_seen.get(seq)?;
            Some((*seq, *hash, if seen == hash { differing } else { first }))
        });
        if let Some((seq, hash, other)) = fork {
            entry.place.fork_hash = Some(hash);
            entry.place.fork_at = Some(seq);
            let message = format!(
                "This packet and {other} share a history, and differ at event #{seq}. The ledger \
                 was rewritten, or copied and continued twice. Ask the signer which is true."
            );
            entry.checks.push(Check {
                seq: Some(seq),
                ..Check::fail(CheckCode::Fork, message)
            });
        }
    }
}

/// A stub ties two packets together as well as its event would, so a removed packet leaves no gap in the hashes.
fn count_withheld(entries: &mut [Entry<'_, '_>], must_be_continuous: bool) {
    if entries.iter().all(|entry| entry.packet.stubs.is_empty()) {
        return;
    }
    let mut shown: HashSet<Digest> = HashSet::new();
    for Packet {
        hashes,
        stubs,
        range,
        ..
    } in entries.iter().map(|entry| entry.packet)
    {
        let is_shown = |seq: &u64| {
            (range.from_seq..=range.to_seq).contains(seq) && stubs.binary_search(seq).is_err()
        };
        shown.extend(
            hashes
                .iter()
                .filter(|(seq, _)| is_shown(seq))
                .map(|(_, hash)| *hash),
        );
    }
    for entry in entries {
        let Packet { hashes, stubs, .. } = entry.packet;
        let is_missing = |(seq, hash): &&(u64, Digest)| {
            stubs.binary_search(seq).is_ok() && !shown.contains(hash)
        };
        let missing: Vec<String> = hashes
            .iter()
            .filter(is_missing)
            .map(|(seq, _)| format!("#{seq}"))
            .collect();
        entry.place.withheld = missing.len();
        if must_be_continuous && !missing.is_empty() {
            let message = format!(
                "This packet withholds events that no other packet shows: {}. Ask for their packet, or for the ledger.",
                list_some(missing)
            );
            entry.checks.push(Check::fail(CheckCode::Gap, message));
        }
    }
}

fn find_gaps(ledger: &mut [Entry<'_, '_>], must_be_continuous: bool) {
    // For each signer and project: the current history, and its packet that reaches furthest.
    let mut furthest = HashMap::new();
    for entry in ledger {
        let packet = entry.packet;
        let (history, earlier) = furthest
            .entry(&packet.owner)
            .or_insert((entry.history, packet));
        let next = earlier.range.to_seq.saturating_add(1);
        let is_same_history = *history == entry.history;
        let skips_events = packet.range.from_seq > next;
        if skips_events || !is_same_history {
            let detail = if skips_events {
                let last = packet.range.from_seq - 1;
                format!("Events #{next} to #{last} lie between them. Ask for their packet.")
            } else {
                "No hash ties them together, so they may be from different ledgers.".to_owned()
            };
            let message = format!(
                "This packet does not join {}, which has the same signer and project. {detail}",
                earlier.name
            );
            entry.place.gap_after = Some(earlier.name.clone());
            if must_be_continuous {
                entry.checks.push(Check::fail(CheckCode::Gap, message));
            }
        }
        if !is_same_history || packet.range.to_seq > earlier.range.to_seq {
            *history = entry.history;
            *earlier = packet;
        }
    }
}

fn find_duplicates(ledger: &mut [Entry<'_, '_>]) {
    let mut seen: HashMap<(u64, Digest), &str> = HashMap::new();
    for entry in ledger {
        let Packet {
            hashes,
            range,
            name,
            ..
        } = entry.packet;
        let Some((_, last_hash)) = hashes.iter().rfind(|(seq, _)| *seq == range.to_seq) else {
            continue;
        };
        let key = (range.from_seq, *last_hash);
        if let Some(original) = seen.get(&key) {
            entry.place.duplicate_of = Some((*original).to_owned());
            let message = format!("This packet covers the same events as {original}.");
            entry
                .checks
                .push(Check::warn(CheckCode::Duplicate, message));
        } else {
            seen.insert(key, name);
        }
    }
}

/// Disjoint sets of packets. Each is known by the least index in it.
struct Groups {
    parents: Vec<usize>,
}

impl Groups {
    fn new(count: usize) -> Self {
        Self {
            parents: (0..count).collect(),
        }
    }

    /// Takes the keys of each packet in turn, and joins the packets that have a key in common.
    fn join_by<K: Hash + Eq>(&mut self, keys: impl Iterator<Item = impl IntoIterator<Item = K>>) {
        let mut holders = HashMap::new();
        for (index, keys) in keys.enumerate() {
            for key in keys {
                let one = self.first(*holders.entry(key).or_insert(index));
                let other = self.first(index);
                if let Some(parent) = self.parents.get_mut(one.max(other)) {
                    *parent = one.min(other);
                }
            }
        }
    }

    fn first(&mut self, index: usize) -> usize {
        let mut first = index;
        while let Some(&parent) = self.parents.get(first)
            && parent != first
        {
            first = parent;
        }
        // Pointing straight at the result keeps later searches short.
        if let Some(parent) = self.parents.get_mut(index) {
            *parent = first;
        }
        first
    }

    fn firsts(&mut self) -> Vec<usize> {
        (0..self.parents.len()).map(|it| self.first(it)).collect()
    }
}
